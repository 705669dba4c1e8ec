#include "tests/sandbox/real/loopback_services.h"

#include <QJsonDocument>
#include <QNetworkDatagram>
#include <QNetworkProxy>
#include <QTcpServer>
#include <QTcpSocket>
#include <QUdpSocket>
#include <QtEndian>

namespace tidewatch::sandbox {
namespace {

// RFC 1035: a header of 12 bytes, then the question: a name that ends in a zero byte, its type and its class.
QByteArray dnsAnswerTo(const QByteArray& query, const NameResolver& addressOf)
{
    const QByteArray question = query.mid(12, query.indexOf('\0', 12) + 5 - 12);
    const bool wantsAddress = question.endsWith(QByteArray::fromHex("0001 0001"));
    const QByteArray header
        = query.left(2) + QByteArray::fromHex(wantsAddress ? "8580 0001 0001 0000 0000" : "8580 0001 0000 0000 0000");
    if (!wantsAddress)
        return header + question;
    QStringList labels;
    for (qsizetype at = 0; question[at] != '\0'; at += 1 + question[at])
        labels.append(QString::fromLatin1(question.mid(at + 1, question[at])));
    QByteArray address(4, '\0');
    qToBigEndian(QHostAddress(addressOf(labels.join('.'))).toIPv4Address(), address.data());
    return header + question + QByteArray::fromHex("c00c 0001 0001 00000000 0004") + address;
}

enum Http2 : char { Data = 0, Headers = 1, Settings = 4, Ping = 6, EndOrAck = 1, EndOfHeaders = 4 };

// RFC 9113: three bytes of length, a type, flags, and four bytes that name the stream.
QByteArray http2Frame(char type, char flags, const QByteArray& stream, const QByteArray& payload = {})
{
    return QByteArray(2, '\0') + char(payload.size()) + type + flags + stream + payload;
}

QByteArray http2Header(const QByteArray& name, const QByteArray& value)
{
    return QByteArray(1, '\0') + char(name.size()) + name + char(value.size()) + value;
}

// An empty message is a valid answer to both calls that an operator makes: no keys in etcd, and no backup to flush.
void answerGrpcWithNothing(QTcpSocket* socket)
{
    constexpr int headSize = 9;
    while (socket->bytesAvailable() >= headSize) {
        const QByteArray head = socket->peek(headSize);
        const qint64 size = headSize + head.left(3).toHex().toInt(nullptr, 16);
        if (socket->bytesAvailable() < size)
            return;
        const QByteArray payload = socket->read(size).mid(headSize);
        const QByteArray stream = head.right(4);
        const bool endsOrAcks = (head[4] & EndOrAck) != 0;
        if ((head[3] == Settings || head[3] == Ping) && !endsOrAcks) {
            socket->write(http2Frame(head[3], EndOrAck, stream, head[3] == Ping ? payload : QByteArray()));
        } else if (head[3] == Data && endsOrAcks) {
            socket->write(
                http2Frame(Headers, EndOfHeaders, stream,
                           http2Header(":status", "200") + http2Header("content-type", "application/grpc"))
                + http2Frame(Data, 0, stream, QByteArray(5, '\0'))
                + http2Frame(Headers, char(EndOfHeaders | EndOrAck), stream, http2Header("grpc-status", "0")));
        }
    }
}

void answerHttpOnceWhole(QTcpSocket* socket, const HttpHandler& handler)
{
    const QByteArray request = socket->peek(socket->bytesAvailable());
    const qsizetype headEnd = request.indexOf("\r\n\r\n");
    if (headEnd < 0)
        return;
    const QStringList lines = QString::fromLatin1(request.left(headEnd)).split("\r\n");
    const auto header
        = [&](const QString& name) { return lines.filter(name + ": ", Qt::CaseInsensitive).value(0).section(' ', 1); };
    const QByteArray body = request.mid(headEnd + 4);
    if (body.size() < header("Content-Length").toInt())
        return;
    socket->readAll();
    const QUrl url("http://" + header("Host") + lines.first().section(' ', 1, 1));
    const HttpAnswer answer
        = handler(lines.first().section(' ', 0, 0).toLatin1(), url, QJsonDocument::fromJson(body).object());
    socket->write("HTTP/1.1 " + QByteArray::number(answer.code)
                  + " Answer\r\nContent-Length: " + QByteArray::number(answer.body.size()) + "\r\n\r\n" + answer.body);
}

void answerRequests(QTcpSocket* socket, const HttpHandler& handler)
{
    const QByteArray http2Preface = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
    if (socket->peek(http2Preface.size()) == http2Preface) {
        socket->skip(http2Preface.size());
        socket->setProperty("grpc", true);
        socket->write(http2Frame(Settings, 0, QByteArray(4, '\0')));
    }
    if (socket->property("grpc").toBool())
        answerGrpcWithNothing(socket);
    else
        answerHttpOnceWhole(socket, handler);
}

} // namespace

bool serveNames(QObject* parent, const NameResolver& addressOf)
{
    auto* socket = new QUdpSocket(parent);
    socket->setProxy(QNetworkProxy::NoProxy);
    QObject::connect(socket, &QUdpSocket::readyRead, socket, [socket, addressOf] {
        while (socket->hasPendingDatagrams()) {
            const QNetworkDatagram query = socket->receiveDatagram();
            socket->writeDatagram(query.makeReply(dnsAnswerTo(query.data(), addressOf)));
        }
    });
    return socket->bind(QHostAddress::LocalHost, 53);
}

bool serveHttp(QObject* parent, quint16 port, const HttpHandler& handler)
{
    auto* server = new QTcpServer(parent);
    server->setProxy(QNetworkProxy::NoProxy);
    QObject::connect(server, &QTcpServer::newConnection, server, [server, handler] {
        QTcpSocket* socket = server->nextPendingConnection();
        QObject::connect(socket, &QTcpSocket::readyRead, socket,
                         [socket, handler] { answerRequests(socket, handler); });
        QObject::connect(socket, &QTcpSocket::disconnected, socket, &QObject::deleteLater);
    });
    return server->listen(QHostAddress::LocalHost, port);
}

} // namespace tidewatch::sandbox

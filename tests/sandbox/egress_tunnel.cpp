#include "tests/sandbox/egress_tunnel.h"

#include "tests/sandbox/backends/backends.h"
#include "tests/sandbox/waiting.h"

#include <QLocalServer>
#include <QSslSocket>

#include <algorithm>
#include <memory>
#include <utility>

namespace tidewatch::sandbox {
namespace {

/// Its connections can turn to TLS midway, which a QLocalSocket cannot.
class TunnelListener : public QLocalServer {
public:
    std::function<void(QSslSocket*)> accepted;

protected:
    void incomingConnection(quintptr descriptor) override
    {
        auto* socket = new QSslSocket(this);
        socket->setSocketDescriptor(qintptr(descriptor));
        connect(socket, &QSslSocket::disconnected, socket, &QObject::deleteLater);
        accepted(socket);
    }
};

/// Calls `then` once, with the verb and the target of the next request.
void onRequest(QSslSocket* socket, const std::function<void(const QByteArray&, const QByteArray&)>& then)
{
    auto* once = new QObject(socket);
    QObject::connect(socket, &QSslSocket::readyRead, once, [socket, once, then] {
        if (!socket->peek(socket->bytesAvailable()).contains("\r\n\r\n"))
            return;
        socket->disconnect(once);
        const QList<QByteArray> words = socket->readAll().split(' ');
        then(words.first(), words.value(1));
    });
}

void writeHead(QSslSocket* socket, int code, const QByteArray& body, qint64 length)
{
    const bool isJson = body.startsWith('{') || body.startsWith('"') || body.startsWith("[\n");
    socket->write("HTTP/1.1 " + QByteArray::number(code)
                  + " Answer\r\nConnection: close\r\nContent-Type: " + (isJson ? "application/json" : "text/plain")
                  + "\r\nContent-Length: " + QByteArray::number(length) + "\r\n\r\n");
}

// It pads the answer before its last byte, which keeps JSON well-formed, and no faster than the reader takes it.
void flood(QSslSocket* socket, const QByteArray& body)
{
    constexpr qint64 pieceSize = 1 << 16;
    const qsizetype cut = std::max<qsizetype>(body.trimmed().size() - 1, 0);
    writeHead(socket, 200, body, body.size() + gibibyte);
    socket->write(body.left(cut));
    QObject::connect(socket, &QSslSocket::bytesWritten, socket,
                     [socket, rest = body.mid(cut), left = gibibyte]() mutable {
                         if (left == 0 || socket->bytesToWrite() + socket->encryptedBytesToWrite() > 4 * pieceSize)
                             return;
                         left -= pieceSize;
                         socket->write(QByteArray(pieceSize, ' ') + (left == 0 ? rest : QByteArray()));
                     });
    QObject::connect(socket, &QSslSocket::encryptedBytesWritten, socket, &QSslSocket::bytesWritten);
}

void deliver(QSslSocket* socket, HttpAnswer answer, Misbehaviour misbehaviour)
{
    if (misbehaviour == Misbehaviour::Hang)
        return;
    if (misbehaviour == Misbehaviour::Huge)
        return flood(socket, answer.body);
    if (misbehaviour == Misbehaviour::Malformed)
        answer = {200, answer.body.left(answer.body.size() / 2)};
    writeHead(socket, answer.code, answer.body, answer.body.size());
    socket->write(answer.body);
    socket->disconnectFromHost();
}

} // namespace

EgressTunnel::EgressTunnel(const QString& socketPath, CertificateFiles certificate, Backends& backends)
    : m_certificate(std::move(certificate))
    , m_backends(backends)
{
    auto listener = std::make_unique<TunnelListener>();
    listener->accepted = [this](QSslSocket* socket) {
        onRequest(socket, [this, socket](const QByteArray&, const QByteArray& address) { connectTo(socket, address); });
    };
    if (!listener->listen(socketPath))
        throw Failure("Cannot listen on " + socketPath + ": " + listener->errorString());
    QLocalServer* server = listener.release();
    QObject::connect(&m_thread, &QThread::finished, server, &QObject::deleteLater);
    server->moveToThread(&m_thread);
    m_thread.start();
}

EgressTunnel::~EgressTunnel()
{
    m_thread.quit();
    m_thread.wait();
}

QStringList EgressTunnel::attempts() const
{
    const QMutexLocker lock(&m_mutex);
    return m_attempts;
}

void EgressTunnel::connectTo(QSslSocket* socket, const QString& address)
{
    QMutexLocker lock(&m_mutex);
    m_attempts.append(address);
    lock.unlock();
    std::optional<Backends::Route> route;
    try {
        route = m_backends.routeTo(address);
    } catch (const Failure& failure) {
        qWarning("The tunnel cannot look %s up: %s", qPrintable(address), failure.what());
    }
    if (!route)
        return deliver(socket, {502, {}}, Misbehaviour::None);

    socket->write("HTTP/1.1 200 OK\r\n\r\n");
    socket->flush();
    onRequest(socket, [this, socket, to = *route](const QByteArray& verb, const QByteArray& target) {
        try {
            deliver(socket, m_backends.answer(to, verb, QUrl::fromEncoded(target)), to.misbehaviour);
        } catch (const Failure& failure) {
            deliver(socket, {500, failure.what()}, Misbehaviour::None);
        }
    });
    if (route->backend == Backend::Kubelet) {
        socket->setLocalCertificate(m_certificate.certificate);
        socket->setPrivateKey(m_certificate.key, QSsl::Ec);
        socket->setPeerVerifyMode(QSslSocket::VerifyNone);
        socket->startServerEncryption();
    }
}

} // namespace tidewatch::sandbox

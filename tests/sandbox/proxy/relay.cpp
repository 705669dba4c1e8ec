#include "tests/sandbox/proxy/relay.h"

#include <QSslCertificate>
#include <QSslKey>
#include <QTimer>
#include <QtEndian>

namespace tidewatch::sandbox {

using namespace Qt::StringLiterals;
namespace {

constexpr const char* silencedProperty = "silenced";
constexpr const char* delayedProperty = "delayed";
constexpr const char* greetedProperty = "greeted";

/// The destination in a SOCKS5 request, which gives an IPv4 address or a name.
QString socksDestination(const QByteArray& request)
{
    const bool named = request[3] == 3;
    const QString host = named ? QString::fromLatin1(request.mid(5, uchar(request[4])))
                               : QHostAddress(qFromBigEndian<quint32>(request.constData() + 4)).toString();
    return u"%1:%2"_s.arg(host).arg(qFromBigEndian<quint16>(request.right(2).constData()));
}

} // namespace

Relay::Relay(int upstreamPort, Protocol protocol, QByteArray certificate, QByteArray key)
    : m_upstreamPort(quint16(upstreamPort))
    , m_protocol(protocol)
    , m_certificate(std::move(certificate))
    , m_key(std::move(key))
    , m_server([this](QSslSocket* client) { accept(client); })
{
}

QStringList Relay::connections() const
{
    QStringList copy;
    m_server.run([&] { copy = m_connections; });
    return copy;
}

void Relay::silence()
{
    m_server.run([this] {
        for (QSslSocket* client : m_server.sockets())
            client->setProperty(silencedProperty, true);
    });
}

void Relay::silenceNewConnections(bool on)
{
    m_server.run([&] { m_silencingNew = on; });
}

void Relay::cut()
{
    m_server.run([this] {
        for (QSslSocket* client : m_server.sockets())
            client->abort();
    });
}

void Relay::slowDown(qint64 bitsPerSecond, std::chrono::milliseconds roundTrip)
{
    m_server.run([&] {
        m_bitsPerSecond = bitsPerSecond;
        m_roundTrip = roundTrip;
    });
}

void Relay::deliverSlowly(QTcpSocket* client, const QByteArray& bytes)
{
    using namespace std::chrono;
    const auto now = steady_clock::now();
    m_lineFreeAt = std::max(m_lineFreeAt, now) + microseconds(bytes.size() * 8'000'000 / m_bitsPerSecond);
    // Timers that are due together need not fire in order, so each takes the oldest piece.
    auto pieces = client->property(delayedProperty).value<QByteArrayList>();
    client->setProperty(delayedProperty, QVariant::fromValue(pieces << bytes));
    QTimer::singleShot(ceil<milliseconds>(m_lineFreeAt - now) + m_roundTrip, Qt::PreciseTimer, client, [client] {
        auto waiting = client->property(delayedProperty).value<QByteArrayList>();
        client->write(waiting.takeFirst());
        client->setProperty(delayedProperty, QVariant::fromValue(waiting));
    });
}

void Relay::accept(QSslSocket* client)
{
    client->setProperty(silencedProperty, m_silencingNew);
    if (!m_certificate.isEmpty()) {
        client->setLocalCertificate(QSslCertificate(m_certificate));
        client->setPrivateKey(QSslKey(m_key, QSsl::Ec));
        client->setPeerVerifyMode(QSslSocket::VerifyNone);
        client->startServerEncryption();
    }
    if (m_protocol == Protocol::Tcp)
        join(client, {});
    else
        QObject::connect(client, &QSslSocket::readyRead, client, [this, client] { negotiate(client); });
}

// Each message of a negotiation is small, and the client waits for the reply to it.
void Relay::negotiate(QSslSocket* client)
{
    if (m_protocol == Protocol::HttpConnect) {
        if (!client->peek(client->bytesAvailable()).endsWith("\r\n\r\n"))
            return;
        join(client, QString::fromLatin1(client->readAll().split(' ').value(1)));
        client->write("HTTP/1.1 200 Connection established\r\n\r\n");
    } else if (client->property(greetedProperty).toBool()) {
        join(client, socksDestination(client->readAll()));
        client->write(QByteArray::fromHex("05000001000000000000"));
    } else {
        client->readAll();
        client->setProperty(greetedProperty, true);
        client->write(QByteArray::fromHex("0500"));
    }
}

void Relay::join(QSslSocket* client, const QString& asked)
{
    m_connections.append(asked);
    QObject::disconnect(client, &QSslSocket::readyRead, client, nullptr);
    auto* upstream = new QTcpSocket(client);
    const auto pass = [this, client, upstream](QTcpSocket* from, QTcpSocket* to) {
        QObject::connect(from, &QTcpSocket::readyRead, upstream, [=, this] {
            const QByteArray bytes = from->readAll();
            if (client->property(silencedProperty).toBool())
                return;
            if (to == client && m_bitsPerSecond > 0)
                deliverSlowly(client, bytes);
            else
                to->write(bytes);
        });
    };
    pass(client, upstream);
    pass(upstream, client);
    QObject::connect(upstream, &QTcpSocket::errorOccurred, client, [client] {
        if (!client->property(silencedProperty).toBool())
            client->disconnectFromHost();
    });
    upstream->connectToHost(QHostAddress::LocalHost, m_upstreamPort);
}

} // namespace tidewatch::sandbox

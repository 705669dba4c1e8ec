#pragma once

#include "tests/sandbox/proxy/loopback_server.h"

#include <chrono>

namespace tidewatch::sandbox {

/// Passes bytes to one port on loopback without reading them, so TLS and HTTP/2 go through untouched.
/// As a proxy it goes to that port whichever host it is asked for.
class Relay {
public:
    enum class Protocol { Tcp, HttpConnect, Socks5 };

    /// With a certificate and its EC key, in PEM, clients reach the relay itself over TLS.
    explicit Relay(int upstreamPort, Protocol protocol = Protocol::Tcp, QByteArray certificate = {},
                   QByteArray key = {});

    quint16 port() const { return m_server.port(); }
    /// For each connection so far, the "host:port" that it asked for; empty under Tcp.
    QStringList connections() const;

    /// Open connections stay open and carry nothing ever again, as after a lost VPN.
    void silence();
    /// While on, the same goes for new connections.
    void silenceNewConnections(bool on);
    void cut();
    /// All answers share so much bandwidth, and each piece arrives so much later.
    void slowDown(qint64 bitsPerSecond, std::chrono::milliseconds roundTrip);

private:
    void accept(QSslSocket* client);
    void negotiate(QSslSocket* client);
    void join(QSslSocket* client, const QString& asked);
    void deliverSlowly(QTcpSocket* client, const QByteArray& bytes);

    quint16 m_upstreamPort;
    Protocol m_protocol;
    QByteArray m_certificate;
    QByteArray m_key;
    QStringList m_connections;
    bool m_silencingNew = false;
    qint64 m_bitsPerSecond = 0;
    std::chrono::milliseconds m_roundTrip{};
    std::chrono::steady_clock::time_point m_lineFreeAt;
    LoopbackServer m_server;
};

} // namespace tidewatch::sandbox

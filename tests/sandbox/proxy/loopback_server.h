#pragma once

#include <QSslSocket>
#include <QTcpServer>
#include <QThread>

#include <functional>

namespace tidewatch::sandbox {

/// Listens on a free loopback port from a thread of its own, so that it keeps serving while a test blocks.
class LoopbackServer {
public:
    /// `accepted` runs on that thread. The sockets, and their children, end with the server.
    explicit LoopbackServer(std::function<void(QSslSocket*)> accepted);
    ~LoopbackServer();
    Q_DISABLE_COPY_MOVE(LoopbackServer)

    quint16 port() const { return m_port; }
    /// Runs `task` on the server's thread, and waits for it.
    void run(const std::function<void()>& task) const;
    /// Only from that thread.
    QList<QSslSocket*> sockets() const;

private:
    QThread m_thread;
    QTcpServer* m_listener;
    quint16 m_port = 0;
};

} // namespace tidewatch::sandbox

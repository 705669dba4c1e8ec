#include "tests/sandbox/proxy/loopback_server.h"

namespace tidewatch::sandbox {
namespace {

class SocketListener : public QTcpServer {
public:
    std::function<void(QSslSocket*)> accepted;

protected:
    void incomingConnection(qintptr descriptor) override
    {
        auto* socket = new QSslSocket(this);
        socket->setSocketDescriptor(descriptor);
        socket->setSocketOption(QAbstractSocket::LowDelayOption, 1);
        connect(socket, &QSslSocket::disconnected, socket, &QObject::deleteLater);
        accepted(socket);
    }
};

} // namespace

LoopbackServer::LoopbackServer(std::function<void(QSslSocket*)> accepted)
{
    auto* listener = new SocketListener;
    listener->accepted = std::move(accepted);
    m_listener = listener;
    m_listener->moveToThread(&m_thread);
    QObject::connect(&m_thread, &QThread::finished, m_listener, &QObject::deleteLater);
    m_thread.start();
    run([this] {
        if (!m_listener->listen(QHostAddress::LocalHost))
            qFatal("Cannot listen on loopback: %s", qPrintable(m_listener->errorString()));
        m_port = m_listener->serverPort();
    });
}

LoopbackServer::~LoopbackServer()
{
    run([this] {
        m_listener->close();
        for (QSslSocket* socket : sockets())
            socket->abort();
    });
    m_thread.quit();
    m_thread.wait();
}

void LoopbackServer::run(const std::function<void()>& task) const
{
    QMetaObject::invokeMethod(m_listener, task, Qt::BlockingQueuedConnection);
}

QList<QSslSocket*> LoopbackServer::sockets() const
{
    return m_listener->findChildren<QSslSocket*>(Qt::FindDirectChildrenOnly);
}

} // namespace tidewatch::sandbox

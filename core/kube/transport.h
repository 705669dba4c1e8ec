#pragma once

#include "core/kube/client.h"
#include "core/kube/transfer.h"

#include <QSocketNotifier>
#include <QTimer>

#include <map>

namespace tidewatch::kube {

/// Runs transfers on one libcurl multi handle, from the event loop. No handler runs inside libcurl, or inside a call
/// to the transport; a handler may destroy its call or the transport.
class Transport : public QObject {
    Q_OBJECT
public:
    struct Handlers {
        /// If set, it gets the body of a 200 piece by piece, starting with a piece that may be empty.
        std::function<void(const QByteArray&)> streamed;
        std::function<void(Answer)> finished;
    };

    explicit Transport(std::shared_ptr<const Access> access);
    ~Transport() override;

    [[nodiscard]] CallPtr start(Outgoing outgoing, Handlers handlers);
    bool isBusy() const { return !m_jobs.empty(); }
    bool hasOpenStream() const;
    /// Fails every transfer and drops every connection, so that no retry can land on a dead one.
    void reset(const Error& cause);
    /// Ends each open stream as if the server had.
    void endStreams();

signals:
    void heard();
    void answered(const tidewatch::kube::Answer& answer);

private:
    struct Job {
        std::unique_ptr<Transfer> transfer;
        Handlers handlers;
        CURL* running = nullptr;
        bool announced = false;

        bool isOpenStream() const;
    };
    struct Notifiers {
        QSocketNotifier* read = nullptr;
        QSocketNotifier* write = nullptr;
    };
    class Ticket;

    void openMulti();
    void watchSocket(curl_socket_t socket, int what);
    void drive(curl_socket_t socket, int events);
    void conclude(CURL* handle, CURLcode code);
    void stop(Job& job);
    void fail(Job& job, Answer::Break how, const Error& cause);
    void cancel(quint64 id);
    void deliverAll();
    void deliver(quint64 id);

    std::shared_ptr<const Access> m_access;
    PeerCertificate m_peer;
    CURLM* m_multi = nullptr;
    std::map<quint64, Job> m_jobs;
    quint64 m_lastId = 0;
    std::map<curl_socket_t, Notifiers> m_sockets;
    QTimer m_curlTimer;
    QTimer m_delivery;
};

} // namespace tidewatch::kube

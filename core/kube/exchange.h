#pragma once

#include "core/kube/link.h"

namespace tidewatch::kube {

/// One request from start to result, through logins, redirects and those retries that are safe.
class Exchange : public QObject, public Call {
public:
    struct Stream {
        Duration limit;
        StreamHandlers handlers;
    };

    Exchange(Link& link, Request request, std::optional<Stream> stream, Client::Done done);

private:
    void begin();
    std::optional<Error> objectionToSending() const;
    void send(const Credential& credential);
    void streamed(const QByteArray& bytes);
    void answered(Answer answer);
    void renewCredential();
    bool followRedirect(const Answer& answer);
    std::optional<Duration> retryDelay(const Answer& answer, const Error& failure) const;
    void obtainCredential(const std::function<void(const Credential&)>& use);
    void reportDelay(const Error& cause);
    Error withContext(Error error) const;
    void finish(Result<Response> result);

    QPointer<Link> m_link;
    Request m_request;
    std::optional<Stream> m_stream;
    Client::Done m_done;

    QString m_target;
    Credential m_credential;
    CallPtr m_transfer;
    Stopwatch m_age;
    QTimer m_retry;
    QTimer m_slowLogin;
    QTimer m_deadline;
    int m_retries = 0;
    int m_redirects = 0;
    Duration m_waited{};
    bool m_renewed = false;
    bool m_opened = false;
};

} // namespace tidewatch::kube

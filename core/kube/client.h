#pragma once

#include "core/base/time.h"
#include "core/kube/kubeconfig.h"
#include "core/kube/request.h"
#include "core/kube/timings.h"

#include <QObject>

#include <functional>

namespace tidewatch::kube {

class Link;

/// A request under way. Destroying it cancels the request, and no callback runs afterwards.
/// It may be destroyed inside its own callback, and before or after its client.
class Call {
public:
    virtual ~Call() = default;
};
using CallPtr = std::unique_ptr<Call>;

/// The stages of a streamed answer. Each may be left empty.
struct StreamHandlers {
    std::function<void()> opened; ///< the server answered 200
    std::function<void(QByteArrayView)> received;
    std::function<void(const Error&)> delayed; ///< the request is held up by throttling or a login, and will follow
};

/// Talks to one API server from the event loop of the thread that created it. Callbacks run on that thread, and never
/// inside the call that started the request.
class Client : public QObject {
    Q_OBJECT
public:
    using Done = std::function<void(Result<Response>)>;

    explicit Client(Endpoint endpoint, const Timings& timings = {});
    ~Client() override;

    const Endpoint& endpoint() const;
    const Timings& timings() const;

    /// Any answer but 2xx is an error in the server's words. A write is sent again only when it provably was not
    /// applied; otherwise its error is OutcomeUnknown.
    [[nodiscard]] CallPtr send(const Request& request, Done done);
    /// For a watch: the body of a 200 goes to `received` piece by piece, for at most `limit`.
    [[nodiscard]] CallPtr stream(const Request& request, Duration limit, StreamHandlers handlers, Done done);
    /// Requests share a connection (HTTP/2), so an answer to one shows that the others are still connected.
    bool multiplexed() const;
    bool hasOpenStream() const;

    /// Stops a running exec plugin. Requests then fail as Cancelled until retryLogin().
    void cancelLogin();
    /// Lets the exec plugin run again now, after it failed or was cancelled.
    void retryLogin();

    /// The server's clock minus ours.
    Duration clockOffset() const;
    Time serverNow() const { return localNow() + clockOffset(); }
    /// When the server last sent anything, on our clock.
    std::optional<Time> lastContact() const;

signals:
    /// What a running exec plugin prints for the user, such as a login URL.
    void loginOutput(const QString& text);
    void loginFinished();
    /// What made requests fail may be over: the server answers again, or the user asked for a new login.
    void worthRetrying();
    /// A watch that matters was refused while others are open.
    void watchesScarce();

private:
    std::unique_ptr<Link> m_link;
};

} // namespace tidewatch::kube

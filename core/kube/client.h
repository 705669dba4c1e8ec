#pragma once

#include "core/base/time.h"
#include "core/kube/kubeconfig.h"
#include "core/kube/request.h"

#include <QObject>

#include <functional>

namespace tidewatch::kube {

/// A request under way. Destroying it cancels the request, and no callback runs afterwards.
/// It may be destroyed inside its own callback, and before or after its client.
class Call {
public:
    virtual ~Call() = default;
};
using CallPtr = std::unique_ptr<Call>;

/// Talks to one API server from the event loop of the thread that created it. Callbacks run on that thread, and never
/// inside the call that started the request.
class Client : public QObject {
    Q_OBJECT
public:
    using Done = std::function<void(Result<Response>)>;

    explicit Client(Endpoint endpoint, QObject* parent = nullptr);
    ~Client() override;

    const Endpoint& endpoint() const;

    /// Any answer but 2xx is an error in the server's words. A write is sent again only when it provably was not
    /// applied; otherwise its error is OutcomeUnknown.
    [[nodiscard]] CallPtr send(const Request& request, Done done);
    /// For a watch: the body of a 200 goes to `received` piece by piece, for at most `limit`.
    [[nodiscard]] CallPtr stream(const Request& request, Duration limit, std::function<void(QByteArrayView)> received,
                                 Done done);

    /// The server's clock minus ours.
    Duration clockOffset() const;
    Time serverNow() const { return localNow() + clockOffset(); }
    /// When the server last sent anything, on our clock.
    std::optional<Time> lastContact() const;

signals:
    /// What a running exec plugin prints for the user, such as a login URL.
    void loginOutput(const QString& text);

private:
    class Private;
    std::unique_ptr<Private> d;
};

} // namespace tidewatch::kube

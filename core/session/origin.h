#pragma once

#include "core/domain/state.h"
#include "core/kube/client.h"
#include "core/sources/object_events.h"

namespace tidewatch {

class LiveCluster;
class Store;
namespace replay {
class Player;
}

template <typename T>
using Deliver = std::function<void(Result<T>)>;

/// Where a session's facts come from: a cluster, or files. It lives on the engine's thread.
class Origin : public QObject {
    Q_OBJECT
public:
    using QObject::QObject;

    virtual void start() = 0;
    /// Brings the store up to now.
    virtual Connection catchUp() = 0;
    /// Null while the rules could only say that nothing is known.
    virtual Store* store() = 0;
    /// What to show until then.
    virtual PartReports outline(Time /*now*/) { return {}; }

    /// Both replace what this owner wanted.
    virtual void want(const QString& owner, const QList<Question>& questions) = 0;
    virtual void wantSurveys(const QString& /*ns*/, const QList<Kind>& /*kinds*/) { }
    /// Puts the answers that take no waiting into the store. Returns whether there were any.
    virtual bool answerAtOnce() = 0;
    virtual int unanswered() const { return 0; }

    /// Each replies once, at once or when the call ends.
    virtual Result<kube::CallPtr> readObject(const ObjectRef& object, const Deliver<QJsonObject>& reply) = 0;
    virtual Result<kube::CallPtr> readEvents(const ObjectRef& object, const Deliver<EventList>& reply) = 0;
    /// What a fix or a login works on, or why there is none.
    virtual Result<LiveCluster*> live() = 0;
    /// Null unless files are open.
    virtual replay::Player* player() { return nullptr; }
    virtual void rereadMarks() { }

signals:
    /// There is something new to publish, or will be by then.
    void due(tidewatch::Duration within);
    void loginOutput(const QString& text);
    void loginFinished();
    void otherResourceRefused(const QString& name, const QString& reason);

protected:
    static constexpr Duration coalescingPeriod = 150ms;
};

} // namespace tidewatch

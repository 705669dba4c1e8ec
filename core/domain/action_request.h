#pragma once

#include "core/base/quantity.h"
#include "core/base/time.h"
#include "core/domain/finding.h"

#include <QMap>

namespace tidewatch {

/// What the user asked for. Asking again is also how an interrupted plan is finished.
struct ActionRequest {
    Action action = Action::DeclareInCluster;
    ObjectRef target;
    QList<ObjectRef> others; ///< for a batch: more objects of the target's namespace

    bool releaseVolume = false;
    bool acceptRisk = false;
    bool snapshotFirst = false;
    std::optional<Quantity> size;
    QString helperImage;     ///< empty for the default
    Duration timeout = 5min; ///< for each step's result to be observed
};

/// The kinds that a fix can be about, each with the name that a command gives it.
const QMap<QString, QString>& shortKindNames();

/// The same request as a `kubectl tidewatch fix` command, quoted for a shell. `connection` holds the flags that pick
/// the cluster.
QString fixCommand(const ActionRequest& request, const QStringList& connection);
QString fixCommand(const ObjectRef& target, const Offer& offer, const QStringList& connection);

/// How a fix ended.
struct Outcome {
    enum class Kind {
        Done,
        AlreadyDone, ///< nothing was written
        Refused,     ///< nothing was written: not confirmed, read-only, a guard, a changed object
        Failed,      ///< nothing was written: the connection or the journal failed
        Unverified,  ///< written, but the result was not observed in time
        Stopped,     ///< written in part
    };
    Kind kind = Kind::Failed;
    QString message;

    bool succeeded() const { return kind == Kind::Done || kind == Kind::AlreadyDone; }
};
QString toString(Outcome::Kind kind);

} // namespace tidewatch

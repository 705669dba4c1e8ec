#pragma once

#include "core/base/object_ref.h"
#include "core/base/quantity.h"
#include "core/base/time.h"

#include <QJsonValue>
#include <QStringList>

#include <variant>

namespace tidewatch {

// clang-format off
enum class Action {
    DeclareInCluster, UnmanageService, RestoreFields, ManageService,
    DeleteClaim, RestoreClaim, ReleaseVolume, EnableReclaim,
    MountOnce, RemoveHelper, RestartPod, SetSize, RollingRestart, WithdrawRestart,
    RestoreReplicas, RecoverFailover,
};
// clang-format on
QString toString(Action action);
std::optional<Action> parseAction(QStringView name);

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

    friend bool operator==(const ActionRequest&, const ActionRequest&) = default;
};

/// An option that only the user may switch on.
using Consent = bool ActionRequest::*;
namespace consent {
inline constexpr Consent destruction = &ActionRequest::releaseVolume;
inline constexpr Consent risk = &ActionRequest::acceptRisk;
} // namespace consent

/// A fix that a finding proposes.
struct Offer {
    QString title;           ///< "Declare the annotation in Cluster db"
    ActionRequest request;   ///< with no consent given
    QList<Consent> consents; ///< those that its plan is expected to ask for

    /// For the command that is printed.
    ActionRequest consented() const;
};

/// The plugin's flags, the printed command, the dialog's controls and the journal all follow from these.
struct ActionOption {
    std::variant<bool ActionRequest::*, std::optional<Quantity> ActionRequest::*, QString ActionRequest::*,
                 Duration ActionRequest::*>
        member;
    QString flag;
    QString key;   ///< in the journal, and the object name of its control
    QString help;  ///< of the flag
    QString label; ///< of the control
    QString valueName;
    QString takes;           ///< "a quantity such as 200Gi"
    QList<Action> chosenFor; ///< the dialog of these actions has its control

    /// A bool, a text, or null for none.
    QJsonValue valueIn(const ActionRequest& request) const;
    /// False, and nothing changes, if the value cannot be read.
    bool set(ActionRequest& request, const QJsonValue& value) const;
};
const QList<ActionOption>& actionOptions();
const ActionOption& optionOf(bool ActionRequest::*member);
/// Those that differ from the default. A size that the user has yet to choose reads `--size SIZE`.
QStringList optionFlags(const ActionRequest& request);

/// The same request as a `kubectl tidewatch fix` command, quoted for a shell. `connection` holds the flags that pick
/// the cluster.
QString fixCommand(const ActionRequest& request, const QStringList& connection);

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

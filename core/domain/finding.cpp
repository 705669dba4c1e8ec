#include "core/domain/finding.h"

#include "core/base/names.h"

#include <algorithm>

namespace tidewatch {
namespace {

constexpr Named<Severity> severityNames[]
    = {{Severity::Info, "info"}, {Severity::Warning, "warning"}, {Severity::Critical, "critical"}};

constexpr Named<Rule> ruleNames[] = {
    {Rule::ServiceBlocked, "service-blocked"},
    {Rule::ServiceDrift, "service-drift"},
    {Rule::WriteChurn, "write-churn"},
    {Rule::WastedWrites, "wasted-writes"},
    {Rule::StuckExpansion, "stuck-expansion"},
    {Rule::OrphanedClaim, "orphaned-claim"},
    {Rule::ReleasedVolume, "released-volume"},
    {Rule::StarvedClaim, "starved-claim"},
    {Rule::LeftoverHelper, "leftover-helper"},
    {Rule::EndangeredVolume, "endangered-volume"},
    {Rule::ClusterHealth, "cluster-health"},
    {Rule::MemberDown, "member-down"},
    {Rule::NodeTrouble, "node-trouble"},
    {Rule::StalledChange, "stalled-change"},
    {Rule::Failover, "failover"},
    {Rule::ServiceUnreachable, "service-unreachable"},
    {Rule::Backup, "backup"},
    {Rule::DiskSpace, "disk-space"},
    {Rule::LeftoverEviction, "leftover-eviction"},
    {Rule::RevertedFix, "reverted-fix"},
};

constexpr Named<Verdict> verdictNames[] = {
    {Verdict::Blocked, "blocked"},
    {Verdict::Latent, "latent"},
    {Verdict::Contested, "contested"},
    {Verdict::Edited, "edited"},
    {Verdict::Pending, "pending"},
    {Verdict::Fight, "fight"},
    {Verdict::Bookkeeping, "bookkeeping"},
    {Verdict::Busy, "busy"},
    {Verdict::EmptyPatch, "empty-patch"},
    {Verdict::Unchanged, "unchanged"},
    {Verdict::Rejected, "rejected"},
    {Verdict::InProgress, "in-progress"},
    {Verdict::NotRequested, "not-requested"},
    {Verdict::NotExpandable, "not-expandable"},
    {Verdict::NoResizer, "no-resizer"},
    {Verdict::Failing, "failing"},
    {Verdict::NeedsDetach, "needs-detach"},
    {Verdict::NeedsRestart, "needs-restart"},
    {Verdict::NotMounted, "not-mounted"},
    {Verdict::NoConsumer, "no-consumer"},
    {Verdict::ReadOnly, "read-only"},
    {Verdict::OperationLagging, "operation-lagging"},
    {Verdict::Safe, "safe"},
    {Verdict::Review, "review"},
    {Verdict::Hold, "hold"},
    {Verdict::Reclaimable, "reclaimable"},
    {Verdict::NoSupply, "no-supply"},
    {Verdict::Abandoned, "abandoned"},
    {Verdict::Terminating, "terminating"},
    {Verdict::Down, "down"},
    {Verdict::Degraded, "degraded"},
    {Verdict::Unknown, "unknown"},
    {Verdict::Moving, "moving"},
    {Verdict::OutOfMemory, "out-of-memory"},
    {Verdict::DiskFull, "disk-full"},
    {Verdict::Crashing, "crashing"},
    {Verdict::Image, "image"},
    {Verdict::Config, "config"},
    {Verdict::Unschedulable, "unschedulable"},
    {Verdict::Volume, "volume"},
    {Verdict::Node, "node"},
    {Verdict::NotCreated, "not-created"},
    {Verdict::NotReady, "not-ready"},
    {Verdict::Gone, "gone"},
    {Verdict::Pressure, "pressure"},
    {Verdict::Start, "start"},
    {Verdict::Upgrade, "upgrade"},
    {Verdict::ScaleIn, "scale-in"},
    {Verdict::ScaleOut, "scale-out"},
    {Verdict::Deletion, "deletion"},
    {Verdict::Coming, "coming"},
    {Verdict::Active, "active"},
    {Verdict::Recoverable, "recoverable"},
    {Verdict::NoPods, "no-pods"},
    {Verdict::NoPort, "no-port"},
    {Verdict::NoAddress, "no-address"},
    {Verdict::Failed, "failed"},
    {Verdict::Overdue, "overdue"},
    {Verdict::Full, "full"},
    {Verdict::Low, "low"},
    {Verdict::Filling, "filling"},
    {Verdict::Reverted, "reverted"},
};

constexpr Named<Action> actionNames[] = {
    {Action::DeclareInCluster, "declare-in-cluster"},
    {Action::UnmanageService, "unmanage-service"},
    {Action::RestoreFields, "restore-fields"},
    {Action::ManageService, "manage-service"},
    {Action::DeleteClaim, "delete-claim"},
    {Action::RestoreClaim, "restore-claim"},
    {Action::ReleaseVolume, "release-volume"},
    {Action::EnableReclaim, "enable-reclaim"},
    {Action::MountOnce, "mount-once"},
    {Action::RemoveHelper, "remove-helper"},
    {Action::RestartPod, "restart-pod"},
    {Action::SetSize, "set-size"},
    {Action::RollingRestart, "rolling-restart"},
    {Action::WithdrawRestart, "withdraw-restart"},
    {Action::RestoreReplicas, "restore-replicas"},
    {Action::RecoverFailover, "recover-failover"},
};

} // namespace

QString toString(Severity severity)
{
    return nameIn(severityNames, severity);
}

QString toString(Rule rule)
{
    return nameIn(ruleNames, rule);
}

QString toString(Verdict verdict)
{
    return nameIn(verdictNames, verdict);
}

QString toString(Action action)
{
    return nameIn(actionNames, action);
}

std::optional<Severity> parseSeverity(QStringView name)
{
    return valueIn(severityNames, name);
}

std::optional<Verdict> parseVerdict(QStringView name)
{
    return valueIn(verdictNames, name);
}

std::optional<Action> parseAction(QStringView name)
{
    return valueIn(actionNames, name);
}

QString Finding::id() const
{
    const QString user = rule == Rule::WastedWrites ? writers.value(0).name : QString();
    return QStringList{toString(rule), object.group, object.kind, object.ns, object.name, object.uid, user}.join(u'|');
}

Offer& Finding::offer(Action action, const QString& title, const QList<Consent>& consents)
{
    return actions.emplace_back(Offer{title, {action, object}, consents});
}

const Offer* Finding::offerOf(Action action) const
{
    const auto found = std::ranges::find(actions, action, [](const Offer& offer) { return offer.request.action; });
    return found == actions.end() ? nullptr : &*found;
}

bool worseFirst(const Finding& a, const Finding& b)
{
    if (a.severity != b.severity)
        return a.severity > b.severity;
    if (a.object.ns != b.object.ns)
        return a.object.ns < b.object.ns;
    return a.object.name != b.object.name ? a.object.name < b.object.name : a.id() < b.id();
}

} // namespace tidewatch

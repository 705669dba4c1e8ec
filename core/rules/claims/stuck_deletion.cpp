#include "core/rules/claims/stuck_deletion.h"

#include "core/base/text.h"
#include "core/mirror/records/event.h"
#include "core/mirror/records/reach.h"
#include "core/rules/claims/leftover.h"

namespace tidewatch {
namespace {

/// The node that the disk was in, if the cluster has it no longer.
QString lostHostOf(const Snapshot& snapshot, const Volume& volume)
{
    QString host = hostOf(volume);
    // A list with no node at all is of a dump that left them out.
    if (host.isEmpty() || !snapshot.isKnown(Kind::Node, {}) || snapshot.all<Node>().isEmpty()
        || snapshot.find<Node>({}, host) || !nodesReaching(snapshot, volume).isEmpty())
        return {};
    return host;
}

QString objectRemovalAdvice(const Volume& volume, const QString& host)
{
    QString advice = u"Waiting will not help. If node %1 is gone for good, "_s.arg(host);
    QStringList finalizers = volume.finalizers;
    finalizers.removeAll(u"kubernetes.io/pv-protection"_s);
    QStringList steps;
    if (!volume.deleting)
        steps.append(u"remove the object with `kubectl delete pv %1`"_s.arg(shellQuoted(volume.name)));
    if (!finalizers.isEmpty())
        steps.append(u"take %1 out of its finalizers with `kubectl edit pv %2`"_s.arg(listed(finalizers),
                                                                                      shellQuoted(volume.name)));
    if (steps.isEmpty())
        steps.append(u"check that kube-controller-manager runs, which lets go of the deleted object"_s);
    return advice + listed(steps) + u". That erases nothing: if the machine still exists, the data is still on it."_s;
}

} // namespace

QString erasureAdvice(const Leftover& leftover)
{
    for (const Check& check : leftover.standing.checks) {
        if (check.holds() && check.id != Check::Id::NotReclaiming)
            return u"Its data may be wanted, so set its reclaim policy to Retain and leave it alone: %1."_s.arg(
                check.fact);
    }
    return manualRemovalAdvice(*leftover.volume);
}

bool outlivesItsDisk(const Volume& volume)
{
    return volume.finalizers.contains(u"external-provisioner.volume.kubernetes.io/finalizer"_s)
        || volume.finalizers.contains(u"kubernetes.io/pv-controller"_s);
}

std::optional<StuckDeletion> whyDeletionIsStuck(const Snapshot& snapshot, const Volume& volume)
{
    const QString remover = removerOf(volume);
    if (volume.policy != ReclaimPolicy::Delete || remover.isEmpty())
        return std::nullopt;
    const Event* refusal = latestEvent(snapshot, volume.ref(), u"VolumeFailedDelete");
    const QString quote = refusal ? u" (VolumeFailedDelete: \"%1\")"_s.arg(refusal->message) : QString();
    if (const QString host = lostHostOf(snapshot, volume); !host.isEmpty()) {
        return StuckDeletion{
            u"its disk is on node %1, which is gone, so %2 can never remove it%3"_s.arg(host, remover, quote),
            objectRemovalAdvice(volume, host)};
    }
    if (!refusal)
        return std::nullopt;
    return StuckDeletion{
        u"%1 fails to remove it%2"_s.arg(remover, quote),
        u"Remove the cause that the event names. The provisioner retries by itself, at worst 5 minutes later. "_s
            + (outlivesItsDisk(volume)
                   ? u"Do not remove the volume's finalizer: the object would go, and the disk would stay."_s
                   : u"Do not delete the object: it would go at once, and the disk would stay."_s)};
}

} // namespace tidewatch

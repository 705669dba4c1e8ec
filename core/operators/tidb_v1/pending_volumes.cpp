#include "core/base/lists.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/mirror/records/pod.h"
#include "core/mirror/records/storage.h"
#include "core/operators/tidb_v1/claims.h"
#include "core/operators/tidb_v1/pending.h"

#include <QMap>

#include <algorithm>

namespace tidewatch::tidb_v1 {
namespace {

using Storage = TidbComponent::Storage;

QList<const Claim*> claimsAt(const Snapshot& snapshot, const TidbCluster& cluster, const TidbComponent& component,
                             const Storage& storage, const QList<int>& ordinals)
{
    QList<const Claim*> claims;
    for (const int ordinal : ordinals) {
        const Claim* claim
            = snapshot.find<Claim>(cluster.ns, storage.claimTemplate + u'-' + cluster.podName(component, ordinal));
        if (claim && !claim->deleting)
            claims.append(claim);
    }
    return claims;
}

PendingChange destructionOf(const Claim& claim, const QString& when)
{
    return {.type = PendingChange::Type::Destruction,
            .component = componentLabel(claim),
            .clause = u"destroying PVC %1 and the data on its PV %2 (%3)%4"_s.arg(
                claim.name, claim.volumeName, claim.capacity.value_or(claim.request).describe(), when),
            .effect = PendingChange::Effect::DestroysData,
            .irreversible = true,
            .claims = {claim.ref()}};
}

/// Also where the volume cannot be seen, or is about to get the cluster's policy.
bool mayLoseVolume(const Snapshot& snapshot, const TidbCluster& cluster, const Claim& claim)
{
    const auto* volume = snapshot.find<Volume>({}, claim.volumeName);
    return !volume || volume->policy != ReclaimPolicy::Retain
        || cluster.pvReclaimPolicy.value_or(ReclaimPolicy::Retain) != ReclaimPolicy::Retain;
}

bool wantsOtherClass(const Storage& storage, const std::optional<QString>& present)
{
    return !storage.storageClass.isEmpty() && !holdsMask(storage.storageClass) && present
        && *present != storage.storageClass;
}

/// A class that cannot be seen may allow it.
bool mayGrow(const Snapshot& snapshot, const Claim& claim)
{
    const auto* storageClass = snapshot.find<StorageClass>({}, claim.storageClass.value_or(QString()));
    return claim.phase == Claim::Phase::Bound && (!storageClass || storageClass->allowsExpansion);
}

/// One component's volumes beside what its spec wants of them.
class VolumeComparison : public Comparison {
public:
    using Comparison::Comparison;

    QList<PendingChange> changes() const
    {
        const bool differs = anyDiffers();
        if (m_component.replacingVolumes || (differs && replacesVolumesOnChange(m_snapshot, m_cluster)))
            return {replacement()};
        QList<PendingChange> changes;
        for (const Storage& storage : differs ? m_component.storage : QList<Storage>())
            changes += growthOf(storage) + classChangeOf(storage);
        // The feature is a flag of the operator's Deployment.
        if (!changes.isEmpty() && !installationOf(m_snapshot, m_cluster).running.has_value()) {
            for (PendingChange& change : changes)
                change.clause += ", or replacing them if the operator, which cannot be seen, runs with VolumeReplacing";
        }
        return changes;
    }

private:
    QList<const Claim*> claimsOf(const Storage& storage) const
    {
        return claimsAt(m_snapshot, m_cluster, m_component, storage, m_ordinals);
    }

    const ClaimTemplate* templateOf(const Storage& storage) const
    {
        return m_set ? firstWith(m_set->claimTemplates, &ClaimTemplate::name, storage.claimTemplate) : nullptr;
    }

    bool anyDiffers() const
    {
        if (m_set && m_set->claimTemplates.size() != m_component.storage.size())
            return true;
        return std::ranges::any_of(m_component.storage, [&](const Storage& storage) {
            const auto differs = [&](const std::optional<Quantity>& size, const std::optional<QString>& storageClass) {
                return (storage.size && size != storage.size) || wantsOtherClass(storage, storageClass);
            };
            const ClaimTemplate* made = templateOf(storage);
            return (m_set && (!made || differs(made->size, made->storageClass)))
                || std::ranges::any_of(claimsOf(storage), [&](const Claim* claim) {
                       return differs(claim->request, claim->storageClass);
                   });
        });
    }

    PendingChange replacement() const
    {
        PendingChange change{
            .type = PendingChange::Type::Replacement,
            .component = m_name.key,
            .clause = u"replacing the volumes of %1, which removes each member in turn and deletes its PVCs"_s.arg(
                m_name.title),
            .effect = PendingChange::Effect::DeletesClaims,
            .irreversible = true};
        for (const Storage& storage : m_component.storage) {
            for (const Claim* claim : claimsOf(storage)) {
                change.claims.append(claim->ref());
                if (mayLoseVolume(m_snapshot, m_cluster, *claim))
                    change.effect = PendingChange::Effect::DestroysData;
            }
        }
        if (change.effect == PendingChange::Effect::DestroysData)
            change.clause += ", destroying the data on them";
        return change;
    }

    QList<PendingChange> growthOf(const Storage& storage) const
    {
        if (!storage.size)
            return {};
        const Quantity wanted = *storage.size;
        QMap<Quantity, QList<ObjectRef>> bySize;
        for (const Claim* claim : claimsOf(storage)) {
            const Quantity size = claim->capacity.value_or(claim->request);
            if (wanted > std::max(size, claim->request) && mayGrow(m_snapshot, *claim))
                bySize[size].append(claim->ref());
        }
        QList<PendingChange> changes;
        for (const auto [size, claims] : bySize.asKeyValueRange())
            changes.append(growth(m_name, claims, size, wanted));
        return changes;
    }

    /// A claim keeps its class when the operator modifies the disk, so only the template tells.
    QList<PendingChange> classChangeOf(const Storage& storage) const
    {
        const ClaimTemplate* made = templateOf(storage);
        if (!made || !wantsOtherClass(storage, made->storageClass))
            return {};
        const QString from = made->storageClass.value_or(QString());
        return {
            {.type = PendingChange::Type::StorageClass,
             .component = m_name.key,
             .from = from,
             .to = storage.storageClass,
             .clause = u"moving the disks of %1 from class %2 to %3"_s.arg(m_name.title, from, storage.storageClass)}};
    }

    QList<int> m_ordinals = wantedOrdinals(m_snapshot, m_cluster, m_component);
};

} // namespace

QList<PendingChange> pendingReclaimPolicy(const Snapshot& snapshot, const TidbCluster& cluster)
{
    const ReclaimPolicy wanted = cluster.pvReclaimPolicy.value_or(ReclaimPolicy::Retain);
    PendingChange change{.type = PendingChange::Type::ReclaimPolicy, .to = toString(wanted)};
    for (const Claim* claim : snapshot.lookUp<Claim>(cluster.ns, Index::InstanceLabel, cluster.name)) {
        const auto* volume = snapshot.find<Volume>({}, claim->volumeName);
        if (volume && volume->policy != wanted && getsReclaimPolicy(cluster, *claim))
            change.claims.append(claim->ref());
    }
    if (change.claims.isEmpty())
        return {};
    change.clause
        = u"setting the reclaim policy of %1 to %2"_s.arg(counted(change.claims.size(), u"volume"_s), change.to);
    if (wanted == ReclaimPolicy::Delete)
        change.clause += ", so that deleting a PVC destroys its data";
    return {change};
}

QList<PendingChange> pendingClaimDeletions(const Snapshot& snapshot, const TidbCluster& cluster,
                                           const TidbComponent& component)
{
    // A StatefulSet that is made afresh mounts marked claims as they are.
    const auto* set = statefulSetOf(snapshot, cluster, component);
    if (!set || component.suspended)
        return {};
    const QList<int> present = set->ordinals();
    QList<int> joining = wantedOrdinals(snapshot, cluster, component);
    joining.removeIf([&](int ordinal) { return std::ranges::binary_search(present, ordinal); });

    QList<PendingChange> changes;
    for (const Storage& storage : component.storage) {
        for (const Claim* claim : claimsAt(snapshot, cluster, component, storage, joining)) {
            if (!claim->annotations.contains(retiredMark))
                continue;
            const QString why = u", to give the new member an empty one"_s;
            PendingChange change = destructionOf(*claim, why);
            change.type = PendingChange::Type::ClaimDeletion;
            if (!mayLoseVolume(snapshot, cluster, *claim)) {
                change.clause
                    = u"deleting PVC %1%2, which leaves PV %3 Released"_s.arg(claim->name, why, claim->volumeName);
                change.effect = PendingChange::Effect::DeletesClaims;
            }
            changes.append(change);
        }
    }
    return changes;
}

QList<PendingChange> pendingDestruction(const Snapshot& snapshot, const TidbCluster& cluster)
{
    if (!cluster.enablePvReclaim)
        return {};
    const QString because = u", because enablePVReclaim is on"_s;
    QList<PendingChange> changes;
    for (const Claim* claim : claimsOpenToCleaner(snapshot, cluster)) {
        if (claim->phase != Claim::Phase::Bound || claim->deleting)
            continue;
        const QList<const Pod*> users = snapshot.lookUp<Pod>(cluster.ns, Index::ClaimName, claim->name);
        changes.append(destructionOf(
            *claim, (users.isEmpty() ? QString() : u" once pod %1 is absent"_s.arg(users.first()->name)) + because));
    }
    for (const TidbComponent& component : cluster.components) {
        if (!component.isListedByPd())
            continue;
        const QList<int> leaving = leavingOrdinals(snapshot, cluster, component);
        for (const Storage& storage : component.storage) {
            for (const Claim* claim : claimsAt(snapshot, cluster, component, storage, leaving)) {
                if (!claim->annotations.contains(retiredMark))
                    changes.append(destructionOf(*claim, " after the scale-in" + because));
            }
        }
    }
    return changes;
}

QList<PendingChange> pendingForVolumes(const Snapshot& snapshot, const TidbCluster& cluster,
                                       const TidbComponent& component)
{
    return component.suspended ? QList<PendingChange>() : VolumeComparison(snapshot, cluster, component).changes();
}

} // namespace tidewatch::tidb_v1

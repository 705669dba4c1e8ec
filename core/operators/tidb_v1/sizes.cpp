#include "core/base/lists.h"
#include "core/domain/sizing.h"
#include "core/mirror/records/pod.h"
#include "core/mirror/records/workload.h"
#include "core/operators/common/operator_deployment.h"
#include "core/operators/tidb_v1/facts.h"
#include "core/operators/tidb_v1/operator.h"

namespace tidewatch::tidb_v1 {
namespace {

QString dangerOfResizing(const Snapshot& snapshot, const TidbCluster& cluster, const TidbComponent& component)
{
    if (component.replacingVolumes)
        return u"the operator is replacing the volumes of %1"_s.arg(component.title());
    if (replacesVolumesOnChange(snapshot, cluster))
        return u"volume replacement is switched on, so the operator would replace each member and its data"_s;
    if (cluster.paused) {
        return u"TidbCluster %1 is paused: the operator would delete StatefulSet %2 and not create it again"_s.arg(
            cluster.name, cluster.statefulSetName(component));
    }
    return {};
}

void findModifierHoldup(const Snapshot& snapshot, const Seat& seat, SizeControl& control)
{
    const TidbCluster& cluster = *seat.cluster;
    const TidbComponent& component = *seat.component;
    const QString pod = cluster.podName(component, seat.ordinal);
    if (installationOf(snapshot, cluster).running == false) {
        control.holdup = u"TiDB Operator has no ready replica"_s;
        control.remedy = u"Get the operator running again."_s;
    } else if (const auto block = blockedSync(snapshot, cluster)) {
        control.holdup
            = u"the operator's update of Service %1 is refused, which ends each sync before it reaches the volumes"_s
                  .arg(block->service.name);
        control.remedy = u"Fix the service-blocked finding of Service %1 first."_s.arg(block->service.name);
        control.blocker = block->service;
    } else if (const Claim* lost = claimThatStopsSync(snapshot, cluster)) {
        control.holdup
            = u"PVC %1 has lost its volume, which ends each of the operator's syncs at its start"_s.arg(lost->name);
        control.remedy
            = u"Bring back PV %1, or remove PVC %2 if its member has left."_s.arg(lost->volumeName, lost->name);
    } else if (component.replacingVolumes) {
        control.holdup = u"the operator is replacing the volumes of %1 instead"_s.arg(component.title());
        control.remedy = u"Let the replacement finish; the new PVCs get the new size."_s;
    } else if (component.phase != TidbComponent::Phase::Normal) {
        control.holdup
            = u"%1 is not in phase Normal, and the operator resizes nothing until it is"_s.arg(component.title());
        control.remedy = u"Let the scaling or upgrade finish, or end the suspension."_s;
    } else if (const TidbComponent* busy = firstWhere(cluster.components, isChanging)) {
        control.holdup
            = u"%1 is being scaled or upgraded, and each of the operator's syncs ends there"_s.arg(busy->title());
        control.remedy = u"Let that change finish."_s;
    } else if (snapshot.isKnown(Kind::Pod, cluster.ns) && !snapshot.find<Pod>(cluster.ns, pod)) {
        control.holdupPasses = true;
        control.holdup = u"pod %1 does not exist, and the operator resizes only the PVCs of existing pods"_s.arg(pod);
        control.remedy
            = u"Find out why StatefulSet %1 does not create the pod."_s.arg(cluster.statefulSetName(component));
    }
}

} // namespace

bool replacesVolumesOnChange(const Snapshot& snapshot, const TidbCluster& cluster)
{
    const auto hasFeature
        = [](const OperatorDeployment* deployment) { return enablesVolumeReplacing(deployment->arguments); };
    return cluster.enablePvcReplace || std::ranges::any_of(snapshot.all<OperatorDeployment>(), hasFeature);
}

std::optional<Sizing> TidbV1Operator::sizing(const Snapshot& snapshot, const Claim& claim) const
{
    const auto seat = seatOf(snapshot, claim);
    if (!seat || !seat->storage)
        return std::nullopt;
    return Sizing{.owner = seat->cluster->ref(),
                  .cluster = seat->cluster->name,
                  .component = seat->component->title(),
                  .claimTemplate = seat->storage->claimTemplate,
                  .size = seat->storage->size,
                  .sizeOwner = seat->storage->sizeOwner,
                  .rollout = Sizing::Rollout::OneAtATime,
                  .inService = wantedOrdinals(snapshot, *seat->cluster, *seat->component).contains(seat->ordinal)};
}

std::optional<SizeControl> TidbV1Operator::sizeControl(const Snapshot& snapshot, const Claim& claim) const
{
    if (!hasBaseLabels(claim))
        return std::nullopt;
    const auto seat = seatOf(snapshot, claim);
    if (!seat || !seat->storage)
        return SizeControl{.danger = u"it has TiDB Operator's labels, but no single TidbCluster declares it"_s};

    const TidbComponent::Storage& storage = *seat->storage;
    SizeControl control{.pointer = storage.sizePointer,
                        .premises = {{storage.sizePointer, storage.sizeAsWritten}},
                        .danger = dangerOfResizing(snapshot, *seat->cluster, *seat->component)};
    if (storage.sizePointer.endsWith("/storageSize")) {
        control.premises.append(
            {storage.sizePointer.section(u'/', 0, -2) + "/name", storage.claimTemplate.section(u'-', 1)});
    }
    if (!installationOf(snapshot, *seat->cluster).running.has_value()) {
        control.unchecked
            = u"TiDB Operator's Deployment cannot be seen, so its features could not be checked. If it runs with VolumeReplacing=true, it will replace every %1 member and its data instead of growing the volumes."_s
                  .arg(seat->component->title());
    }
    if (storage.limit)
        control.ceiling = {*storage.limit, u"spec.%1.limits.storage"_s.arg(seat->component->name())};
    findModifierHoldup(snapshot, *seat, control);
    return control;
}

} // namespace tidewatch::tidb_v1

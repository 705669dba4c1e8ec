#include "tests/sandbox/stand_ins/tidb_sync.h"

namespace tidewatch::sandbox {
namespace {

/// Whether the operator may go on to the next member.
bool modifyClaim(Pass& pass, const Manifest& claim, const QJsonValue& wanted)
{
    const QString request = "spec.resources.requests.storage";
    const double capacity = bytesIn(claim.at("status.capacity.storage"));
    const Manifest storageClass = pass.cache.find("StorageClass", {}, claim.text("spec.storageClassName"));
    if (claim.text("status.phase") != "Bound")
        throw Failure("The volumes cannot be modified: claim " + claim.name() + " has no volume");
    if (bytesIn(wanted) <= capacity || !storageClass.flag("allowVolumeExpansion"))
        return true;
    if (bytesIn(claim.at(request)) != bytesIn(wanted))
        pass.api.patch(claim, Manifest().set(request, wanted)).orThrow();
    return false;
}

void modifyComponent(TidbSync& sync, const QString& component)
{
    const Manifest desired = fixtures::tidbStatefulSet(sync.cluster, component);
    for (const Manifest& pod : sync.all("Pod", component)) {
        bool settled = true;
        for (const Manifest& claimTemplate : desired.items("spec.volumeClaimTemplates")) {
            const Manifest claim
                = sync.pass.cache.find("PersistentVolumeClaim", pod.ns(), claimTemplate.name() + '-' + pod.name());
            settled &= modifyClaim(sync.pass, claim, claimTemplate.at("spec.resources.requests.storage"));
        }
        if (!settled || (component == "tikv" && storeOf(sync, component, pod.name()).text("state") != "Up"))
            return;
    }
}

} // namespace

// Unlike the real operator, it leaves the StatefulSet's template alone: orphaning pods takes a garbage collector.
void modifyVolumes(TidbSync& sync)
{
    for (const QString& component : fixtures::tidbComponents(sync.cluster)) {
        if (sync.cluster.text("status." + component + ".phase") == "Normal")
            sync.pass.attempt([&] { modifyComponent(sync, component); });
    }
}

void syncVolumeStatus(TidbSync& sync, const QString& component)
{
    const Manifest desired = fixtures::tidbStatefulSet(sync.cluster, component);
    for (const Manifest& claimTemplate : desired.items("spec.volumeClaimTemplates")) {
        const QJsonValue wanted = claimTemplate.at("spec.resources.requests.storage");
        QJsonValue current = wanted;
        int bound = 0;
        int modified = 0;
        for (const Manifest& pod : sync.all("Pod", component)) {
            const Manifest claim
                = sync.pass.cache.find("PersistentVolumeClaim", pod.ns(), claimTemplate.name() + '-' + pod.name());
            if (claim.text("status.phase") != "Bound")
                continue;
            ++bound;
            if (bytesIn(claim.at("status.capacity.storage")) == bytesIn(wanted))
                ++modified;
            else
                current = claim.at("status.capacity.storage");
        }
        Manifest status = fixtures::tidbVolumeStatus(claimTemplate, bound, modified);
        sync.cluster.merge("status." + component + ".volumes",
                           {{claimTemplate.name(), status.set("currentCapacity", current).json()}});
    }
}

} // namespace tidewatch::sandbox

#include "tests/sandbox/stand_ins/tidb_sync.h"

namespace tidewatch::sandbox {
namespace {

constexpr char reclaimPolicyPath[] = "spec.persistentVolumeReclaimPolicy";

bool isMarked(const Manifest& claim)
{
    return !claim.annotationValue(fixtures::tidbRetiredMark).isEmpty();
}

void setReclaimPolicy(TidbSync& sync, const Manifest& claim, const QString& policy)
{
    const Manifest volume = sync.pass.cache.find("PersistentVolume", {}, claim.text("spec.volumeName"));
    if (volume.isEmpty())
        throw Failure("The volume of claim " + claim.name() + " does not exist");
    if (volume.text(reclaimPolicyPath) != policy)
        sync.pass.api.patch(volume, Manifest().set(reclaimPolicyPath, policy)).orThrow();
}

void addMetadata(TidbSync& sync, const Manifest& object, const QJsonObject& labels, const QJsonObject& annotations = {})
{
    const auto added = [&](Manifest base) {
        return base.merge("metadata.labels", labels).merge("metadata.annotations", annotations);
    };
    if (!object.isEmpty() && added(object) != object)
        sync.pass.api.patch(object, added({})).orThrow();
}

QJsonObject identityOf(const TidbSync& sync, const QString& component, const Manifest& pod)
{
    // An undefined value inserts nothing.
    QJsonObject labels;
    labels.insert("tidb.pingcap.com/cluster-id", sync.cluster.at("status.clusterID"));
    labels.insert(fixtures::tidbStoreId, storeOf(sync, component, pod.name()).at("id"));
    labels.insert("tidb.pingcap.com/member-id", sync.cluster.at("status.pd.members[" + pod.name() + "].id"));
    return labels;
}

void labelMember(TidbSync& sync, const QString& component, const Manifest& pod)
{
    const QJsonObject identity = identityOf(sync, component, pod);
    const QJsonObject podName{{fixtures::tidbPodName, pod.name()}};
    addMetadata(sync, pod, identity);
    for (const QString& name : claimNamesOf(pod)) {
        const Manifest claim = sync.pass.cache.find("PersistentVolumeClaim", pod.ns(), name);
        addMetadata(sync, claim, Manifest(identity).merge({}, podName).json(), podName);
        Manifest volumeLabels(identity);
        volumeLabels.merge({}, fixtures::tidbLabels(sync.cluster, component))
            .merge({}, {{"app.kubernetes.io/namespace", pod.ns()}});
        addMetadata(sync, sync.pass.cache.find("PersistentVolume", {}, claim.text("spec.volumeName")),
                    volumeLabels.json(), podName);
    }
}

} // namespace

void resetReclaimPolicies(TidbSync& sync)
{
    for (const char* component : {"pd", "tikv", "tiflash", "tidb", "pump"}) {
        for (const Manifest& claim : sync.all("PersistentVolumeClaim", component)) {
            if (claim.has("spec.volumeName") && !(isMarked(claim) && sync.cluster.flag("spec.enablePVReclaim")))
                setReclaimPolicy(sync, claim, sync.cluster.at("spec.pvReclaimPolicy").toString("Retain"));
        }
    }
}

void labelMembers(TidbSync& sync)
{
    for (const QString& component : fixtures::tidbComponents(sync.cluster)) {
        for (const Manifest& pod : sync.all("Pod", component))
            labelMember(sync, component, pod);
    }
}

void cleanMarkedClaims(TidbSync& sync)
{
    if (!sync.cluster.flag("spec.enablePVReclaim"))
        return;
    for (const char* component : {"pd", "tikv", "tiflash"}) {
        for (const Manifest& claim : sync.all("PersistentVolumeClaim", component)) {
            const QString podName = claim.annotationValue(fixtures::tidbPodName);
            if (!isMarked(claim) || isTerminating(claim) || claim.text("status.phase") != "Bound" || podName.isEmpty()
                || !sync.pass.api.get("Pod", claim.ns(), podName).isEmpty())
                continue;
            setReclaimPolicy(sync, claim, "Delete");
            sync.pass.api.remove(claim, onlyThis(claim)).orThrow();
        }
    }
}

} // namespace tidewatch::sandbox

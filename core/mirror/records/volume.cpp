#include "core/mirror/records/volume.h"

#include "core/base/names.h"
#include "core/mirror/snapshot.h"

#include <algorithm>

namespace tidewatch {
namespace {

constexpr Named<ReclaimPolicy> reclaimPolicyNames[] = {{ReclaimPolicy::Retain, "Retain"},
                                                       {ReclaimPolicy::Delete, "Delete"},
                                                       {ReclaimPolicy::Recycle, "Recycle"},
                                                       {ReclaimPolicy::Unknown, "unknown"}};

void decodeVolumeSource(const JsonView& spec, Volume& volume)
{
    if (const JsonView csi = spec["csi"]) {
        volume.source = Volume::Source::Csi;
        volume.csiDriver = csi["driver"].text();
        volume.location = csi["volumeHandle"].text();
    } else if (const JsonView local = spec["local"]) {
        volume.source = Volume::Source::Local;
        volume.location = local["path"].text();
    } else if (const JsonView hostPath = spec["hostPath"]) {
        volume.source = Volume::Source::HostPath;
        volume.location = hostPath["path"].text();
    } else if (const JsonView nfs = spec["nfs"]) {
        volume.source = Volume::Source::Nfs;
        volume.location = nfs["server"].text() + u':' + nfs["path"].text();
    }
}

bool excludeEachOther(const QList<LabelRequirement>& one, const QList<LabelRequirement>& other)
{
    for (const LabelRequirement& a : one) {
        for (const LabelRequirement& b : other) {
            if (a.key == b.key && a.test == LabelRequirement::Test::In && b.test == LabelRequirement::Test::In
                && std::ranges::none_of(a.values, [&](const QString& value) { return b.values.contains(value); }))
                return true;
        }
    }
    return false;
}

bool mayShareNode(const Volume& one, const Volume& other)
{
    for (const QList<LabelRequirement>& a : one.nodeAffinity) {
        for (const QList<LabelRequirement>& b : other.nodeAffinity) {
            if (!excludeEachOther(a, b))
                return true;
        }
    }
    return one.nodeAffinity.isEmpty() || other.nodeAffinity.isEmpty();
}

/// The chart of this provisioner mounts the export by a volume of its own, to make and remove the folders in it.
bool onlyHandsOutFolders(const Volume& volume)
{
    return volume.labels.contains(u"nfs-subdir-external-provisioner"_s);
}

} // namespace

QString toString(ReclaimPolicy policy)
{
    return nameIn(reclaimPolicyNames, policy);
}

ReclaimPolicy decodeReclaimPolicy(const JsonView& policy)
{
    return valueIn(reclaimPolicyNames, policy.text()).value_or(ReclaimPolicy::Unknown);
}

QString Volume::pinnedNode() const
{
    if (nodeAffinity.size() != 1)
        return {};
    for (const LabelRequirement& requirement : nodeAffinity.first()) {
        if (requirement.key == "kubernetes.io/hostname"_L1 && requirement.test == LabelRequirement::Test::In
            && requirement.values.size() == 1)
            return requirement.values.first();
    }
    return {};
}

QList<IndexKey> Volume::indexKeys() const
{
    QList<IndexKey> keys;
    if (claim)
        keys.append({Index::ClaimNamespace, claim->ns});
    for (const Disk& disk : disks) {
        keys.append({Index::Disk, disk.address});
        for (const QString& parent : disk.parents())
            keys.append({Index::DiskParent, parent});
    }
    return keys;
}

KindInfo Volume::describe()
{
    const QString recorded = "status"
        + under("spec",
                "capacity storageClassName volumeAttributesClassName accessModes volumeMode "
                "persistentVolumeReclaimPolicy claimRef "
                "nodeAffinity csi.driver csi.volumeHandle local.path hostPath.path nfs.server nfs.path "
                "awsElasticBlockStore.volumeID gcePersistentDisk.pdName azureDisk.diskURI azureFile.shareName "
                "cinder.volumeID vsphereVolume.volumePath portworxVolume.volumeID rbd.image rbd.pool "
                "glusterfs.path iscsi.iqn cephfs.monitors cephfs.path fc.targetWWNs fc.wwids")
        + under("spec.csi.volumeAttributes",
                "server share subdir subDir shareName storageAccount imageName pool ip volume source rootPath "
                "subvolumePath clusterID");
    return {.recorded = recorded, .isNumerous = true};
}

std::shared_ptr<Object> Volume::decode(const JsonView& json)
{
    static constexpr Named<Phase> phases[] = {{Phase::Available, "Available"},
                                              {Phase::Bound, "Bound"},
                                              {Phase::Released, "Released"},
                                              {Phase::Failed, "Failed"}};
    const JsonView spec = json["spec"];
    const JsonView status = json["status"];
    const JsonView annotatedClass = json["metadata"]["annotations"]["volume.beta.kubernetes.io/storage-class"];

    auto volume = std::make_shared<Volume>();
    volume->phase = valueIn(phases, status["phase"].text()).value_or(Phase::Pending);
    volume->phaseSince = status["lastPhaseTransitionTime"].time();
    volume->message = status["message"].text();
    volume->capacity = spec["capacity"]["storage"].quantity().value_or(Quantity());
    volume->storageClass = (annotatedClass ? annotatedClass : spec["storageClassName"]).text();
    volume->attributesClass = spec["volumeAttributesClassName"].text();
    volume->accessModes = spec["accessModes"].texts();
    volume->volumeMode = decodeVolumeMode(spec["volumeMode"]);
    volume->policy = decodeReclaimPolicy(spec["persistentVolumeReclaimPolicy"]);
    if (const JsonView claim = spec["claimRef"])
        volume->claim = ObjectRef{u"PersistentVolumeClaim"_s, claim["namespace"].text(), claim["name"].text(),
                                  claim["uid"].text()};
    volume->nodeAffinity = spec["nodeAffinity"]["required"]["nodeSelectorTerms"].map(
        [](const JsonView& term) { return decodeRequirements(term["matchExpressions"]); });
    decodeVolumeSource(spec, *volume);
    volume->disks = decodeDisks(spec);
    return volume;
}

QList<const Volume*> volumesSharingDisk(const Snapshot& snapshot, const Volume& volume)
{
    QList<const Volume*> twins;
    for (const Disk& disk : volume.disks) {
        QList<const Volume*> found = snapshot.lookUp<Volume>({}, Index::DiskParent, disk.address);
        found += snapshot.lookUp<Volume>({}, Index::Disk, disk.address);
        for (const QString& address : disk.parents()) {
            QList<const Volume*> around = snapshot.lookUp<Volume>({}, Index::Disk, address);
            around.removeIf([](const Volume* other) { return onlyHandsOutFolders(*other); });
            found += around;
        }
        for (const Volume* other : std::as_const(found)) {
            if (other->name != volume.name && (!disk.onNode || mayShareNode(volume, *other)))
                twins.append(other);
        }
    }
    std::ranges::sort(twins, {}, &Volume::name);
    twins.erase(std::unique(twins.begin(), twins.end()), twins.end());
    return twins;
}

} // namespace tidewatch

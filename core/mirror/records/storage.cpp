#include "core/mirror/records/storage.h"

namespace tidewatch {

KindInfo StorageClass::describe()
{
    return {.recorded = "provisioner volumeBindingMode", .concernsAll = true};
}

std::shared_ptr<Object> StorageClass::decode(const JsonView& json)
{
    auto storageClass = std::make_shared<StorageClass>();
    storageClass->provisioner = json["provisioner"].text();
    storageClass->allowsExpansion = json["allowVolumeExpansion"].boolean();
    storageClass->waitsForConsumer = json["volumeBindingMode"].utf8() == "WaitForFirstConsumer";
    storageClass->isDefault
        = json["metadata"]["annotations"]["storageclass.kubernetes.io/is-default-class"].utf8() == "true";
    return storageClass;
}

QList<IndexKey> VolumeAttachment::indexKeys() const
{
    return {{Index::VolumeName, volumeName}};
}

KindInfo VolumeAttachment::describe()
{
    return {.recorded = "spec.nodeName spec.source.persistentVolumeName", .isNumerous = true};
}

std::shared_ptr<Object> VolumeAttachment::decode(const JsonView& json)
{
    auto attachment = std::make_shared<VolumeAttachment>();
    attachment->volumeName = json["spec"]["source"]["persistentVolumeName"].text();
    attachment->node = json["spec"]["nodeName"].text();
    attachment->attached = json["status"]["attached"].boolean();
    return attachment;
}

KindInfo VolumeSnapshot::describe()
{
    return {.recorded = "spec.source.persistentVolumeClaimName status.error.message"};
}

std::shared_ptr<Object> VolumeSnapshot::decode(const JsonView& json)
{
    auto snapshot = std::make_shared<VolumeSnapshot>();
    snapshot->claimName = json["spec"]["source"]["persistentVolumeClaimName"].text();
    snapshot->readyToUse = json["status"]["readyToUse"].boolean();
    snapshot->error = json["status"]["error"]["message"].text();
    return snapshot;
}

KindInfo VolumeSnapshotClass::describe()
{
    return {.recorded = "driver", .concernsAll = true};
}

std::shared_ptr<Object> VolumeSnapshotClass::decode(const JsonView& json)
{
    auto snapshotClass = std::make_shared<VolumeSnapshotClass>();
    snapshotClass->driver = json["driver"].text();
    snapshotClass->isDefault
        = json["metadata"]["annotations"]["snapshot.storage.kubernetes.io/is-default-class"].utf8() == "true";
    return snapshotClass;
}

} // namespace tidewatch

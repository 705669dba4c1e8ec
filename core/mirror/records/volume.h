#pragma once

#include "core/mirror/records/claim.h"
#include "core/mirror/records/disk.h"

namespace tidewatch {

class Snapshot;

enum class ReclaimPolicy { Retain, Delete, Recycle, Unknown };
QString toString(ReclaimPolicy policy);
ReclaimPolicy decodeReclaimPolicy(const JsonView& policy);

struct Volume : Object {
    static constexpr Kind kind = Kind::of<Volume>();
    enum class Phase { Pending, Available, Bound, Released, Failed };
    enum class Source { Csi, Local, HostPath, Nfs, Other };

    Phase phase = Phase::Pending;
    std::optional<Time> phaseSince;
    QString message;
    Quantity capacity;
    QString storageClass;
    QString attributesClass;
    QStringList accessModes;
    VolumeMode volumeMode = VolumeMode::Filesystem;
    ReclaimPolicy policy = ReclaimPolicy::Unknown;
    std::optional<ObjectRef> claim; ///< `claimRef`; only its UID says which claim of that name is meant
    Source source = Source::Other;
    QString csiDriver;
    QString location; ///< the CSI handle, or the path
    QList<Disk> disks;
    QList<QList<LabelRequirement>> nodeAffinity; ///< a node must meet every requirement of one term

    /// The provisioner that made it, if one did.
    QString provisioner() const { return annotations.value(u"pv.kubernetes.io/provisioned-by"_s); }
    /// The one node that it is tied to, if it is.
    QString pinnedNode() const;

    QList<IndexKey> indexKeys() const override;
    QString homeNamespace() const override { return claim ? claim->ns : QString(); }
    static KindInfo describe();
    static std::shared_ptr<Object> decode(const JsonView& json);
};

/// The other volumes whose storage is this one's, contains it, or lies within it. Sorted by name.
QList<const Volume*> volumesSharingDisk(const Snapshot& snapshot, const Volume& volume);

} // namespace tidewatch

#include "tests/claims/estates.h"

namespace tidewatch::testing {

Estate scaledInEstate(const QList<int>& retired)
{
    return fixtures::infrastructure() + fixtures::tidbOperator() + fixtures::tidbCluster({.retiredTikv = retired});
}

EstateEdit setOn(const QString& kind, const QString& name, const QString& path, const QJsonValue& value)
{
    return [=](Estate& estate) { estate.edit(kind, name).set(path, value); };
}

EstateEdit adding(const Estate& more)
{
    return [more](Estate& estate) { estate += more; };
}

EstateEdit removing(const QString& kind, const QString& name)
{
    return [=](Estate& estate) { estate.remove(kind, name); };
}

EstateEdit allOf(const QList<EstateEdit>& edits)
{
    return [edits](Estate& estate) {
        for (const EstateEdit& edit : edits)
            edit(estate);
    };
}

EstateEdit deletingClaim(const QString& name)
{
    return [name](Estate& estate) {
        const QString volume = estate.get(claimKind, name).text("spec.volumeName");
        estate.remove(claimKind, name).edit(volumeKind, volume).set("status.phase", "Released");
    };
}

Estate edited(Estate estate, const EstateEdit& edit)
{
    if (edit)
        edit(estate);
    return estate;
}

Manifest attachmentOf(const QString& volumeName)
{
    return Manifest("storage.k8s.io/v1", "VolumeAttachment", {}, "csi-" + volumeName)
        .set("spec", QJsonObject{{"attacher", fixtures::csiDriver}, {"nodeName", "node-0"}})
        .set("spec.source.persistentVolumeName", volumeName)
        .set("status.attached", true);
}

Manifest snapshotOfClaim(const QString& ns, const QString& name, const QString& claimName, bool ready)
{
    return Manifest("snapshot.storage.k8s.io/v1", "VolumeSnapshot", ns, name)
        .set("spec.source.persistentVolumeClaimName", claimName)
        .set("status.readyToUse", ready);
}

Manifest snapshotClass(const QString& name, const QString& driver)
{
    return Manifest("snapshot.storage.k8s.io/v1", "VolumeSnapshotClass", {}, name)
        .set("driver", driver)
        .set("deletionPolicy", "Retain");
}

Time claimsNow()
{
    return Time(Duration(fixtures::now().toMSecsSinceEpoch()));
}

std::optional<Finding> findingAbout(Rule rule, const QString& name, const Snapshot& snapshot,
                                    const RuleSettings& settings)
{
    for (const Finding& finding : findingsOf(rule, snapshot, claimsNow(), settings)) {
        if (finding.object.name == name)
            return finding;
    }
    return std::nullopt;
}

QString verdictOf(const std::optional<Finding>& finding)
{
    return finding ? toString(finding->verdict) : u"unlisted"_s;
}

} // namespace tidewatch::testing

#include "core/operators/cloudnative_pg/facts.h"

#include "core/base/lists.h"
#include "core/domain/image.h"
#include "core/domain/ordinal.h"
#include "core/operators/common/operator_deployment.h"

#include <QRegularExpression>

#include <algorithm>
#include <map>

namespace tidewatch::cloudnative_pg {
namespace {

QList<const Installation*> installations(const Snapshot& snapshot)
{
    return allWhere(snapshot.all<Installation>(), [](const Installation* one) { return !one->image.isEmpty(); });
}

} // namespace

bool isControlledByACluster(const Object& object)
{
    const OwnerRef* owner = object.controller();
    return owner && owner->group == apiGroup && owner->kind == "Cluster"_L1;
}

const Cluster* clusterOf(const Snapshot& snapshot, const Object& object)
{
    const auto* cluster
        = isControlledByACluster(object) ? snapshot.find<Cluster>(object.ns, object.controller()->name) : nullptr;
    return cluster && cluster->uid == object.controller()->uid ? cluster : nullptr;
}

std::optional<QString> gapInClusters(const Snapshot& snapshot, const QString& ns)
{
    const QList<Gap> gaps = snapshot.gaps({Cluster::kind}, ns);
    return gaps.isEmpty() ? std::nullopt : std::optional(gaps.first().describe());
}

QString instanceOfClaim(const QString& cluster, const QString& claim)
{
    static const QRegularExpression rest(uR"(\A(-[1-9]\d{0,8})(?:-wal|-tbs-.+)?\z)"_s);
    const QRegularExpressionMatch match
        = rest.match(claim.startsWith(cluster) ? claim.sliced(cluster.size()) : QString());
    return match.hasMatch() ? cluster + match.captured(1) : QString();
}

const Cluster::Storage* storageOf(const Cluster& cluster, const QString& claim)
{
    const QString instance = instanceOfClaim(cluster.name, claim);
    return instance.isEmpty() ? nullptr
                              : firstWith(cluster.storages, &Cluster::Storage::suffix, claim.sliced(instance.size()));
}

QList<Instance> instancesOf(const Snapshot& snapshot, const Cluster& cluster)
{
    std::map<int, Instance> bySerial;
    for (const QString& name : cluster.instanceNames + QStringList{cluster.currentPrimary}) {
        if (const std::optional<int> serial = ordinalAfter(cluster.name, name))
            bySerial[*serial];
    }
    for (const Pod* pod : snapshot.lookUp<Pod>(cluster.ns, Index::OwnerUid, cluster.uid)) {
        if (const std::optional<int> serial = ordinalAfter(cluster.name, pod->name))
            bySerial[*serial].pod = pod;
    }
    for (const Claim* claim : snapshot.lookUp<Claim>(cluster.ns, Index::OwnerUid, cluster.uid)) {
        const std::optional<int> serial = ordinalAfter(cluster.name, instanceOfClaim(cluster.name, claim->name));
        if (serial && (!claim->deleting || bySerial.contains(*serial)))
            bySerial[*serial].claims.append(claim);
    }
    QList<Instance> instances;
    for (auto& [serial, instance] : bySerial) {
        instance.name = cluster.name + u'-' + QString::number(serial);
        instances.append(instance);
    }
    return instances;
}

bool isSettled(const Snapshot& snapshot, const Cluster& cluster)
{
    const QList<Instance> instances = instancesOf(snapshot, cluster);
    return cluster.phase == Cluster::Phase::Healthy && !cluster.deleting && !cluster.wantsHibernation
        && !statusDoubt(snapshot, cluster) && snapshot.isKnown(Kind::Pod, cluster.ns)
        && instances.size() == cluster.instances
        && std::ranges::all_of(instances, [](const Instance& one) { return one.pod && one.pod->isServing(); });
}

bool isResizing(const Claim& claim)
{
    const Condition* resizing = findCondition(claim.conditions, u"Resizing"_s);
    return resizing && resizing->isTrue;
}

QList<QVersionNumber> releasesAt(const Snapshot& snapshot, const Object& object)
{
    QList<QVersionNumber> releases;
    const auto add = [&releases](const std::optional<QVersionNumber>& release) {
        if (release && !releases.contains(*release))
            releases.append(*release);
    };
    for (const Installation* installation : installations(snapshot))
        add(imageRelease(installation->image));
    if (!releases.isEmpty())
        return releases;
    // A claim keeps the release that made it for good, while a new release replaces the pods.
    const QString clusterUid = isControlledByACluster(object) ? object.controller()->uid : object.uid;
    for (const Pod* pod : snapshot.lookUp<Pod>(object.ns, Index::OwnerUid, clusterUid))
        add(parseRelease(pod->annotations.value(u"cnpg.io/operatorVersion"_s)));
    return releases;
}

bool isOperatorDown(const Snapshot& snapshot)
{
    return hasNoReadyReplica(snapshot, installations(snapshot));
}

std::optional<QString> statusDoubt(const Snapshot& snapshot, const Cluster& cluster)
{
    if (std::optional<QString> gap = gapInClusters(snapshot, cluster.ns))
        return gap;
    if (cluster.isPaused)
        return u"the annotation cnpg.io/reconciliationLoop keeps the operator away from Cluster %1"_s.arg(cluster.name);
    if (isOperatorDown(snapshot))
        return u"CloudNativePG has no ready replica"_s;
    return std::nullopt;
}

std::optional<bool> hasResizeDeadlock(const Snapshot& snapshot, const Object& object)
{
    const QList<QVersionNumber> releases = releasesAt(snapshot, object);
    if (releases.isEmpty())
        return std::nullopt;
    return std::ranges::any_of(releases, [](const QVersionNumber& release) {
        return release < QVersionNumber(1, 27, 4)
            || (release.minorVersion() == 28 && release < QVersionNumber(1, 28, 2));
    });
}

} // namespace tidewatch::cloudnative_pg

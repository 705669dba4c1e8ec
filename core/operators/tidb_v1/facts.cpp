#include "core/operators/tidb_v1/facts.h"

#include "core/base/json.h"
#include "core/base/lists.h"
#include "core/domain/image.h"
#include "core/domain/kubectl.h"
#include "core/domain/ordinal.h"
#include "core/mirror/named_within.h"
#include "core/mirror/records/workload.h"
#include "core/operators/common/operator_deployment.h"

#include <algorithm>

namespace tidewatch::tidb_v1 {
namespace {

bool usesAdvancedStatefulSet(const Snapshot& snapshot, const TidbCluster& cluster, const TidbComponent& component)
{
    const auto existsIn = [&](const QString& group) {
        return snapshot.find(ObjectRef{.kind = u"StatefulSet"_s,
                                       .ns = cluster.ns,
                                       .name = cluster.statefulSetName(component),
                                       .group = group})
            != nullptr;
    };
    const QString advanced = u"apps.pingcap.com"_s;
    // A suspended component has neither, and comes back as the kind that the operator was installed with.
    return existsIn(advanced) || (!existsIn(u"apps"_s) && snapshot.served(advanced, u"StatefulSet"_s));
}

std::optional<Seat> seatIn(const TidbCluster& cluster, const TidbComponent& component, const Object& podOrClaim)
{
    const QString set = cluster.statefulSetName(component);
    if (podOrClaim.resource->kind == Kind::Pod) {
        if (const std::optional<int> ordinal = ordinalAfter(set, podOrClaim.name))
            return Seat{&cluster, &component, *ordinal};
        return std::nullopt;
    }
    for (const TidbComponent::Storage& storage : component.storage) {
        if (const std::optional<int> ordinal = ordinalAfter(storage.claimTemplate + u'-' + set, podOrClaim.name))
            return Seat{&cluster, &component, *ordinal, &storage};
    }
    return std::nullopt;
}

/// The value of `-name=value` or `--name=value`.
QString flagValue(const OperatorDeployment& deployment, const QString& name)
{
    QString value;
    for (const QStringView argument : deployment.arguments) {
        const QStringView flag = argument.left(argument.indexOf(u'='));
        if (flag.startsWith(u'-') && flag.sliced(flag.startsWith(u"--") ? 2 : 1) == name)
            value = argument.mid(flag.size() + 1).toString();
    }
    return value;
}

/// Only a term of the form `key=value` or `key!=value` can rule a cluster out.
bool maySelect(const QString& selector, const StringMap& labels)
{
    return std::ranges::none_of(selector.split(u',', Qt::SkipEmptyParts), [&](const QString& term) {
        if (!term.contains(u'='))
            return false;
        const QString key = term.section(u'=', 0, 0).remove(u'!').trimmed();
        const bool equal = labels.value(key) == term.section(u'=', -1).trimmed();
        return equal == term.contains("!="_L1);
    });
}

bool isControllerManager(const OperatorDeployment& deployment)
{
    return !deployment.image.isEmpty() && componentLabel(deployment) == "controller-manager"_L1;
}

bool mayManage(const OperatorDeployment& deployment, const TidbCluster& cluster)
{
    return isControllerManager(deployment)
        && (deployment.ns == cluster.ns || flagValue(deployment, u"cluster-scoped"_s) != "false"_L1)
        && maySelect(flagValue(deployment, u"selector"_s), cluster.labels);
}

std::optional<QVersionNumber> commonRelease(const QList<const OperatorDeployment*>& deployments)
{
    if (deployments.isEmpty())
        return std::nullopt;
    const std::optional<QVersionNumber> first = imageRelease(deployments.first()->image);
    const bool agree = std::ranges::all_of(
        deployments, [&](const OperatorDeployment* other) { return imageRelease(other->image) == first; });
    return agree ? first : std::nullopt;
}

/// The chart hands each cluster's discovery service the operator's own image.
std::optional<QVersionNumber> discoveryRelease(const Snapshot& snapshot, const TidbCluster& cluster)
{
    const auto* discovery = snapshot.find<Workload>(
        ObjectRef{.kind = u"Deployment"_s, .ns = cluster.ns, .name = cluster.name + "-discovery", .group = u"apps"_s});
    return discovery ? imageRelease(discovery->image) : std::nullopt;
}

} // namespace

bool hasBaseLabels(const Object& object)
{
    return object.labels.value(u"app.kubernetes.io/name"_s) == "tidb-cluster"_L1
        && object.labels.value(u"app.kubernetes.io/managed-by"_s) == "tidb-operator"_L1
        && !object.instanceLabel().isEmpty() && parseTidbComponent(componentLabel(object))
        && !object.labels.contains(u"pingcap.com/managed-by"_s);
}

QString componentLabel(const Object& object)
{
    return object.labels.value(u"app.kubernetes.io/component"_s);
}

const StatefulSet* statefulSetOf(const Snapshot& snapshot, const TidbCluster& cluster, const TidbComponent& component)
{
    return snapshot.find<StatefulSet>(cluster.ns, cluster.statefulSetName(component));
}

int wantedReplicas(const TidbComponent& component)
{
    using Type = TidbComponent::Type;
    qint64 wanted = component.replicas;
    if (component.type == Type::Pd)
        wanted += std::ranges::count(component.failures, true, &TidbComponent::Failure::memberDeleted);
    else if (component.hasStores() || component.type == Type::TiDb)
        wanted += component.failures.size();
    if (component.replacingVolumes && (component.type == Type::Pd || component.type == Type::TiKv))
        wanted += component.spareReplicas;
    return int(std::clamp<qint64>(wanted, 0, std::numeric_limits<int>::max()));
}

QList<int> wantedOrdinals(const Snapshot& snapshot, const TidbCluster& cluster, const TidbComponent& component)
{
    const bool skips = !component.deleteSlots.isEmpty() && usesAdvancedStatefulSet(snapshot, cluster, component);
    return lowestOrdinals(wantedReplicas(component), skips ? component.deleteSlots : QList<int>());
}

std::optional<Seat> seatOf(const Snapshot& snapshot, const Object& podOrClaim)
{
    const std::optional<TidbComponent::Type> type = parseTidbComponent(componentLabel(podOrClaim));
    if (!type || !hasBaseLabels(podOrClaim))
        return std::nullopt;
    const QString instance = podOrClaim.instanceLabel();
    QList<Seat> seats;
    for (const TidbCluster* cluster : namedWithin<TidbCluster>(snapshot, podOrClaim.ns, podOrClaim.name)) {
        const TidbComponent* component = cluster->component(*type);
        if (!component || cluster->instance() != instance)
            continue;
        if (const std::optional<Seat> seat = seatIn(*cluster, *component, podOrClaim))
            seats.append(*seat);
    }
    return seats.size() == 1 ? std::optional(seats.first()) : std::nullopt;
}

Installation installationOf(const Snapshot& snapshot, const TidbCluster& cluster)
{
    const auto candidates = allWhere(snapshot.all<OperatorDeployment>(),
                                     [&](const OperatorDeployment* one) { return mayManage(*one, cluster); });
    const auto running = allWhere(candidates, [](const OperatorDeployment* one) { return one->readyReplicas != 0; });

    Installation installation{.version = commonRelease(running.isEmpty() ? candidates : running)};
    if (!installation.version)
        installation.version = discoveryRelease(snapshot, cluster);
    if (!candidates.isEmpty() && snapshot.isKnown(OperatorDeployment::kind, {}))
        installation.running = !running.isEmpty();
    return installation;
}

QString operatorFlag(const Snapshot& snapshot, const TidbCluster& cluster, const QString& name)
{
    for (const OperatorDeployment* deployment : snapshot.all<OperatorDeployment>()) {
        if (deployment->readyReplicas > 0 && mayManage(*deployment, cluster))
            return flagValue(*deployment, name);
    }
    return {};
}

QString commandToSet(const TidbCluster& cluster, const TidbComponent& component, const QString& field,
                     const QJsonValue& value)
{
    const QJsonObject patch{{"spec", QJsonObject{{component.name(), QJsonObject{{field, value}}}}}};
    const QString body = QString::fromUtf8(toCompactJson(patch));
    return kubectl(cluster.ns, {"patch", "tc", cluster.name, "--type=merge", "-p", body});
}

QList<QVersionNumber> possibleReleases(const Snapshot& snapshot, const TidbCluster* cluster)
{
    QList<QVersionNumber> releases;
    for (const OperatorDeployment* deployment : snapshot.all<OperatorDeployment>()) {
        const std::optional<QVersionNumber> release = imageRelease(deployment->image);
        if (release && (cluster ? mayManage(*deployment, *cluster) : isControllerManager(*deployment)))
            releases.append(*release);
    }
    if (releases.isEmpty() && cluster) {
        if (const std::optional<QVersionNumber> release = discoveryRelease(snapshot, *cluster))
            releases.append(*release);
    }
    return releases;
}

} // namespace tidewatch::tidb_v1

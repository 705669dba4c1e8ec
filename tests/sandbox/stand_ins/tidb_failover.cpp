#include "tests/sandbox/stand_ins/tidb_sync.h"

#include <QUuid>

#include <algorithm>

namespace tidewatch::sandbox {
namespace {

constexpr qint64 failoverAfterSeconds = 300;
constexpr int defaultMaxFailoverCount = 3;

bool isDeclared(const Manifest& cluster, const QString& component, const Manifest& store)
{
    return store.text("podName").section('-', -1).toInt() < cluster.number("spec." + component + ".replicas");
}

bool allDeclaredStoresServe(const TidbSync& sync, const QString& component)
{
    for (int ordinal = 0; ordinal < sync.cluster.number("spec." + component + ".replicas"); ++ordinal) {
        const QString name = sync.setName(component) + '-' + QString::number(ordinal);
        if (!isReady(sync.pass.cache.find("Pod", sync.cluster.ns(), name))
            || storeOf(sync, component, name).text("state") != "Up")
            return false;
    }
    return true;
}

} // namespace

int wantedReplicas(const Manifest& cluster, const QString& component)
{
    return cluster.number("spec." + component + ".replicas")
        + int(cluster.map("status." + component + ".failureStores").size());
}

void recoverFromFailover(TidbSync& sync, const QString& component)
{
    const QString status = "status." + component;
    for (const Manifest& failure : sync.cluster.items(status + ".failureStores")) {
        if (!isDeclared(sync.cluster, component, failure))
            sync.cluster.remove(status + ".failureStores." + failure.text("storeID"));
    }
    const Manifest spec = sync.cluster.map("spec." + component);
    const bool isRequested = spec.flag("recoverFailover")
        || spec.text("failover.recoverByUID") == sync.cluster.text(status + ".failoverUID");
    if (sync.cluster.has(status + ".failureStores") && isRequested && allDeclaredStoresServe(sync, component))
        sync.cluster.remove(status + ".failureStores").remove(status + ".failoverUID");
}

void failOver(TidbSync& sync, const QString& component)
{
    const QString status = "status." + component;
    const int most = sync.cluster.at("spec." + component + ".maxFailoverCount").toInt(defaultMaxFailoverCount);
    for (const Manifest& store : sync.cluster.items(status + ".stores")) {
        const QList<Manifest> failures = sync.cluster.items(status + ".failureStores");
        const QString pod = store.text("podName");
        const QDateTime since = QDateTime::fromString(store.text("lastTransitionTime"), Qt::ISODate);
        const auto isOfThisPod = [&](const Manifest& failure) { return failure.text("podName") == pod; };
        if (store.text("state") != "Down" || since.secsTo(QDateTime::currentDateTimeUtc()) < failoverAfterSeconds
            || !isDeclared(sync.cluster, component, store) || failures.size() >= most
            || std::any_of(failures.begin(), failures.end(), isOfThisPod)
            || sync.cluster.number(status + ".statefulSet.replicas") != wantedReplicas(sync.cluster, component))
            continue;
        if (!sync.cluster.has(status + ".failoverUID"))
            sync.cluster.set(status + ".failoverUID", QUuid::createUuid().toString(QUuid::WithoutBraces));
        const QJsonObject failure{{"podName", pod}, {"storeID", store.at("id")}, {"createdAt", timestamp()}};
        sync.cluster.merge(status + ".failureStores", {{store.text("id"), failure}});
        recordEvent(sync.pass, sync.cluster, "Warning", "Unhealthy",
                    QString("%1 pod[%2] is unhealthy, msg:store[%3] is Down").arg(component, pod, store.text("id")));
    }
}

} // namespace tidewatch::sandbox

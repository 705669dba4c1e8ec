#include "tests/sandbox/stand_ins/tidb_sync.h"

#include <algorithm>

namespace tidewatch::sandbox {
namespace {

constexpr char evictLeaderKey[] = "tidb.pingcap.com/evict-leader";
constexpr char evictLeaderExpiryKey[] = "tidb.pingcap.com/tikv-evict-leader-expiration-time";
constexpr char transferLeaderKey[] = "tidb.pingcap.com/pd-transfer-leader";
constexpr char transferLeaderExpiryKey[] = "tidb.pingcap.com/pd-evict-leader-expiration-time";

/// Removes a request that has expired, or whose expiry cannot be read.
bool hasLiveRequest(Pass& pass, const Manifest& pod, const QString& key, const QString& expiryKey)
{
    if (pod.annotationValue(key) != "delete-pod" || isTerminating(pod))
        return false;
    const QString expiry = pod.annotationValue(expiryKey);
    const QDateTime until = QDateTime::fromString(expiry, Qt::ISODate);
    if (expiry.isEmpty() || (until.isValid() && until > QDateTime::currentDateTimeUtc()))
        return true;
    pass.api
        .patch(
            pod,
            Manifest().set("metadata.annotations", QJsonObject{{key, QJsonValue::Null}, {expiryKey, QJsonValue::Null}}))
        .orThrow();
    return false;
}

bool allStoresAreUp(const Manifest& cluster)
{
    const QList<Manifest> stores = cluster.items("status.tikv.stores") + cluster.items("status.tiflash.stores");
    return std::all_of(stores.begin(), stores.end(), [](const Manifest& store) { return store.text("state") == "Up"; });
}

// Moving the leaders takes from one resync to the next.
void evictLeadersOf(TidbSync& sync, const Manifest& pod)
{
    const QString record = "status.tikv.evictLeader[" + pod.name() + ']';
    const QString store = "status.tikv.stores." + storeOf(sync, "tikv", pod.name()).text("id");
    if (!hasLiveRequest(sync.pass, pod, evictLeaderKey, evictLeaderExpiryKey)) {
        if (sync.cluster.has(record) && isReady(pod))
            sync.cluster.remove(record).set(store + ".lastTransitionTime", timestamp());
    } else if (!sync.cluster.has(record)) {
        sync.cluster.set(record,
                         QJsonObject{{"podCreateTime", pod.at("metadata.creationTimestamp")},
                                     {"beginTime", timestamp()},
                                     {"value", "delete-pod"}});
    } else if (sync.pass.isResync && allStoresAreUp(sync.cluster)) {
        sync.pass.api.remove(pod, onlyThis(pod)).orThrow();
    }
}

void transferLeaderOf(TidbSync& sync, const Manifest& pod)
{
    QList<Manifest> healthy = sync.cluster.items("status.pd.members");
    const qsizetype total = healthy.size();
    healthy.removeIf([](const Manifest& member) { return !member.flag("health"); });
    if (!hasLiveRequest(sync.pass, pod, transferLeaderKey, transferLeaderExpiryKey) || healthy.size() <= total / 2 + 1)
        return;
    if (sync.cluster.text("status.pd.leader.name") == pod.name())
        sync.cluster.set("status.pd.leader", healthy.at(healthy.first().text("name") == pod.name() ? 1 : 0).json());
    sync.cluster.set("status.pd.members[" + pod.name() + "].health", false);
    sync.pass.api.remove(pod, onlyThis(pod)).orThrow();
}

} // namespace

// The real operator does this in a controller of its own, so it goes on when a pass has failed.
void restartAnnotatedPods(TidbSync& sync)
{
    for (const Manifest& pod : sync.all("Pod", "tikv"))
        evictLeadersOf(sync, pod);
    for (const Manifest& pod : sync.all("Pod", "pd"))
        transferLeaderOf(sync, pod);
}

} // namespace tidewatch::sandbox

#include "tests/sandbox/backends/answers.h"
#include "tests/sandbox/stand_ins/objects.h"

#include <algorithm>

namespace tidewatch::sandbox {
namespace {

constexpr int regionsOfAStore = 1200;

// A peer counts as down only after ten minutes. Until then it is pending.
PdStore storeInPod(Backends& backends, PdStore store, const Manifest& pod)
{
    store.regions = store.state == "Tombstone" ? 0 : regionsOfAStore;
    store.pendingPeers = store.state == "Down" || store.state == "Disconnected" ? store.regions : 0;
    store.downPeers = store.state == "Down" ? store.regions : 0;
    const QString claimName = claimNamesOf(pod).value(0);
    const Manifest claim
        = claimName.isEmpty() ? Manifest() : backends.api().get("PersistentVolumeClaim", pod.ns(), claimName);
    if (store.state == "Tombstone") {
        // It keeps the sizes of its last heartbeat.
        store.capacityBytes = 100 * gibibyte;
        store.usedBytes = gibibyte;
    } else if (hasFileSystem(claim)) {
        const Disk disk = backends.diskOf(claim);
        store.capacityBytes = disk.capacityAt(QDateTime::currentDateTimeUtc());
        store.usedBytes = disk.usedAt(QDateTime::currentDateTimeUtc());
    }
    return store;
}

PdState stateUnderOperatorV1(Backends& backends, const Manifest& cluster, const QHash<QString, Manifest>& pods)
{
    PdState pd{.clusterId = cluster.text("status.clusterID").toLongLong(),
               .leader = cluster.text("status.pd.leader.name")};
    for (const Manifest& member : cluster.items("status.pd.members")) {
        pd.members.append({member.text("id").toLongLong(), member.text("name"), QUrl(member.text("clientURL")).host(),
                           member.flag("health")});
    }
    for (const QString component : {"tikv", "tiflash"}) {
        const Manifest status = cluster.map("status." + component);
        for (const Manifest& entry : status.items("tombstoneStores") + status.items("stores")) {
            const Manifest pod = pods.value(entry.text("podName"));
            PdStore store{.id = entry.text("id").toLongLong(),
                          .host = entry.text("ip"),
                          .state = entry.text("state"),
                          .isTiflash = component == "tiflash",
                          .leaders = entry.number("leaderCount"),
                          .evicted = status.has("evictLeader[" + entry.text("podName") + ']')
                              || entry.has("leaderCountBeforeUpgrade")};
            store = storeInPod(backends, store, pod);
            if (const QJsonValue limit = cluster.at("spec." + component + ".limits.storage"); limit.isString())
                store.capacityBytes = std::min(store.capacityBytes, qint64(bytesIn(limit)));
            pd.stores.append(store);
        }
    }
    return pd;
}

PdState stateUnderOperatorV2(Backends& backends, const Manifest& server, const QHash<QString, Manifest>& pods)
{
    const QString group = "core.pingcap.com/v1alpha1/";
    const QString name = server.labelValue("pingcap.com/cluster");
    PdState pd{.clusterId = backends.api().get(group + "Cluster", server.ns(), name).text("status.id").toLongLong()};
    for (const QString kind : {"PD", "TiKV", "TiFlash"}) {
        const QJsonObject ofCluster{{"pingcap.com/cluster", name}, {"pingcap.com/component", kind.toLower()}};
        for (const Manifest& instance : matching(backends.api().list(group + kind, server.ns()), ofCluster)) {
            const Manifest pod
                = matching(matching(pods.values(), ofCluster), {{"pingcap.com/instance", instance.name()}}).value(0);
            const QString host = pod.name() + '.' + instance.text("spec.subdomain") + '.' + server.ns();
            const qint64 id = instance.text("status.id").toLongLong();
            if (instance.flag("status.isLeader"))
                pd.leader = instance.name();
            if (kind == "PD") {
                pd.members.append({id, instance.name(), host, isReady(pod)});
                continue;
            }
            const QString state = QHash<QString, QString>{{"Removing", "Offline"}, {"Removed", "Tombstone"}}.value(
                instance.text("status.state"), isReady(pod) ? "Up" : "Disconnected");
            const int leaders = state == "Up" && kind == "TiKV" ? regionsOfAStore / 3 : 0;
            pd.stores.append(storeInPod(backends, {id, host, state, kind == "TiFlash", leaders}, pod));
        }
    }
    return pd;
}

} // namespace

PdState stateOfPd(Backends& backends, const Manifest& pod)
{
    QHash<QString, Manifest> pods;
    for (const Manifest& neighbour : backends.api().list("Pod", pod.ns()))
        pods.insert(neighbour.name(), neighbour);
    if (!pod.labelValue("pingcap.com/cluster").isEmpty())
        return stateUnderOperatorV2(backends, pod, pods);
    const QString cluster = pod.name().section('-', 0, -3); // `<cluster>-pd-<ordinal>`
    return stateUnderOperatorV1(backends, backends.api().get("TidbCluster", pod.ns(), cluster), pods);
}

} // namespace tidewatch::sandbox

#include "tests/sandbox/stand_ins/tidb_sync.h"

#include <algorithm>

namespace tidewatch::sandbox {
namespace {

QString membersPath(const QString& component)
{
    const char* field = component == "ticdc" ? ".captures" : ".members";
    return "status." + component + (keepsStores(component) ? ".stores" : field);
}

bool isServing(const Manifest& member)
{
    return member.text("state") == "Up" || member.flag("health") || member.flag("ready");
}

QString nextStoreId(const TidbSync& sync, const QString& component)
{
    int highest = component == "tikv" ? 100 : 200;
    for (const char* field : {".stores", ".tombstoneStores"}) {
        for (const Manifest& store : sync.cluster.items("status." + component + field))
            highest = std::max(highest, store.text("id").toInt());
    }
    return QString::number(highest + 1);
}

void putStore(TidbSync& sync, const QString& component, const QString& podName, const QString& id, const QString& state)
{
    Manifest store = fixtures::tidbStore(sync.cluster, component, podName, id, state);
    const QString before = "leaderCountBeforeUpgrade";
    store.set(before, sync.cluster.at(membersPath(component) + '.' + id + '.' + before));
    sync.cluster.remove(membersPath(component) + '.' + id)
        .merge(state == "Tombstone" ? "status." + component + ".tombstoneStores" : membersPath(component),
               {{id, store.set("lastTransitionTime", timestamp()).json()}});
}

// A store follows its pod. One that is Offline takes until the next resync to move its regions away.
void syncStores(TidbSync& sync, const QString& component)
{
    for (const Manifest& store : sync.cluster.items(membersPath(component))) {
        const Manifest pod = sync.pass.cache.find("Pod", sync.cluster.ns(), store.text("podName"));
        QString state = isReady(pod) ? "Up" : "Down";
        if (store.text("state") == "Offline")
            state = sync.pass.isResync ? "Tombstone" : "Offline";
        if (state != store.text("state"))
            putStore(sync, component, store.text("podName"), store.text("id"), state);
    }
    const QJsonObject tombstones = sync.cluster.map("status." + component + ".tombstoneStores");
    for (const Manifest& pod : sync.all("Pod", component)) {
        const bool wanted = pod.name().section('-', -1).toInt() < wantedReplicas(sync.cluster, component);
        if (wanted && isReady(pod) && storeOf(sync, component, pod.name()).isEmpty()
            && !tombstones.contains(pod.labelValue(fixtures::tidbStoreId)))
            putStore(sync, component, pod.name(), nextStoreId(sync, component), "Up");
    }
}

void syncMembers(TidbSync& sync, const QString& component, int replicas)
{
    const QJsonObject before = sync.cluster.map(membersPath(component));
    QJsonObject members;
    for (int ordinal = 0; ordinal < replicas; ++ordinal) {
        const QString name = sync.setName(component) + '-' + QString::number(ordinal);
        const Manifest pod = sync.pass.cache.find("Pod", sync.cluster.ns(), name);
        Manifest member = before.value(name).toObject();
        if (member.isEmpty() && !isReady(pod))
            continue;
        if (isServing(member) != isReady(pod)) {
            member
                = fixtures::tidbMember(sync.cluster, component, Manifest(pod).set("metadata.name", name), isReady(pod));
            if (component != "ticdc")
                member.set("lastTransitionTime", timestamp());
        }
        members.insert(name, member.json());
    }
    sync.cluster.set(membersPath(component), members);
}

void electLeader(Manifest& cluster)
{
    if (cluster.flag("status.pd.members[" + cluster.text("status.pd.leader.name") + "].health"))
        return;
    const QList<Manifest> members = cluster.items("status.pd.members");
    if (const auto healthy = std::find_if(members.begin(), members.end(), isServing); healthy != members.end())
        cluster.set("status.pd.leader", healthy->json());
}

bool isRollingOut(const Manifest& setStatus)
{
    return setStatus.text("currentRevision") != setStatus.text("updateRevision");
}

// After a rollback the two revisions are the same, and only the pods tell.
bool hasOutdatedPod(const TidbSync& sync, const QString& component, const Manifest& set)
{
    const QList<Manifest> pods = sync.all("Pod", component);
    return std::any_of(pods.begin(), pods.end(), [&](const Manifest& pod) {
        return pod.text("metadata.ownerReferences[0].uid") == set.uid()
            && pod.labelValue("controller-revision-hash") != set.text("status.updateRevision");
    });
}

QString notReadyReason(const Manifest& cluster)
{
    for (const QString& component : fixtures::tidbComponents(cluster)) {
        if (isRollingOut(cluster.map("status." + component + ".statefulSet")))
            return "StatefulSetNotUpToDate";
    }
    const QList<std::pair<QString, QString>> checks{{"pd", "PDUnhealthy"},
                                                    {"tikv", "TiKVStoreNotUp"},
                                                    {"tidb", "TiDBUnhealthy"},
                                                    {"tiflash", "TiFlashStoreNotUp"},
                                                    {"ticdc", "TiCDCCaptureNotReady"}};
    for (const auto& [component, reason] : checks) {
        const QList<Manifest> members = cluster.items(membersPath(component));
        const bool whole = members.size() == wantedReplicas(cluster, component);
        if (cluster.has("spec." + component) && (!whole || !std::all_of(members.begin(), members.end(), isServing)))
            return reason;
    }
    return {};
}

} // namespace

void syncStatus(TidbSync& sync, const QString& component)
{
    const Manifest set = sync.statefulSet(component);
    if (!set.has("status.observedGeneration"))
        return;
    QString phase = isRollingOut(set.map("status")) || hasOutdatedPod(sync, component, set) ? "Upgrade" : "Normal";
    if (set.number("spec.replicas") != wantedReplicas(sync.cluster, component))
        phase = "Scale";
    sync.cluster.merge("status." + component, {{"phase", phase}, {"statefulSet", set.at("status")}});
    if (component != "tidb")
        sync.cluster.set("status." + component + ".synced", true);
    if (component != "ticdc")
        sync.cluster.set("status." + component + ".image", set.at("spec.template.spec.containers[0].image"));

    if (keepsStores(component))
        syncStores(sync, component);
    else
        syncMembers(sync, component, set.number("spec.replicas"));
    if (component == "pd")
        electLeader(sync.cluster);
}

void updateReadyCondition(TidbSync& sync)
{
    const QString fault = notReadyReason(sync.cluster);
    const QString reason = fault.isEmpty() ? "Ready" : fault;
    if (conditionOf(sync.cluster, "Ready").text("reason") != reason)
        sync.cluster.set("status.conditions",
                         QJsonArray{fixtures::condition("Ready", fault.isEmpty(), timestamp(), reason)});
}

Manifest storeOf(const TidbSync& sync, const QString& component, const QString& podName)
{
    for (const Manifest& store : sync.cluster.items("status." + component + ".stores")) {
        if (store.text("podName") == podName)
            return store;
    }
    return {};
}

} // namespace tidewatch::sandbox

#include "tests/sandbox/stand_ins/tidb_sync.h"

namespace tidewatch::sandbox {
namespace {

constexpr char firstImage[] = "spec.template.spec.containers[0].image";
constexpr char partitionPath[] = "spec.updateStrategy.rollingUpdate.partition";
constexpr char evictionBegan[] = "evictLeaderBeginTime";
constexpr char evictionEnded[] = "tidb.pingcap.com/tikv-evict-leader-end-at";

bool awaitsEarlierComponent(const TidbSync& sync, const QString& component)
{
    const QStringList order = fixtures::tidbComponents(sync.cluster);
    for (const QString& earlier : order.first(order.indexOf(component))) {
        if (sync.cluster.text("status." + earlier + ".phase") != "Normal")
            return true;
    }
    return false;
}

QString storePathOf(const Manifest& store)
{
    return "status.tikv.stores." + store.text("id");
}

// The operator asks the pod itself whether its leaders have gone, so one that is not running holds it up for a day.
void shedLeaders(TidbSync& sync, const Manifest& pod, const Manifest& store)
{
    if (pod.annotationValue(evictionBegan).isEmpty()) {
        sync.pass.api.patch(pod, Manifest().annotate(evictionBegan, timestamp())).orThrow();
        sync.cluster.merge(storePathOf(store),
                           {{"leaderCountBeforeUpgrade", store.at("leaderCount")}, {"leaderCount", 0}});
    } else if (isReady(pod)) {
        return;
    }
    throw Failure("The upgrade waits for the leaders to leave pod " + pod.name());
}

void takeLeadersBack(TidbSync& sync, const Manifest& pod, const Manifest& store)
{
    if (!store.has("leaderCountBeforeUpgrade"))
        return;
    sync.pass.api.patch(pod, Manifest().annotate(evictionEnded, timestamp())).orThrow();
    sync.cluster.set(storePathOf(store) + ".leaderCount", store.at("leaderCountBeforeUpgrade"))
        .remove(storePathOf(store) + ".leaderCountBeforeUpgrade");
}

} // namespace

// Pods are let go one at a time, from the highest ordinal down, and each must serve again before the next.
void advanceUpgrade(TidbSync& sync, const QString& component, const Manifest& desired, Manifest& set)
{
    if (desired.text(firstImage) != set.text(firstImage)) {
        if (awaitsEarlierComponent(sync, component))
            return;
        set.set(firstImage, desired.at(firstImage)).set(partitionPath, set.at("spec.replicas"));
        sync.cluster.set("status." + component + ".phase", "Upgrade");
        return;
    }
    const bool upgrades = sync.cluster.text("status." + component + ".phase") == "Upgrade";
    if (set.at("status.observedGeneration") != set.at("metadata.generation"))
        return;
    for (int ordinal = set.number("spec.replicas") - 1; ordinal >= 0; --ordinal) {
        const Manifest pod = sync.pass.cache.find("Pod", set.ns(), set.name() + '-' + QString::number(ordinal));
        const Manifest store = component == "tikv" ? storeOf(sync, component, pod.name()) : Manifest();
        const bool isNew = pod.labelValue("controller-revision-hash") == set.text("status.updateRevision");
        if (isNew && isReady(pod)) {
            takeLeadersBack(sync, pod, store);
        } else if (upgrades && (isNew || pod.isEmpty())) {
            throw Failure(QString("The upgrade waits for pod %1-%2 to serve").arg(set.name()).arg(ordinal));
        } else if (upgrades) {
            if (!store.isEmpty())
                shedLeaders(sync, pod, store);
            set.set(partitionPath, ordinal);
            return;
        }
    }
}

} // namespace tidewatch::sandbox

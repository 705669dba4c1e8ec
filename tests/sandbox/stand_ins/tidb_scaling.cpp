#include "tests/sandbox/stand_ins/tidb_sync.h"

#include <algorithm>

namespace tidewatch::sandbox {
namespace {

constexpr int copiesOfARegion = 3;

QList<Manifest> existingClaims(const TidbSync& sync, const Manifest& set, int ordinal)
{
    QList<Manifest> claims;
    for (const Manifest& expected : fixtures::claimsOf(set, ordinal))
        claims.append(sync.pass.cache.find(expected.kind(), expected.ns(), expected.name()));
    claims.removeAll(Manifest());
    return claims;
}

// A marked leftover is deleted, so that the new member starts empty. An unmarked one stalls all but PD and TiFlash.
void clearOrdinal(TidbSync& sync, const QString& component, const Manifest& set, int ordinal)
{
    QStringList inTheWay;
    for (const Manifest& claim : existingClaims(sync, set, ordinal)) {
        const bool marked = !claim.annotationValue(fixtures::tidbRetiredMark).isEmpty();
        if (marked && !isTerminating(claim))
            sync.pass.api.remove(claim, onlyThis(claim)).orThrow();
        if (marked || (component != "pd" && component != "tiflash"))
            inTheWay.append(claim.name());
    }
    if (!inTheWay.isEmpty())
        throw Failure("Scaling out waits for these claims to go: " + inTheWay.join(", "));
}

void awaitTombstone(TidbSync& sync, const QString& component, const QString& podName)
{
    const Manifest store = storeOf(sync, component, podName);
    if (store.isEmpty())
        return;
    const QList<Manifest> stores = sync.cluster.items("status." + component + ".stores");
    const auto othersUp = std::count_if(stores.begin(), stores.end(), [&](const Manifest& other) {
        return other != store && other.text("state") == "Up";
    });
    if (component == "tikv" && store.text("state") != "Offline" && othersUp < copiesOfARegion) {
        const QString message
            = QString(
                  "can't scale in TiKV of TidbCluster [%1/%2], cause the number of up stores is equal to MaxReplicas "
                  "in PD configuration(%3), and the store in Pod %4 which is going to be deleted is up too.")
                  .arg(sync.cluster.ns(), sync.cluster.name(), QString::number(copiesOfARegion), podName);
        recordEvent(sync.pass, sync.cluster, "Warning", "FailedScaleIn", message);
        throw Failure(message);
    }
    sync.cluster.set("status." + component + ".stores." + store.text("id") + ".state", "Offline");
    throw Failure("Scaling in waits for store " + store.text("id") + " to become a tombstone");
}

void retireOrdinal(TidbSync& sync, const QString& component, const Manifest& set, int ordinal)
{
    if (keepsStores(component))
        awaitTombstone(sync, component, set.name() + '-' + QString::number(ordinal));
    for (const Manifest& claim : existingClaims(sync, set, ordinal)) {
        Manifest marks = Manifest().annotate(fixtures::tidbRetiredMark, timestamp());
        if (component == "tikv"
            && sync.cluster.has("status.tikv.tombstoneStores[" + claim.labelValue(fixtures::tidbStoreId) + ']'))
            marks.annotate("tidb.pingcap.com/scale-in-time", timestamp());
        sync.pass.api.patch(claim, marks).orThrow();
    }
}

} // namespace

void syncStatefulSet(TidbSync& sync, const QString& component)
{
    Manifest desired = fixtures::tidbStatefulSet(sync.cluster, component);
    const Manifest live = sync.statefulSet(component);
    if (live.isEmpty()) {
        sync.pass.api.create(desired.remove("status")).orThrow();
        return;
    }
    recoverFromFailover(sync, component);
    const int wanted = wantedReplicas(sync.cluster, component);
    const int replicas = live.number("spec.replicas");
    Manifest next = live;
    if (wanted > replicas) {
        clearOrdinal(sync, component, live, replicas);
        next.set("spec.replicas", replicas + 1);
    } else if (wanted < replicas) {
        retireOrdinal(sync, component, live, replicas - 1);
        next.set("spec.replicas", replicas - 1);
    } else {
        failOver(sync, component);
        advanceUpgrade(sync, component, desired, next);
    }
    // From 1.6 an update leaves a stamp that the next comparison does not expect, so every later pass updates too.
    const QString stamp = "tidb.pingcap.com/owner-generation";
    if (next == live && live.annotationValue(stamp).isEmpty())
        return;
    if (!sync.operatorVersion.startsWith("v1.5"))
        next.annotate(stamp, QString::number(sync.cluster.number("metadata.generation")));
    sync.pass.api.update(next).orThrow();
}

} // namespace tidewatch::sandbox

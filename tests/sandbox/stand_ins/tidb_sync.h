#pragma once

#include "tests/fixtures/tidb.h"
#include "tests/sandbox/stand_ins/objects.h"

namespace tidewatch::sandbox {

/// One pass of TiDB Operator v1 over one cluster. Any step may throw a Failure, which ends the pass.
///
/// There is no PD to ask, so the status is also the memory of which stores exist.
struct TidbSync {
    Pass& pass;
    Manifest cluster; ///< steps edit its status, which is saved even after a failure
    QString operatorVersion;

    QString setName(const QString& component) const { return cluster.name() + '-' + component; }
    Manifest statefulSet(const QString& component) const
    {
        return pass.cache.find("StatefulSet", cluster.ns(), setName(component));
    }
    /// The component's objects of a kind, going by their labels.
    QList<Manifest> all(const QString& kind, const QString& component) const
    {
        return matching(pass.cache.all(kind, cluster.ns()), fixtures::tidbLabels(cluster, component));
    }
};

inline bool keepsStores(const QString& component)
{
    return component == "tikv" || component == "tiflash";
}

// tidb_services.cpp
void syncServices(TidbSync& sync, const QString& component);

// tidb_status.cpp
void syncStatus(TidbSync& sync, const QString& component);
void updateReadyCondition(TidbSync& sync);
/// The pod's entry in `stores`. Empty if it has none.
Manifest storeOf(const TidbSync& sync, const QString& component, const QString& podName);

// tidb_scaling.cpp
void syncStatefulSet(TidbSync& sync, const QString& component);

// tidb_upgrade.cpp
/// Edits `set`, which is yet to be saved.
void advanceUpgrade(TidbSync& sync, const QString& component, const Manifest& desired, Manifest& set);

// tidb_failover.cpp, for stores only
/// Those of the spec, and one for each failed store.
int wantedReplicas(const Manifest& cluster, const QString& component);
void recoverFromFailover(TidbSync& sync, const QString& component);
void failOver(TidbSync& sync, const QString& component);

// tidb_claims.cpp
void resetReclaimPolicies(TidbSync& sync);
void labelMembers(TidbSync& sync);
void cleanMarkedClaims(TidbSync& sync);

// tidb_volumes.cpp
void syncVolumeStatus(TidbSync& sync, const QString& component);
void modifyVolumes(TidbSync& sync);

// tidb_restarts.cpp
void restartAnnotatedPods(TidbSync& sync);

} // namespace tidewatch::sandbox

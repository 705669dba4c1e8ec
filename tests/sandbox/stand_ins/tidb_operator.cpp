#include "tests/sandbox/stand_ins/conventions.h"
#include "tests/sandbox/stand_ins/tidb_sync.h"

#include <utility>

namespace tidewatch::sandbox {
namespace {

// The chart gives the discovery Deployment the operator's own image, so each cluster says which version to play.
QString operatorVersionOf(Pass& pass, const Manifest& cluster)
{
    const Manifest discovery = pass.cache.find("Deployment", cluster.ns(), cluster.name() + "-discovery");
    return discovery.isEmpty() ? "v1.6.1" : discovery.text("spec.template.spec.containers[0].image").section(':', -1);
}

bool isSuspended(const Manifest& cluster, const QString& component)
{
    const QString field = ".suspendAction.suspendStatefulSet";
    return cluster.at("spec." + component + field).toBool(cluster.flag("spec" + field));
}

void syncComponent(TidbSync& sync, const QString& component)
{
    if (isSuspended(sync.cluster, component))
        return;
    const bool paused = sync.cluster.flag("spec.paused");
    if (!paused)
        syncServices(sync, component);
    syncStatus(sync, component);
    syncVolumeStatus(sync, component);
    if (!paused)
        syncStatefulSet(sync, component);
}

void runSteps(TidbSync& sync)
{
    resetReclaimPolicies(sync);
    if (sync.cluster.has("spec.pd"))
        syncServices(sync, "discovery");
    for (const QString& component : fixtures::tidbComponents(sync.cluster))
        syncComponent(sync, component);
    labelMembers(sync);
    cleanMarkedClaims(sync);
    modifyVolumes(sync);
}

// With no status subresource the whole object is replaced, and a field that this version does not know is lost.
void saveStatus(const TidbSync& sync)
{
    const auto replace = [&sync](Manifest& latest) {
        latest.set("status", sync.cluster.at("status"));
        if (!fixtures::knowsLoadBalancerClass(sync.operatorVersion))
            latest.remove("spec.tidb.service.loadBalancerClass");
    };
    sync.pass.api.edit(sync.cluster, replace).orThrow();
}

class TidbOperator : public StandIn {
public:
    void sync(Pass& pass) override
    {
        for (const Manifest& cluster : pass.cache.all("TidbCluster")) {
            if (isTerminating(cluster) || !cluster.annotationValue(ignoredAnnotation).isEmpty())
                continue;
            TidbSync sync{pass, cluster, operatorVersionOf(pass, cluster)};
            if (!hasChanged(sync) && !pass.isResync)
                continue;
            pass.attempt([&] { runSteps(sync); });
            pass.attempt([&] { restartAnnotatedPods(sync); });
            updateReadyCondition(sync);
            if (sync.cluster != cluster)
                pass.attempt([&] { saveStatus(sync); });
        }
    }

private:
    // Between resyncs, only a change to the cluster or its StatefulSets starts a pass. One to a Service does not.
    bool hasChanged(const TidbSync& sync)
    {
        QStringList versions{sync.cluster.resourceVersion()};
        for (const QString& component : fixtures::tidbComponents(sync.cluster))
            versions.append(sync.statefulSet(component).resourceVersion());
        return std::exchange(m_seen[sync.cluster.uid()], versions) != versions;
    }

    QHash<QString, QStringList> m_seen;
};

const bool tidbOperatorRegistered
    = registerStandIn<TidbOperator>({.name = "tidb-operator",
                                     .user = "system:serviceaccount:tidb-admin:tidb-controller-manager",
                                     .userAgent = "tidb-controller-manager/v0.0.0 (linux/amd64) kubernetes/$Format",
                                     .wakesOn = {"TidbCluster", "StatefulSet"},
                                     .periodic = true});

} // namespace
} // namespace tidewatch::sandbox

#include "tests/fixtures/cloudnative_pg.h"
#include "tests/sandbox/stand_in.h"
#include "tests/sandbox/stand_ins/objects.h"

#include <QVersionNumber>

namespace tidewatch::sandbox {
namespace {

/// Raises the requests of the data claims, replaces pods, and ends a switchover. It plays the release that made a
/// claim, so one before 1.27.4 makes no pod while the claim is Resizing.
class CloudNativePg : public StandIn {
public:
    void sync(Pass& pass) override
    {
        for (const Manifest& cluster : pass.cache.all(fixtures::postgresClusterKind))
            pass.attempt([&] { reconcile(pass, cluster); });
    }

private:
    static void reconcile(Pass& pass, const Manifest& cluster)
    {
        if (cluster.at("status.currentPrimary") != cluster.at("status.targetPrimary"))
            return;
        bool allReady = true;
        for (const Manifest& claim : matching(pass.cache.all("PersistentVolumeClaim", cluster.ns()),
                                              {{"cnpg.io/cluster", cluster.name()}, {"cnpg.io/pvcRole", "PG_DATA"}})) {
            const QString request = "spec.resources.requests.storage";
            if (bytesIn(claim.at(request)) < bytesIn(cluster.at("spec.storage.size")))
                pass.api.patch(claim, Manifest().set(request, cluster.at("spec.storage.size"))).orThrow();
            allReady &= isReady(keepPod(pass, cluster, claim));
        }
        const QString phase = allReady ? fixtures::healthyPostgresPhase : "Waiting for the instances to become active";
        // With its version, so that it cannot undo a switchover that has just been asked for.
        if (cluster.text("status.phase") != phase)
            pass.api
                .send("PUT", pass.api.pathOf(cluster) + "/status",
                      Manifest(cluster).set("status.phase", phase).remove("status.phaseReason").bytes())
                .orThrow();
    }

    static Manifest keepPod(Pass& pass, const Manifest& cluster, const Manifest& claim)
    {
        const QString release = claim.annotationValue("cnpg.io/operatorVersion");
        Manifest wanted = fixtures::postgresPod(cluster, claim.annotationValue("cnpg.io/nodeSerial").toInt(), release);
        const Manifest pod = pass.cache.find("Pod", claim.ns(), claim.name());
        const QString role = "cnpg.io/instanceRole";
        const bool waits = QVersionNumber::fromString(release) < QVersionNumber(1, 27, 4)
            && !conditionOf(claim, "Resizing").isEmpty();
        if (pod.isEmpty() && !waits)
            pass.api.create(wanted.remove("status")).orThrow();
        else if (!pod.isEmpty() && pod.labelValue(role) != wanted.labelValue(role))
            pass.api.patch(pod, Manifest().label(role, wanted.labelValue(role))).orThrow();
        return isTerminating(pod) ? Manifest() : pod;
    }
};

const bool cloudNativePgRegistered
    = registerStandIn<CloudNativePg>({.name = "cloudnative-pg",
                                      .user = "system:serviceaccount:cnpg-system:cnpg-manager",
                                      .userAgent = "manager/v0.0.0",
                                      .wakesOn = {fixtures::postgresClusterKind, "Pod", "PersistentVolumeClaim"}});

} // namespace
} // namespace tidewatch::sandbox

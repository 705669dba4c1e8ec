#include "tests/fixtures/kubernetes.h"
#include "tests/sandbox/stand_ins/conventions.h"
#include "tests/sandbox/stand_ins/objects.h"

namespace tidewatch::sandbox {
namespace {

constexpr char requestedSize[] = "spec.resources.requests.storage";

QList<Manifest> templateClaims(Pass& pass, const Manifest& cluster, const QString& component,
                               const QString& templateName)
{
    return matching(pass.cache.all("PersistentVolumeClaim", cluster.ns()),
                    {{"app.kubernetes.io/instance", cluster.name()},
                     {"apps.kubeblocks.io/component-name", component},
                     {"apps.kubeblocks.io/vct-name", templateName}});
}

void raiseClaimsToTemplates(Pass& pass, const Manifest& cluster)
{
    for (const Manifest& component : cluster.items("spec.componentSpecs")) {
        for (const Manifest& claimTemplate : component.items("volumeClaimTemplates")) {
            for (const Manifest& claim :
                 templateClaims(pass, cluster, component.text("name"), claimTemplate.text("name"))) {
                if (bytesIn(claim.at(requestedSize)) < bytesIn(claimTemplate.at(requestedSize)))
                    pass.api.patch(claim, Manifest().set(requestedSize, claimTemplate.at(requestedSize))).orThrow();
            }
        }
    }
}

// Before 0.9 a StatefulSet does this.
void replaceMissingPods(Pass& pass, const Manifest& set)
{
    const QJsonArray offline = set.at("spec.offlineInstances").toArray();
    for (int ordinal = 0, left = set.number("spec.replicas"); left > 0; ++ordinal) {
        const QString name = set.name() + '-' + QString::number(ordinal);
        if (offline.contains(name))
            continue;
        --left;
        if (!pass.cache.find("Pod", set.ns(), name).isEmpty())
            continue;
        Manifest pod = fixtures::podOf(set, ordinal).remove("spec.nodeName").remove("status");
        for (const Manifest& member : set.items("status.membersStatus")) {
            if (member.text("podName") == name)
                pod.label("kubeblocks.io/role", member.text("role.name"));
        }
        pass.api.create(pod).orThrow();
    }
}

void writeSizes(Manifest& cluster, const Manifest& expansion)
{
    const QList<Manifest> components = cluster.items("spec.componentSpecs");
    for (int index = 0; index < components.size(); ++index) {
        if (components[index].text("name") != expansion.text("componentName"))
            continue;
        QJsonArray templates;
        for (Manifest claimTemplate : components[index].items("volumeClaimTemplates")) {
            for (const Manifest& wish : expansion.items("volumeClaimTemplates")) {
                if (wish.text("name") == claimTemplate.text("name"))
                    claimTemplate.set(requestedSize, wish.at("storage"));
            }
            templates.append(claimTemplate.json());
        }
        cluster.set(QString("spec.componentSpecs[%1].volumeClaimTemplates").arg(index), templates);
    }
}

QString progressOf(const Manifest& claim, const QJsonValue& size)
{
    if (bytesIn(claim.at(requestedSize)) == bytesIn(size)
        && bytesIn(claim.at("status.capacity.storage")) >= bytesIn(size))
        return "Succeed";
    return conditionOf(claim, "Resizing").isEmpty() && conditionOf(claim, "FileSystemResizePending").isEmpty()
        ? "Pending"
        : "Processing";
}

Manifest expansionStatus(Pass& pass, const Manifest& cluster, const Manifest& request)
{
    Manifest status = Manifest(request.map("status")).remove("components");
    int done = 0;
    int total = 0;
    for (const Manifest& expansion : request.items("spec.volumeExpansion")) {
        const QString component = expansion.text("componentName");
        for (const Manifest& wish : expansion.items("volumeClaimTemplates")) {
            for (const Manifest& claim : templateClaims(pass, cluster, component, wish.text("name"))) {
                const QString progress = progressOf(claim, wish.at("storage"));
                status.append("components[" + component + "].progressDetails",
                              QJsonObject{{"objectKey", "PVC/" + claim.name()},
                                          {"group", wish.at("name")},
                                          {"status", progress},
                                          {"startTime", status.at("startTimestamp")}});
                done += progress == "Succeed" ? 1 : 0;
                ++total;
            }
        }
    }
    if (done == total)
        status.set("phase", "Succeed").set("completionTimestamp", timestamp());
    return status.set("progress", QString("%1/%2").arg(done).arg(total));
}

void advanceExpansion(Pass& pass, const Manifest& cluster, const Manifest& request)
{
    if (!request.has("status.phase")) {
        for (const Manifest& expansion : request.items("spec.volumeExpansion"))
            pass.api.edit(cluster, [&](Manifest& latest) { writeSizes(latest, expansion); }).orThrow();
        pass.api.patchStatus(request, {{"phase", "Running"}, {"progress", "-/-"}, {"startTimestamp", timestamp()}})
            .orThrow();
    } else if (request.text("status.phase") == "Running") {
        if (const QJsonObject status = expansionStatus(pass, cluster, request).json(); status != request.map("status"))
            pass.api.patchStatus(request, status).orThrow();
    }
}

bool hasGrowingClaim(Pass& pass, const Manifest& cluster, const Manifest& component)
{
    for (const Manifest& claimTemplate : component.items("volumeClaimTemplates")) {
        for (const Manifest& claim :
             templateClaims(pass, cluster, component.text("name"), claimTemplate.text("name"))) {
            if (claim.has("status.capacity")
                && bytesIn(claim.at("status.capacity.storage")) < bytesIn(claim.at(requestedSize)))
                return true;
        }
    }
    return false;
}

bool isRunningOrUpdating(const QString& phase)
{
    return phase == "Running" || phase == "Updating";
}

// A component is Updating until all its claims have grown, and its cluster with it.
void syncPhases(Pass& pass, const Manifest& cluster)
{
    if (!isRunningOrUpdating(cluster.text("status.phase")))
        return;
    Manifest status = Manifest(cluster.map("status")).set("phase", "Running");
    for (const Manifest& component : cluster.items("spec.componentSpecs")) {
        const QString path = "components[" + component.text("name") + "].phase";
        if (!isRunningOrUpdating(status.text(path)))
            continue;
        const QString phase = hasGrowingClaim(pass, cluster, component) ? "Updating" : "Running";
        status.set(path, phase);
        if (phase == "Updating")
            status.set("phase", phase);
        const Manifest resource = cluster.apiVersion().endsWith("/v1")
            ? pass.cache.find("Component", cluster.ns(), cluster.name() + '-' + component.text("name"))
            : Manifest();
        if (!resource.isEmpty() && resource.text("status.phase") != phase)
            pass.api.patchStatus(resource, {{"phase", phase}}).orThrow();
    }
    if (status.json() != cluster.map("status"))
        pass.api.patchStatus(cluster, status.json()).orThrow();
}

void syncKubeBlocksCluster(Pass& pass, const Manifest& cluster)
{
    if (cluster.apiVersion().endsWith("/v1")) {
        for (const Manifest& set :
             matching(pass.cache.all("InstanceSet", cluster.ns()), {{"app.kubernetes.io/instance", cluster.name()}}))
            replaceMissingPods(pass, set);
    }
    for (const Manifest& request : pass.cache.all("OpsRequest", cluster.ns())) {
        if (request.text("spec.type") == "VolumeExpansion"
            && request.at("spec.clusterName").toString(request.text("spec.clusterRef")) == cluster.name())
            advanceExpansion(pass, cluster, request);
    }
    raiseClaimsToTemplates(pass, cluster);
    syncPhases(pass, cluster);
    if (cluster.at("status.observedGeneration") != cluster.at("metadata.generation"))
        pass.api.patchStatus(cluster, {{"observedGeneration", cluster.at("metadata.generation")}}).orThrow();
}

class KubeBlocks : public StandIn {
public:
    void sync(Pass& pass) override
    {
        for (const Manifest& cluster : pass.cache.all("Cluster")) {
            if (cluster.annotationValue(ignoredAnnotation).isEmpty())
                pass.attempt([&] { syncKubeBlocksCluster(pass, cluster); });
        }
    }
};

const bool kubeBlocksRegistered
    = registerStandIn<KubeBlocks>({.name = "kubeblocks",
                                   .user = "system:serviceaccount:kb-system:kubeblocks",
                                   .userAgent = "kubeblocks/1.0.2",
                                   .wakesOn = {"Cluster", "OpsRequest", "PersistentVolumeClaim", "Pod"}});

} // namespace
} // namespace tidewatch::sandbox

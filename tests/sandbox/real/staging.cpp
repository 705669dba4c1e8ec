#include "tests/sandbox/real/staging.h"

#include "tests/sandbox/scenes/parts.h"

#include <algorithm>

namespace tidewatch::sandbox {
namespace {

void startWithNodes(Sandbox& sandbox, const QString& name)
{
    for (const QString& role : withNodes({name}))
        sandbox.standIn(role);
}

bool hasSettled(const Api& api, const Manifest& cluster)
{
    const QList<Manifest> pods = api.list("Pod", cluster.ns());
    for (const QString& component : fixtures::tidbComponents(cluster)) {
        const QList<Manifest> members = matching(pods, fixtures::tidbLabels(cluster, component));
        const int replicas = cluster.number("spec." + component + ".replicas");
        if (cluster.text("status." + component + ".phase") != "Normal" || members.size() != replicas
            || cluster.number("status." + component + ".statefulSet.replicas") != replicas)
            return false;
    }
    const QList<Manifest> claims
        = matching(api.list("PersistentVolumeClaim", cluster.ns()), fixtures::tidbLabels(cluster, "tikv"));
    return conditionOf(cluster, "Ready").text("status") == "True"
        && std::none_of(claims.begin(), claims.end(),
                        [](const Manifest& claim) { return claim.labelValue(fixtures::tidbStoreId).isEmpty(); });
}

void backdateMarks(const Api& api, const Manifest& claim, std::chrono::seconds age)
{
    Manifest marks;
    for (const char* key : {fixtures::tidbRetiredMark, "tidb.pingcap.com/scale-in-time"}) {
        if (!claim.annotationValue(key).isEmpty())
            marks.annotate(key, fixtures::ago(age));
    }
    api.patch(claim, marks).orThrow();
}

Manifest containerOf(const fixtures::KubeBlocksOptions& options, const fixtures::KubeBlocksComponent& component)
{
    Manifest container(
        QJsonObject{{"name", component.name}, {"image", "apecloud/" + options.definition + ':' + options.version}});
    if (component.mountsData)
        container.append("volumeMounts", QJsonObject{{"name", "data"}, {"mountPath", "/data"}});
    return container.append("ports", QJsonObject{{"name", "sql"}, {"containerPort", 3306}});
}

// With no probe and no lifecycle action, KubeBlocks has nothing to ask of the pods.
fixtures::Estate addonOf(const fixtures::KubeBlocksOptions& options)
{
    fixtures::Estate addon;
    if (options.release == fixtures::KubeBlocksRelease::V1_0) {
        for (const fixtures::KubeBlocksComponent& component : options.components) {
            Manifest definition("apps.kubeblocks.io/v1", "ComponentDefinition", {},
                                options.definition + '-' + component.name);
            // KubeBlocks 1.0 ignores a definition without this annotation.
            addon += definition.annotate("kubeblocks.io/crd-api-version", definition.apiVersion())
                         .set("spec.serviceVersion", options.version)
                         .append("spec.runtime.containers", containerOf(options, component).json());
        }
        return addon;
    }
    Manifest definition("apps.kubeblocks.io/v1alpha1", "ClusterDefinition", {}, options.definition);
    Manifest version("apps.kubeblocks.io/v1alpha1", "ClusterVersion", {}, options.definition + '-' + options.version);
    version.set("spec.clusterDefinitionRef", options.definition);
    for (const fixtures::KubeBlocksComponent& component : options.components) {
        const Manifest container = containerOf(options, component);
        Manifest part(
            QJsonObject{{"name", component.name}, {"workloadType", component.mountsData ? "Stateful" : "Stateless"}});
        // Without a character, 0.7 fails every scale-in: it cannot ask the member to leave.
        part.set("characterType", "generic");
        definition.append("spec.componentDefs", part.append("podSpec.containers", container.json()).json());
        Manifest image(QJsonObject{{"componentDefRef", component.name}});
        image.append("versionsContext.containers",
                     QJsonObject{{"name", component.name}, {"image", container.at("image")}});
        version.append("spec.componentVersions", image.json());
    }
    return {definition, version};
}

} // namespace

Manifest declareTidb(Sandbox& sandbox, const fixtures::TidbOptions& options)
{
    startWithNodes(sandbox, "tidb-operator");
    Manifest cluster = fixtures::tidbCluster(options).get("TidbCluster", options.name);
    for (const QString& component : fixtures::tidbComponents(cluster))
        cluster.set("spec." + component + ".config", QJsonObject());
    fixtures::Estate disks;
    for (int ordinal = 0; options.localVolumes && ordinal < options.tikv; ++ordinal) {
        const QString claim = QString("tikv-%1-tikv-%2").arg(options.name).arg(ordinal);
        const Manifest disk
            = fixtures::volume(fixtures::volumeNameOf(options.ns, claim), options.storage, options.storageClass);
        disks += fixtures::asLocal(disk, fixtures::nodeOf(ordinal))
                     .set("spec.claimRef", QJsonObject{{"namespace", options.ns}, {"name", claim}});
    }
    sandbox.create(disks + cluster.remove("status")).orThrow();
    return cluster;
}

void awaitSettled(Sandbox& sandbox, const Manifest& tidbCluster)
{
    await("TidbCluster " + tidbCluster.name() + " to settle",
          [&] { return hasSettled(sandbox.api(), sandbox.api().get(tidbCluster)); });
}

Manifest stageTidb(Sandbox& sandbox, const fixtures::TidbOptions& options)
{
    const Api& api = sandbox.api();
    if (!sandbox.cast().contains("tidb-operator")) {
        sandbox.create(operatedTidb(options)).orThrow();
        return api.get("TidbCluster", options.ns, options.name);
    }
    fixtures::TidbOptions before = options;
    before.tikv += int(options.retiredTikv.size());
    const Manifest cluster = declareTidb(sandbox, before);
    awaitSettled(sandbox, cluster);
    api.patch(cluster, Manifest().set("spec.tikv.replicas", options.tikv)).orThrow();
    awaitSettled(sandbox, cluster);
    for (const int ordinal : options.retiredTikv) {
        const QString claim = QString("tikv-%1-tikv-%2").arg(options.name).arg(ordinal);
        if (options.retiredFor.count() > 0)
            backdateMarks(api, api.get("PersistentVolumeClaim", options.ns, claim), options.retiredFor);
    }
    return api.get(cluster);
}

Manifest stageKubeBlocks(Sandbox& sandbox, fixtures::KubeBlocksOptions options)
{
    options.release = sandbox.options().kubeBlocks;
    const fixtures::Estate estate = fixtures::kubeBlocksCluster(options);
    Manifest cluster = estate.get("Cluster", options.name);
    if (!sandbox.cast().contains("kubeblocks")) {
        sandbox.create(fixtures::kubeBlocksOperator(options.release) + estate).orThrow();
        return cluster;
    }
    startWithNodes(sandbox, "kubeblocks");
    const fixtures::Estate addon = addonOf(options);
    sandbox.create(addon).orThrow();
    for (const Manifest& part : addon)
        await(part.name(), [&] { return sandbox.api().get(part).text("status.phase") == "Available"; });
    sandbox.create(cluster.remove("status").remove("spec.clusterDef")).orThrow();
    await("Cluster " + cluster.name(), [&] { return sandbox.api().get(cluster).text("status.phase") == "Running"; });
    return cluster;
}

} // namespace tidewatch::sandbox

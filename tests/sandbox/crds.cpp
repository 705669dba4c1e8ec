#include "tests/sandbox/crds.h"

#include "tests/sandbox/waiting.h"

#include <QDir>

#include <algorithm>
#include <array>

#include <zlib.h>

namespace tidewatch::sandbox {
namespace {

using fixtures::Estate;
using fixtures::KubeBlocksRelease;

QJsonObject openSchema(const QJsonObject& properties = {})
{
    return Manifest(QJsonObject{{"type", "object"}, {"x-kubernetes-preserve-unknown-fields", true}})
        .merge("properties", properties)
        .json();
}

QJsonObject schemaWithoutLoadBalancerClass()
{
    QJsonObject fields;
    for (const char* field : {"type", "annotations", "labels", "portName", "port", "clusterIP", "loadBalancerIP",
                              "loadBalancerSourceRanges", "externalTrafficPolicy", "exposeStatus", "mysqlNodePort",
                              "statusNodePort", "additionalPorts"})
        fields.insert(field, QJsonObject{{"x-kubernetes-preserve-unknown-fields", true}});
    QJsonObject schema{{"type", "object"}, {"properties", fields}};
    for (const char* parentOf : {"service", "tidb", "spec"})
        schema = openSchema({{parentOf, schema}});
    return schema;
}

QByteArray gunzip(const QString& path)
{
    gzFile file = gzopen(QFile::encodeName(path).constData(), "rb");
    QByteArray content;
    std::array<char, 65536> buffer{};
    int size = 0;
    while ((size = gzread(file, buffer.data(), unsigned(buffer.size()))) > 0)
        content.append(buffer.data(), size);
    if (gzclose(file) != Z_OK || size < 0)
        throw Failure("Cannot read " + path);
    return content;
}

QString storedVersionOf(const Manifest& definition)
{
    return definition.text("spec.group") + '/' + definition.text("status.storedVersions[0]");
}

bool isDiscovered(const Api& api, const Manifest& definition)
{
    const QList<Manifest> resources = api.send("GET", "/apis/" + storedVersionOf(definition)).object.items("resources");
    return std::any_of(resources.begin(), resources.end(), [&](const Manifest& resource) {
        return resource.text("name") == definition.text("spec.names.plural");
    });
}

// The server holds each create for two seconds while it believes a definition to be less than five seconds old.
void backdate(Manifest& definition)
{
    for (int index = 0; index < definition.items("status.conditions").size(); ++index)
        definition.set(QString("status.conditions[%1].lastTransitionTime").arg(index),
                       fixtures::ago(std::chrono::hours(1)));
}

Manifest createOrReplace(const Api& api, const QByteArray& definition)
{
    const QString path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
    const Reply created = api.send("POST", path, definition, "application/yaml");
    if (created.code != 409)
        return created.orThrow();
    return api
        .send("PATCH", path + '/' + created.object.text("details.name") + "?force=true&fieldManager=sandbox",
              definition, "application/apply-patch+yaml")
        .orThrow();
}

} // namespace

Manifest minimalCrd(const QString& group, const QString& kind, const QStringList& versions, bool hasStatus)
{
    Manifest definition(QJsonObject{{"apiVersion", "apiextensions.k8s.io/v1"}, {"kind", "CustomResourceDefinition"}});
    definition.set("metadata.name", pluralOf(kind) + '.' + group)
        .set("spec.group", group)
        .set("spec.scope", "Namespaced")
        .set("spec.names", QJsonObject{{"kind", kind}, {"plural", pluralOf(kind)}});
    for (const QString& name : versions) {
        Manifest version(QJsonObject{{"name", name}, {"served", true}, {"storage", name == versions.first()}});
        if (hasStatus)
            version.set("subresources.status", QJsonObject());
        definition.append("spec.versions", version.set("schema.openAPIV3Schema", openSchema()).json());
    }
    return definition;
}

Estate tidbCrds(bool old)
{
    Manifest cluster
        = minimalCrd("pingcap.com", "TidbCluster", {"v1alpha1"}, false).append("spec.names.shortNames", "tc");
    if (old)
        cluster.set("spec.versions[0].schema.openAPIV3Schema", schemaWithoutLoadBalancerClass());
    return {cluster, minimalCrd("apps.pingcap.com", "StatefulSet", {"v1"})};
}

Estate tidbV2Crds()
{
    Estate definitions = minimalCrd("core.pingcap.com", "Cluster", {"v1alpha1"});
    for (const QString& kind : QStringList{"PD", "TiKV", "TiDB", "TiFlash", "TiCDC", "TiProxy"}) {
        definitions += minimalCrd("core.pingcap.com", kind, {"v1alpha1"});
        definitions += minimalCrd("core.pingcap.com", kind + "Group", {"v1alpha1"});
    }
    return definitions;
}

Estate kubeBlocksCrds(KubeBlocksRelease release)
{
    if (release == KubeBlocksRelease::V0_7)
        return {minimalCrd("apps.kubeblocks.io", "Cluster", {"v1alpha1"}),
                minimalCrd("apps.kubeblocks.io", "OpsRequest", {"v1alpha1"})};
    return {minimalCrd("apps.kubeblocks.io", "Cluster", {"v1", "v1alpha1"}),
            minimalCrd("apps.kubeblocks.io", "Component", {"v1"}),
            minimalCrd("workloads.kubeblocks.io", "InstanceSet", {"v1"}),
            minimalCrd("operations.kubeblocks.io", "OpsRequest", {"v1alpha1"})};
}

Estate snapshotCrds()
{
    const QString group = "snapshot.storage.k8s.io";
    Estate definitions{minimalCrd(group, "VolumeSnapshot", {"v1"}),
                       minimalCrd(group, "VolumeSnapshotClass", {"v1"}, false).set("spec.scope", "Cluster")};
    // The server keeps k8s.io groups for definitions that carry this annotation.
    for (Manifest definition : QList(definitions.objects()))
        definitions += definition.annotate("api-approved.kubernetes.io", "unapproved, for tests only");
    return definitions;
}

QList<QByteArray> realCrds(const QString& folder, KubeBlocksRelease release)
{
    QList<QByteArray> definitions;
    for (const char* product :
         {release == KubeBlocksRelease::V0_7 ? "kubeblocks-0.7" : "kubeblocks-1", "tidb-v1", "tidb-v2"}) {
        const QDir subfolder(folder + '/' + product);
        const QStringList files = subfolder.entryList({"*.yaml.gz"}, QDir::Files);
        if (files.isEmpty())
            throw Failure(subfolder.path() + " holds no *.yaml.gz file");
        for (const QString& file : files)
            definitions.append(gunzip(subfolder.filePath(file)));
    }
    return definitions;
}

void installCrds(Connection& connection, const Api& api, const QList<QByteArray>& definitions)
{
    QList<Manifest> installed;
    for (const QByteArray& definition : definitions)
        installed.append(createOrReplace(api, definition));
    for (const Manifest& definition : installed) {
        await(definition.name(), [&] { return isDiscovered(api, definition); });
        if (definition.flag("spec.versions[0].schema.openAPIV3Schema.x-kubernetes-preserve-unknown-fields"))
            api.editStatus(definition, backdate).orThrow(); // rewriting a real one would take longer than it saves
        connection.learnKind(definition.text("spec.names.kind"), storedVersionOf(definition));
    }
}

} // namespace tidewatch::sandbox

#include "core/audit/kinds.h"

#include "core/mirror/catalogue.h"

namespace tidewatch::audit {
namespace {

// clang-format off
constexpr const char* commonKinds[] = {
    "APIService", "CSIDriver", "CSINode", "CSIStorageCapacity", "CertificateSigningRequest", "ClusterRole",
    "ClusterRoleBinding", "ConfigMap", "ControllerRevision", "CronJob", "CustomResourceDefinition", "DaemonSet",
    "Deployment", "EndpointSlice", "Endpoints", "Event", "FlowSchema", "HorizontalPodAutoscaler", "Ingress",
    "IngressClass", "Job", "Lease", "LimitRange", "MutatingWebhookConfiguration", "Namespace", "NetworkPolicy", "Node",
    "PersistentVolume", "PersistentVolumeClaim", "Pod", "PodDisruptionBudget", "PodTemplate", "PriorityClass",
    "PriorityLevelConfiguration", "ReplicaSet", "ReplicationController", "ResourceQuota", "Role", "RoleBinding",
    "RuntimeClass", "Secret", "Service", "ServiceAccount", "StatefulSet", "StorageClass",
    "ValidatingWebhookConfiguration", "VolumeAttachment", "VolumeSnapshot", "VolumeSnapshotContent",
    // Often in a Helm chart
    "Certificate", "PodMonitor", "PrometheusRule", "ServiceMonitor",
};
// clang-format on

QString resourceOfKind(const QString& kind)
{
    const QString word = kind.toLower();
    if (word.endsWith(u"ss") || word.endsWith(u"sh"))
        return word + "es";
    if (word.endsWith(u'y'))
        return word.chopped(1) + "ies";
    return word.endsWith(u's') ? word : word + u's';
}

} // namespace

QHash<QString, QString> kindsByResource(const Catalogue& catalogue)
{
    QHash<QString, QString> kinds;
    for (const char* kind : commonKinds)
        kinds.insert(resourceOfKind(QString::fromLatin1(kind)), QString::fromLatin1(kind));
    for (const CatalogueEntry& entry : catalogue.entries()) {
        for (const QString& kind : entry.otherKinds)
            kinds.insert(resourceOfKind(kind), kind);
        for (const Resource& resource : entry.resources)
            kinds.insert(resource.plural, resource.apiKind);
    }
    return kinds;
}

} // namespace tidewatch::audit

#include "core/audit/kinds.h"

#include <QHash>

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
    // TiDB Operator and KubeBlocks
    "Backup", "BackupSchedule", "Cluster", "Component", "DMCluster", "InstanceSet", "OpsRequest", "PD", "PDGroup",
    "Restore", "TiCDC", "TiCDCGroup", "TiDB", "TiDBGroup", "TiFlash", "TiFlashGroup", "TiKV", "TiKVGroup", "TiProxy",
    "TiProxyGroup", "TidbCluster", "TidbDashboard", "TidbInitializer", "TidbMonitor",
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

QString kindOfResource(const QString& resource)
{
    static const QHash<QString, QString> kinds = [] {
        QHash<QString, QString> byResource;
        for (const char* kind : commonKinds)
            byResource.insert(resourceOfKind(QString::fromLatin1(kind)), QString::fromLatin1(kind));
        return byResource;
    }();
    return kinds.value(resource, resource);
}

} // namespace tidewatch::audit

#include "core/mirror/records/budget.h"
#include "core/mirror/records/event.h"
#include "core/mirror/records/node.h"
#include "core/mirror/records/pod.h"
#include "core/mirror/records/service.h"
#include "core/mirror/records/storage.h"
#include "core/mirror/records/surveyed.h"
#include "core/mirror/records/workload.h"

namespace tidewatch {
namespace {

struct MetadataOnly {
    static KindInfo describe() { return {}; }
    static std::shared_ptr<Object> decode(const JsonView&) { return std::make_shared<Object>(); }
};
struct NamespaceRecord : MetadataOnly { };

Resource eventsOf(const QString& subjectKind, const QString& conditions = {}, const QString& onlyIn = {})
{
    return {.kind = Event::kind,
            .plural = u"events"_s,
            .apiKind = u"Event"_s,
            .versions = {u"v1"_s},
            .scope = onlyIn.isEmpty() ? Resource::Scope::Namespaced : Resource::Scope::AnyNamespace,
            .need = Resource::Need::Optional,
            .fieldSelector = "involvedObject.kind=" + subjectKind + conditions,
            .onlyIn = onlyIn,
            .subject = subjectKind};
}

/// One list for all the kinds that have few, since each watch costs.
Resource otherWarnings()
{
    Resource events = eventsOf(u"Other"_s);
    events.fieldSelector = u"type=Warning,involvedObject.kind!=Pod,involvedObject.kind!=PersistentVolumeClaim,"
                           "involvedObject.kind!=PersistentVolume"_s;
    return events.noted(u"the warnings of StatefulSets, Services and databases are not seen"_s);
}

} // namespace

constinit const Kind Kind::Namespace = of<NamespaceRecord>();
constinit const Kind Kind::Node = of<tidewatch::Node>();
constinit const Kind Kind::Pod = of<tidewatch::Pod>();
constinit const Kind Kind::Service = of<tidewatch::Service>();
constinit const Kind Kind::Claim = of<tidewatch::Claim>();
constinit const Kind Kind::Event = of<tidewatch::Event>();
constinit const Kind Kind::Volume = of<tidewatch::Volume>();
constinit const Kind Kind::StorageClass = of<tidewatch::StorageClass>();
constinit const Kind Kind::VolumeAttachment = of<tidewatch::VolumeAttachment>();
constinit const Kind Kind::VolumeSnapshot = of<tidewatch::VolumeSnapshot>();
constinit const Kind Kind::VolumeSnapshotClass = of<tidewatch::VolumeSnapshotClass>();
constinit const Kind Kind::StatefulSet = of<tidewatch::StatefulSet>();
constinit const Kind Kind::Workload = of<tidewatch::Workload>();
constinit const Kind Kind::Custom = of<CustomObject>();
constinit const Kind Kind::ForeignClone = of<tidewatch::ForeignClone>();
constinit const Kind Kind::Other = of<MetadataOnly>();

// In the order of loading: what the first page shows comes first.
const QList<Resource>& builtInResources()
{
    using enum Resource::Scope;
    using enum Resource::Need;
    static const QList<Resource> all{
        {Pod::kind, "", "pods", "Pod", {"v1"}, Namespaced, Required, "po"},
        {Service::kind, "", "services", "Service", {"v1"}, Namespaced, Required, "svc"},
        {Claim::kind, "", "persistentvolumeclaims", "PersistentVolumeClaim", {"v1"}, Namespaced, Required, "pvc"},
        {Volume::kind, "", "persistentvolumes", "PersistentVolume", {"v1"}, Cluster, Required, "pv"},
        {StatefulSet::kind, "apps", "statefulsets", "StatefulSet", {"v1"}, Namespaced, Required, "sts"},
        {Workload::kind, "apps", "deployments", "Deployment", {"v1"}},
        {Workload::kind, "apps", "replicasets", "ReplicaSet", {"v1"}},
        {Workload::kind, "apps", "daemonsets", "DaemonSet", {"v1"}},
        {Workload::kind, "", "replicationcontrollers", "ReplicationController", {"v1"}},
        {Workload::kind, "batch", "jobs", "Job", {"v1"}},
        {Workload::kind, "batch", "cronjobs", "CronJob", {"v1", "v1beta1"}},
        {StorageClass::kind, "storage.k8s.io", "storageclasses", "StorageClass", {"v1"}, Cluster},
        {VolumeAttachment::kind, "storage.k8s.io", "volumeattachments", "VolumeAttachment", {"v1"}, Cluster},
        {VolumeSnapshot::kind, "snapshot.storage.k8s.io", "volumesnapshots", "VolumeSnapshot", {"v1", "v1beta1"}},
        {VolumeSnapshotClass::kind, "snapshot.storage.k8s.io", "volumesnapshotclasses", "VolumeSnapshotClass",
         QStringList{"v1", "v1beta1"}, Cluster, Optional},
        {Node::kind, "", "nodes", "Node", {"v1"}, Cluster, Optional, "no"},
        {Kind::Namespace, "", "namespaces", "Namespace", {"v1"}, Cluster, Optional},
        eventsOf("PersistentVolumeClaim"),
        // Nearly all warnings in a large estate have these reasons, and they only repeat what the pod's status says.
        eventsOf("Pod",
                 ",type=Warning,reason!=Unhealthy,reason!=BackOff,reason!=FailedScheduling,reason!=DNSConfigForming"),
        eventsOf("PersistentVolume", ",type=Warning", "default"),
        otherWarnings(),
        Resource{DisruptionBudget::kind,
                 "policy",
                 "poddisruptionbudgets",
                 "PodDisruptionBudget",
                 {"v1"},
                 Namespaced,
                 Optional,
                 "pdb"}
            .noted("drain-check cannot tell whether a budget will block"),
    };
    return all;
}

} // namespace tidewatch

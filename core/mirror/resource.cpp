#include "core/mirror/resource.h"

#include "core/mirror/records/event.h"
#include "core/mirror/records/node.h"
#include "core/mirror/records/pod.h"
#include "core/mirror/records/service.h"
#include "core/mirror/records/storage.h"
#include "core/operators/kubeblocks/records/kubeblocks.h"
#include "core/operators/tidb_v1/records/tidb_cluster.h"
#include "core/operators/tidb_v2/records/tidb_v2.h"

#include <deque>
#include <mutex>

namespace tidewatch {
namespace {

using Scope = Resource::Scope;
using Need = Resource::Need;

std::shared_ptr<Object> decodeMetadataOnly(const JsonView&)
{
    return std::make_shared<Object>();
}

template <typename T>
Resource resourceOf(const QString& group, const QString& plural, const QString& apiKind, const QStringList& versions,
                    Scope scope = Scope::Namespaced, Need need = Need::Required)
{
    return {T::kind, group, plural, apiKind, versions, &T::decode, scope, need};
}

Resource eventsOf(const QString& subjectKind, const QString& conditions = {})
{
    Resource events = resourceOf<Event>("", "events", "Event", {"v1"}, Scope::Namespaced, Need::Optional);
    events.subjectKind = subjectKind;
    events.fieldSelector = "involvedObject.kind=" + subjectKind + conditions;
    return events;
}

/// `a.b=c` or `a.b!=c`
bool meetsFieldTerm(const JsonView& object, QStringView term)
{
    const qsizetype equals = term.indexOf(u'=');
    const bool negated = term[equals - 1] == u'!';
    JsonView field = object;
    for (const QStringView name : term.first(negated ? equals - 1 : equals).tokenize(u'.'))
        field = field[name.toString().toStdString()];
    return (field.text() == term.sliced(equals + 1)) != negated;
}

// In the order of loading: what the first page shows comes first.
std::deque<Resource> describeStandardResources()
{
    const QStringList v1{"v1"};
    const QStringList alpha{"v1alpha1"};
    std::deque<Resource> all{
        resourceOf<TidbCluster>("pingcap.com", "tidbclusters", "TidbCluster", alpha),
        resourceOf<TidbV2Cluster>("core.pingcap.com", "clusters", "Cluster", alpha),
        resourceOf<KubeBlocksCluster>("apps.kubeblocks.io", "clusters", "Cluster", v1 + alpha),
        resourceOf<KubeBlocksInstanceSet>("workloads.kubeblocks.io", "instancesets", "InstanceSet", v1 + alpha),
        resourceOf<KubeBlocksOperation>("apps.kubeblocks.io", "opsrequests", "OpsRequest", alpha),
        resourceOf<KubeBlocksOperation>("operations.kubeblocks.io", "opsrequests", "OpsRequest", alpha),
        resourceOf<Pod>("", "pods", "Pod", v1),
        resourceOf<Service>("", "services", "Service", v1),
        resourceOf<Claim>("", "persistentvolumeclaims", "PersistentVolumeClaim", v1),
        resourceOf<Volume>("", "persistentvolumes", "PersistentVolume", v1, Scope::Cluster),
        resourceOf<StatefulSet>("apps", "statefulsets", "StatefulSet", v1),
        resourceOf<StatefulSet>("apps.pingcap.com", "statefulsets", "StatefulSet", v1),
        resourceOf<Workload>("apps", "deployments", "Deployment", v1),
        resourceOf<Workload>("apps", "replicasets", "ReplicaSet", v1),
        resourceOf<Workload>("apps", "daemonsets", "DaemonSet", v1),
        resourceOf<Workload>("", "replicationcontrollers", "ReplicationController", v1),
        resourceOf<Workload>("batch", "jobs", "Job", v1),
        resourceOf<Workload>("batch", "cronjobs", "CronJob", {"v1", "v1beta1"}),
        resourceOf<StorageClass>("storage.k8s.io", "storageclasses", "StorageClass", v1, Scope::Cluster),
        resourceOf<VolumeAttachment>("storage.k8s.io", "volumeattachments", "VolumeAttachment", v1, Scope::Cluster),
        resourceOf<VolumeSnapshot>("snapshot.storage.k8s.io", "volumesnapshots", "VolumeSnapshot", {"v1", "v1beta1"}),
        resourceOf<VolumeSnapshotClass>("snapshot.storage.k8s.io", "volumesnapshotclasses", "VolumeSnapshotClass",
                                        {"v1", "v1beta1"}, Scope::Cluster, Need::Optional),
        resourceOf<Node>("", "nodes", "Node", v1, Scope::Cluster, Need::Optional),
        {Kind::Namespace, "", "namespaces", "Namespace", v1, decodeMetadataOnly, Scope::Cluster, Need::Optional},
    };

    for (const QString kind : {"PD", "TiKV", "TiDB", "TiFlash", "TiCDC", "TiProxy", "TSO", "Scheduling", "Scheduler"}) {
        const QString lower = kind.toLower();
        const QString plural = kind == "TiFlash" ? u"tiflashes"_s : kind == "TiProxy" ? u"tiproxies"_s : lower + u's';
        all.push_back(resourceOf<TidbV2Group>("core.pingcap.com", lower + "groups", kind + "Group", alpha));
        all.push_back(resourceOf<TidbV2Instance>("core.pingcap.com", plural, kind, alpha));
    }

    all.push_back(eventsOf("PersistentVolumeClaim"));
    // Nearly all warnings in a large estate have these reasons, and they only repeat what the pod's status says.
    all.push_back(eventsOf(
        "Pod", ",type=Warning,reason!=Unhealthy,reason!=BackOff,reason!=FailedScheduling,reason!=DNSConfigForming"));
    all.push_back(eventsOf("PersistentVolume", ",type=Warning"));
    all.back().scope = Scope::AnyNamespace;
    all.back().onlyIn = "default";
    all.push_back(
        resourceOf<OperatorDeployment>("apps", "deployments", "Deployment", v1, Scope::AnyNamespace, Need::Optional));
    all.back().labelSelector = "app.kubernetes.io/component in (controller-manager,tidb-operator,apps)";
    return all;
}

// A deque, because pointers into it have to stay valid.
struct OtherResources {
    std::mutex mutex;
    std::deque<Resource> all;
};

OtherResources& otherResources()
{
    static OtherResources others;
    return others;
}

} // namespace

bool Resource::selects(const JsonView& object) const
{
    for (const QStringView term : QStringView(fieldSelector).tokenize(u',', Qt::SkipEmptyParts)) {
        if (!meetsFieldTerm(object, term))
            return false;
    }
    if (labelSelector.isEmpty())
        return true;
    // key in (a,b,c)
    const QString value = object["metadata"]["labels"][labelSelector.section(u' ', 0, 0).toStdString()].text();
    return labelSelector.section(u'(', 1).chopped(1).split(u',').contains(value);
}

const QList<const Resource*>& standardResources()
{
    static const std::deque<Resource> described = describeStandardResources();
    static const QList<const Resource*> pointers = [] {
        QList<const Resource*> all;
        for (const Resource& resource : described)
            all.append(&resource);
        return all;
    }();
    return pointers;
}

const Resource* findResource(const QString& group, const QString& apiKind)
{
    for (const Resource* resource : standardResources()) {
        if (resource->apiKind == apiKind && resource->group == group)
            return resource;
    }
    const std::lock_guard lock(otherResources().mutex);
    for (const Resource& resource : otherResources().all) {
        if (resource.apiKind == apiKind && resource.group == group)
            return &resource;
    }
    return nullptr;
}

const Resource* eventResource(const QString& subjectKind)
{
    for (const Resource* resource : standardResources()) {
        if (resource->kind == Kind::Event && resource->subjectKind == subjectKind)
            return resource;
    }
    return nullptr;
}

const Resource* otherResource(const QString& group, const QString& plural, const QString& apiKind, bool namespaced)
{
    const Scope scope = namespaced ? Scope::Namespaced : Scope::Cluster;
    const std::lock_guard lock(otherResources().mutex);
    for (const Resource& known : otherResources().all) {
        if (known.group == group && known.plural == plural && known.apiKind == apiKind && known.scope == scope)
            return &known;
    }
    otherResources().all.push_back(
        {Kind::Other, group, plural, apiKind, {}, decodeMetadataOnly, scope, Need::Optional});
    return &otherResources().all.back();
}

} // namespace tidewatch

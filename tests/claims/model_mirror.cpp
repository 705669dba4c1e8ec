#include "tests/claims/model_mirror.h"

#include "core/mirror/records/claim.h"
#include "core/mirror/records/pod.h"
#include "core/mirror/records/surveyed.h"
#include "core/mirror/records/workload.h"
#include "core/operators/catalogue.h"
#include "core/operators/common/operator_deployment.h"
#include "core/operators/tidb_v1/records/tidb_cluster.h"
#include "tests/support/snapshots.h"

#include <algorithm>

namespace tidewatch::testing::model {
namespace {

const Resource* firstResourceOf(Kind kind)
{
    return *std::ranges::find(standardCatalogue().resources(), kind, &Resource::kind);
}

template <typename T>
std::shared_ptr<T> newRecord(const QString& name, int uid)
{
    static const Resource* const resource = firstResourceOf(T::kind);
    auto record = std::make_shared<T>();
    record->resource = resource;
    record->ns = resource->scope == Resource::Scope::Cluster ? QString() : modelNamespace;
    record->name = name;
    record->uid = QString::number(uid);
    return record;
}

QString tikvPodName(int ordinal)
{
    return u"db-tikv-"_s + QString::number(ordinal);
}

ObjectPtr clusterRecord(const ClusterResource& source)
{
    TidbComponent tikv{.type = TidbComponent::Type::TiKv,
                       .replicas = source.replicas,
                       .storage = {{.claimTemplate = u"tikv"_s}},
                       .suspended = source.suspended,
                       .deleteSlots = {source.deleteSlots.begin(), source.deleteSlots.end()},
                       .hasStatus = source.phase != Phase::Unset,
                       .phase = TidbComponent::Phase(source.phase),
                       .synced = source.synced,
                       .podsSeen = source.podsSeen};
    for (const auto& [id, store] : source.stores) {
        static const QStringList states{"Up", "Down", "Offline", "Tombstone"};
        (store.state == StoreState::Tombstone ? tikv.tombstones : tikv.members)
            .append({QString::number(id), tikvPodName(store.ordinal), store.state == StoreState::Up,
                     states[int(store.state)]});
    }
    for (const auto& [id, ordinal] : source.failures)
        tikv.failures.append({QString::number(id), tikvPodName(ordinal)});
    const TidbComponent pd{.replicas = 1,
                           .hasStatus = tikv.hasStatus,
                           .phase = TidbComponent::Phase::Normal,
                           .synced = source.synced,
                           .members = {{.healthy = true}}};

    auto cluster = newRecord<TidbCluster>(u"db"_s, source.uid);
    cluster->paused = source.paused;
    cluster->clusterId = source.database == 0 ? QString() : QString::number(source.database);
    cluster->components = {pd, tikv};
    return cluster;
}

ObjectPtr setRecord(const Ordinals& ordinals, const Resource* resource)
{
    auto set = newRecord<StatefulSet>(u"db-tikv"_s, 1);
    set->resource = resource;
    set->replicas = int(ordinals.size());
    set->claimTemplates = {{.name = u"tikv"_s}};
    for (int ordinal = 0; !ordinals.empty() && ordinal < *ordinals.rbegin(); ++ordinal) {
        if (!ordinals.contains(ordinal))
            set->deleteSlots.append(ordinal);
    }
    return set;
}

ObjectPtr podRecord(int ordinal)
{
    auto pod = newRecord<Pod>(tikvPodName(ordinal), ordinal);
    pod->phase = Pod::Phase::Running;
    pod->node = u"node"_s;
    pod->volumes = {{u"tikv"_s, PodVolume::Source::Claim, u"tikv-"_s + pod->name}};
    return pod;
}

std::array<ObjectPtr, 2> diskRecords(int ordinal, const Disk& disk)
{
    static const StringMap labels{{"app.kubernetes.io/name", "tidb-cluster"},
                                  {"app.kubernetes.io/managed-by", "tidb-operator"},
                                  {"app.kubernetes.io/instance", "db"},
                                  {"app.kubernetes.io/component", "tikv"}};
    auto claim = newRecord<Claim>(u"tikv-"_s + tikvPodName(ordinal), disk.uid);
    auto volume = newRecord<Volume>(u"pv-"_s + claim->uid, -disk.uid);
    claim->labels = labels;
    claim->phase = Claim::Phase::Bound;
    claim->volumeName = volume->name;
    if (disk.storeLabel != 0)
        claim->labels.insert(u"tidb.pingcap.com/store-id"_s, QString::number(disk.storeLabel));
    if (disk.databaseLabel != 0)
        claim->labels.insert(u"tidb.pingcap.com/cluster-id"_s, QString::number(disk.databaseLabel));
    if (disk.markedAt)
        claim->annotations.insert(u"tidb.pingcap.com/pvc-defer-deleting"_s, formatTime(timeOf(*disk.markedAt)));
    if (disk.tombstoneSeen)
        claim->annotations.insert(u"tidb.pingcap.com/scale-in-time"_s, formatTime(timeOf(0)));
    volume->disks = {{.address = volume->name + u'/'}};
    volume->phase = Volume::Phase::Bound;
    volume->policy = ReclaimPolicy::Retain;
    volume->claim = claim->ref();
    return {claim, volume};
}

ObjectPtr twinRecord(const Disk& disk)
{
    auto twin = newRecord<Volume>(u"twin-%1"_s.arg(disk.uid), 0);
    twin->disks = {{.address = u"pv-%1/"_s.arg(disk.uid)}};
    return twin;
}

ObjectPtr cloneRecord(int ordinal)
{
    auto clone = std::make_shared<ForeignClone>();
    clone->resource = &surveyedResource(Kind::ForeignClone);
    clone->ns = u"lab"_s;
    clone->name = u"copy-%1"_s.arg(ordinal);
    clone->source = {.ns = modelNamespace, .name = u"tikv-"_s + tikvPodName(ordinal)};
    return clone;
}

ObjectPtr operatorRecord(bool running)
{
    auto deployment = newRecord<OperatorDeployment>(u"tidb-controller-manager"_s, 2);
    deployment->labels = {{u"app.kubernetes.io/component"_s, u"controller-manager"_s}};
    deployment->image = u"pingcap/tidb-operator:v1.6.1"_s;
    deployment->readyReplicas = running ? 1 : 0;
    return deployment;
}

} // namespace

Time timeOf(int minutes)
{
    return std::chrono::sys_days(2026y / 1 / 1) + std::chrono::minutes(minutes);
}

ModelMirror::ModelMirror(bool advancedSet, bool operatorInSight)
    : m_setResource(standardCatalogue().find(advancedSet ? u"apps.pingcap.com"_s : u"apps"_s, u"StatefulSet"_s))
    , m_operatorInSight(operatorInSight)
{
    static const Snapshot allLive = snapshotOf({});
    m_snapshot = allLive;
    // As under -n, claims are followed in one namespace only.
    const Resource& claims = *firstResourceOf(Kind::Claim);
    m_snapshot.setScope({modelNamespace});
    m_snapshot.setCoverage(claims, {}, {});
    m_snapshot.setCoverage(claims, modelNamespace, {.state = Coverage::State::Live});
}

void ModelMirror::replace(const Resource* resource, const ObjectPtr& object)
{
    if (object)
        return m_snapshot.put(object);
    for (const ObjectPtr& old : m_snapshot.collection(*resource, {}))
        m_snapshot.remove(old);
}

void ModelMirror::update(const Objects& objects)
{
    if (objects.cluster != m_shown.cluster)
        replace(firstResourceOf(TidbCluster::kind), objects.cluster ? clusterRecord(*objects.cluster) : nullptr);
    if (objects.set != m_shown.set)
        replace(m_setResource, objects.set ? setRecord(*objects.set, m_setResource) : nullptr);
    if (objects.operatorRunning != m_shown.operatorRunning && m_operatorInSight)
        m_snapshot.put(operatorRecord(objects.operatorRunning));
    for (const int ordinal : m_shown.pods) {
        if (!objects.pods.contains(ordinal))
            m_snapshot.remove(podRecord(ordinal));
    }
    for (const int ordinal : objects.pods) {
        if (!m_shown.pods.contains(ordinal))
            m_snapshot.put(podRecord(ordinal));
    }
    for (const auto& [ordinal, disk] : m_shown.disks) {
        if (!objects.disks.contains(ordinal)) {
            m_snapshot.remove(diskRecords(ordinal, disk).front());
            m_snapshot.remove(cloneRecord(ordinal));
        }
    }
    for (const auto& [ordinal, disk] : objects.disks) {
        if (m_shown.disks.contains(ordinal) && m_shown.disks.at(ordinal) == disk)
            continue;
        for (const ObjectPtr& record : diskRecords(ordinal, disk))
            m_snapshot.put(record);
        (m_snapshot.*(disk.twinned ? &Snapshot::put : &Snapshot::remove))(twinRecord(disk));
        (m_snapshot.*(disk.cloned ? &Snapshot::put : &Snapshot::remove))(cloneRecord(ordinal));
    }
    m_shown = objects;
}

void showAsItWas(Snapshot& view, Kind kind, const Snapshot& past, Coverage::State state)
{
    for (const Resource* resource : standardCatalogue().resources() + surveyedResources()) {
        if (resource->kind != kind)
            continue;
        for (const ObjectPtr& object : view.collection(*resource, {}))
            view.remove(object);
        for (const ObjectPtr& object : past.collection(*resource, {}))
            view.put(object);
        if (state != Coverage::State::Live)
            view.setCoverage(*resource, kind == Kind::Claim ? modelNamespace : QString(), {.state = state});
    }
}

} // namespace tidewatch::testing::model

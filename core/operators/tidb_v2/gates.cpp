#include "core/base/text.h"
#include "core/domain/image.h"
#include "core/operators/common/drain.h"
#include "core/operators/tidb_v2/facts.h"
#include "core/operators/tidb_v2/operator.h"

#include <algorithm>

namespace tidewatch::tidb_v2 {
namespace {

/// The changes of one group. Each group has a pass of its own.
class GroupGates {
public:
    GroupGates(const Snapshot& snapshot, const ClusterSummary& database, const TidbV2Cluster& cluster,
               const ComponentSummary& component, const TidbV2Group& group)
        : m_snapshot(snapshot)
        , m_database(database)
        , m_cluster(cluster)
        , m_component(component)
        , m_group(group)
        , m_instances(instancesOf(snapshot, group))
    {
    }

    std::optional<Gate> first(Time now) const
    {
        if (m_group.runningVersion.isEmpty() && m_group.replicas > 0 && m_component.ready < m_component.desired)
            return underway(Verdict::Start, m_group.created).generalGate();
        for (const TidbV2Instance* instance : m_instances) {
            if (instance->offline || instance->storeState == "Removing"_L1)
                return drainGate(*instance, now);
        }
        if (isRolling(m_group))
            return upgradeGate();
        if (m_instances.size() != m_group.replicas)
            return underway(m_instances.size() > m_group.replicas ? Verdict::ScaleIn : Verdict::ScaleOut).generalGate();
        for (const TidbV2Instance* instance : m_instances) {
            if (const MemberSummary* member = m_component.member(podName(*instance));
                member && member->state == MemberState::Away && hasNeverServed(*instance))
                return Underway{m_snapshot, m_database, m_component, Verdict::ScaleOut, instance->created}.gateAt(
                    *member);
        }
        return std::nullopt;
    }

private:
    Underway underway(Verdict change, std::optional<Time> earliest = {}) const
    {
        std::optional<Time> began = std::max(earliest, m_group.specWritten);
        // The cluster may only just have been resumed.
        if (began)
            began = std::max(began, m_cluster.specWritten);
        return {m_snapshot, m_database, m_component, change, began};
    }

    bool hasNeverServed(const TidbV2Instance& instance) const
    {
        const Condition* ready = findCondition(instance.conditions, u"Ready"_s);
        return instance.id.isEmpty() && instance.created - m_group.created > 1min
            && (!ready || (!ready->isTrue && ready->since < instance.created + 2min));
    }

    std::optional<Gate> drainGate(const TidbV2Instance& instance, Time now) const
    {
        const MemberSummary* store = m_component.member(podName(instance));
        const Condition* offlined = findCondition(instance.conditions, u"Offlined"_s);
        if (!store || (offlined && offlined->isTrue))
            return std::nullopt;
        Underway scaleIn = underway(Verdict::ScaleIn);
        if (offlined && offlined->since)
            scaleIn.began = offlined->since;
        Gate gate = health::drainGate(scaleIn, *store);
        if (offlined && !offlined->message.isEmpty())
            gate.evidence.append(u"The operator says \"%1\"."_s.arg(offlined->message));
        if (m_component.drainObstacle.isEmpty()) {
            gate.since = gate.since.value_or(now);
            return gate;
        }
        gate.reset = reset();
        gate.advice = gate.reset
            ? u"Put the group's replicas back, and the operator cancels the drain."_s
            : u"Add stores, or bring back those that are away, so that the data has somewhere to go."_s;
        return gate;
    }

    /// Each replica more takes back one instance that is going offline. One that was deleted cannot be taken back.
    std::optional<ReplicaReset> reset() const
    {
        const bool gone = std::ranges::any_of(m_instances, [](const TidbV2Instance* instance) {
            const Condition* offlined = findCondition(instance->conditions, u"Offlined"_s);
            return instance->deleting || instance->storeState == "Removed"_L1 || (offlined && offlined->isTrue);
        });
        if (gone || m_instances.size() <= m_group.replicas || m_group.observedGeneration < m_group.generation
            || statusDoubt(m_snapshot, m_cluster))
            return std::nullopt;
        return ReplicaReset{.owner = m_group.ref(),
                            .pointer = u"/spec/replicas"_s,
                            .from = m_group.replicas,
                            .to = int(m_instances.size()),
                            .effects = {u"The operator cancels the drain in PD, and the group keeps its %1."_s.arg(
                                counted(m_instances.size(), u"store"_s))}};
    }

    /// A group takes a new version only once those before it have that version and are healthy.
    std::optional<Gate> upgradeGate() const
    {
        static const QStringList order{"pd", "tso", "scheduling", "scheduler", "tiflash", "tikv", "tidb"};
        const Underway upgrade = underway(Verdict::Upgrade);
        if (m_group.runningVersion == m_group.version
            || (m_group.updatedReplicas > 0 && m_group.currentRevision != m_group.updateRevision))
            return upgrade.generalGate();
        for (const TidbV2Group* earlier : groupsOf(m_snapshot, m_cluster)) {
            const qsizetype place = order.indexOf(earlier->component());
            if (place < 0 || place >= order.indexOf(m_group.component()))
                continue;
            if (isRolling(*earlier))
                return std::nullopt;
            if (std::optional<Gate> gate = gateBehind(upgrade, *earlier))
                return gate;
        }
        return upgrade.generalGate();
    }

    std::optional<Gate> gateBehind(const Underway& upgrade, const TidbV2Group& earlier) const
    {
        const QString title = earlier.resource->apiKind + u' ' + earlier.name;
        const std::optional<QVersionNumber> theirs = parseRelease(earlier.version);
        if (theirs && theirs < parseRelease(m_group.version)) {
            Gate gate = upgrade.gate(
                u"it waits for %1 to have %2, and that is set to %3"_s.arg(title, m_group.version, earlier.version));
            gate.related = {earlier.ref()};
            gate.advice
                = u"Set the version of %1 too. The operator upgrades PD, TiFlash, TiKV and TiDB in that order."_s.arg(
                    title);
            return gate;
        }
        const ComponentSummary* component = m_database.component(earlier.component());
        const MemberSummary* away = component ? memberIn(*component, MemberState::Away) : nullptr;
        return away && upgrade.began ? std::optional(upgrade.gateAt(*away)) : std::nullopt;
    }

    const Snapshot& m_snapshot;
    const ClusterSummary& m_database;
    const TidbV2Cluster& m_cluster;
    const ComponentSummary& m_component;
    const TidbV2Group& m_group;
    QList<const TidbV2Instance*> m_instances;
};

} // namespace

QList<Gate> TidbV2Operator::gates(const Snapshot& snapshot, const ClusterSummary& database, Time now) const
{
    const auto* cluster = snapshot.find<TidbV2Cluster>(database.object);
    if (cluster->paused || cluster->suspended)
        return {};
    QList<Gate> gates;
    const QList<const TidbV2Group*> groups = groupsOf(snapshot, *cluster);
    for (const ComponentSummary& component : database.components) {
        for (const TidbV2Group* group : groups) {
            if (group->component() != component.name)
                continue;
            if (const std::optional<Gate> gate = GroupGates(snapshot, database, *cluster, component, *group).first(now))
                gates.append(*gate);
        }
        // Those that start later need this one.
        if (!gates.isEmpty() && gates.last().change == Verdict::Start)
            break;
    }
    return gates;
}

} // namespace tidewatch::tidb_v2

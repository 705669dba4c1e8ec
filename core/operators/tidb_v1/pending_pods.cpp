#include "core/base/lists.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/domain/image.h"
#include "core/mirror/records/pod.h"
#include "core/operators/tidb_v1/pending.h"

#include <algorithm>

namespace tidewatch::tidb_v1 {
namespace {

/// One component: what its spec wants, beside its StatefulSet and pods.
class PodComparison : public Comparison {
public:
    using Comparison::Comparison;

    QList<PendingChange> changes() const
    {
        if (m_component.suspended)
            return m_set ? QList{suspension(m_name)} : QList<PendingChange>();
        if (!m_set && !m_snapshot.isKnown(Kind::StatefulSet, m_cluster.ns))
            return {};
        QList<PendingChange> changes = m_set ? scalings(*m_set) : start();
        const qsizetype before = changes.size();
        for (const std::optional<PendingChange>& change : {newImage(), newResources()}) {
            if (change)
                changes.append(*change);
        }
        if (changes.size() == before && isRollingOut()) {
            changes.append(restart(PendingChange::Type::Rollout,
                                   u"rolling a new configuration or pod template out to %1"_s.arg(m_name.title)));
        }
        return changes;
    }

private:
    QList<PendingChange> start() const
    {
        const int wanted = wantedReplicas(m_component);
        if (wanted == 0)
            return {};
        return {{.type = PendingChange::Type::Start,
                 .component = m_name.key,
                 .to = QString::number(wanted),
                 .clause = u"creating the StatefulSet of %1, with %2"_s.arg(m_name.title, counted(wanted, u"pod"_s))}};
    }

    /// With delete slots, members can leave and others join at once.
    QList<PendingChange> scalings(const StatefulSet& set) const
    {
        const bool holdsData = m_component.isListedByPd() || m_component.type == TidbComponent::Type::Pump;
        const Leaver leaver = holdsData ? Leaver::LeavesClaims : Leaver::Stateless;
        const int wanted = wantedReplicas(m_component);
        const int staying = m_component.deleteSlots.isEmpty() && set.deleteSlots.isEmpty()
            ? std::min(set.replicas, wanted)
            : set.replicas - int(leavingOrdinals(m_snapshot, m_cluster, m_component).size());
        QList<PendingChange> changes;
        if (staying < set.replicas)
            changes.append(scaling(m_name, set.replicas, staying, leaver));
        if (staying < wanted)
            changes.append(scaling(m_name, staying, wanted, leaver));
        return changes;
    }

    PendingChange restart(PendingChange::Type type, const QString& doing) const
    {
        return {.type = type,
                .component = m_name.key,
                .clause = doing + ", which restarts its pods",
                .effect = PendingChange::Effect::StopsPods};
    }

    bool isRollingOut() const
    {
        return m_set && m_set->currentRevision != m_set->updateRevision
            && m_set->updatedReplicas < m_set->existingReplicas;
    }

    const ContainerTemplate* mainContainer() const
    {
        return m_set ? firstWith(m_set->containers, &ContainerTemplate::name, m_name.key) : nullptr;
    }

    /// A webhook may move a pod's image to a mirror, so only its tag counts.
    QString outdatedPodTag(const QString& wanted) const
    {
        for (const int ordinal : wantedOrdinals(m_snapshot, m_cluster, m_component)) {
            const Pod* pod = m_snapshot.find<Pod>(m_cluster.ns, m_cluster.podName(m_component, ordinal));
            for (const Container& container : pod ? pod->containers : QList<Container>()) {
                const QString tag = container.name == m_name.key ? imageTag(container.image) : QString();
                if (!tag.isEmpty() && tag != wanted)
                    return tag;
            }
        }
        return {};
    }

    std::optional<PendingChange> newImage() const
    {
        const QString& wanted = m_component.image;
        const QString tag = imageTag(wanted);
        // An older recording has a mask in place of the repository.
        if (wanted.isEmpty() || (holdsMask(wanted) && tag.isEmpty()))
            return std::nullopt;
        const ContainerTemplate* container = mainContainer();
        if (container && container->image != wanted) {
            const QString running = imageTag(container->image);
            if (tag.isEmpty() || running.isEmpty())
                return versionChange(m_name, container->image, wanted);
            if (running != tag)
                return versionChange(m_name, running, tag);
        }
        // The operator changes the template first, and then lets one pod after another follow.
        if (const QString old = tag.isEmpty() ? QString() : outdatedPodTag(tag); !old.isEmpty())
            return versionChange(m_name, old, tag);
        if (!container || container->image == wanted || holdsMask(wanted))
            return std::nullopt;
        PendingChange change = restart(PendingChange::Type::Image,
                                       u"moving %1 from image %2 to %3"_s.arg(m_name.title, container->image, wanted));
        change.from = container->image;
        change.to = wanted;
        return change;
    }

    std::optional<PendingChange> newResources() const
    {
        const ContainerTemplate* container = mainContainer();
        if (!container || !container->resources || !m_component.resources
            || container->resources == m_component.resources)
            return std::nullopt;
        return restart(PendingChange::Type::Resources, u"changing the CPU or memory of %1"_s.arg(m_name.title));
    }
};

} // namespace

QList<int> leavingOrdinals(const Snapshot& snapshot, const TidbCluster& cluster, const TidbComponent& component)
{
    const auto* set = statefulSetOf(snapshot, cluster, component);
    if (!set || component.suspended)
        return {};
    const QList<int> wanted = wantedOrdinals(snapshot, cluster, component);
    return allWhere(set->ordinals(), [&](int ordinal) { return !std::ranges::binary_search(wanted, ordinal); });
}

QList<PendingChange> pendingForPods(const Snapshot& snapshot, const TidbCluster& cluster,
                                    const TidbComponent& component)
{
    return PodComparison(snapshot, cluster, component).changes();
}

} // namespace tidewatch::tidb_v1

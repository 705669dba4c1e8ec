#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/domain/ordinal.h"
#include "core/domain/versions.h"
#include "core/mirror/records/workload.h"
#include "core/operators/common/member.h"
#include "core/operators/common/tidb.h"
#include "core/operators/tidb_v1/facts.h"
#include "core/operators/tidb_v1/operator.h"

#include <QSet>

#include <algorithm>

namespace tidewatch::tidb_v1 {
namespace {

const QString pdOutOfReach = u"the operator cannot reach PD, though most PD pods run steadily"_s;

/// Weighs a component's spec, status, StatefulSet and pods against each other.
class ComponentReader {
    using Type = TidbComponent::Type;
    using Phase = TidbComponent::Phase;
    using Says = health::Testimony::Says;

public:
    ComponentReader(const health::Survey& survey, const TidbCluster& cluster, const TidbComponent& component)
        : m_survey(survey)
        , m_cluster(cluster)
        , m_component(component)
        , m_setName(cluster.statefulSetName(component))
        , m_set(survey.snapshot.find<StatefulSet>(cluster.ns, m_setName))
        , m_setOrdinals(m_set ? m_set->ordinals() : QList<int>())
        , m_wanted(wantedOrdinals(survey.snapshot, cluster, component))
        , m_starting(isStarting())
        , m_doubt(survey.gapIn({TidbCluster::kind}))
    {
        const bool unused = m_wanted.isEmpty() && component.members.isEmpty();
        if (!m_doubt && !m_starting && !unused)
            m_doubt = syncFault(survey.snapshot, cluster, component);
        if (component.type == Type::Pd && m_doubt == notRefreshed(component) && runsSteadily())
            m_doubt = pdOutOfReach;
        for (const TidbComponent::Member& entry : component.members)
            m_entries[entry.pod].append(&entry);
    }

    ComponentSummary read(const health::TidbRole& role) const
    {
        const ComponentSummary summary{
            .name = role.name, .desired = wantedReplicas(m_component), .title = role.title, .members = members()};
        health::ComponentEvidence evidence{
            .duty = role.duty, .stopped = m_component.suspended, .doubt = m_doubt, .change = change(summary)};
        // Peers that a frozen status calls unhealthy may have recovered.
        evidence.peers = int(m_component.peers.size());
        evidence.peersUp = int(std::ranges::count_if(m_component.peers, [this](const TidbComponent::Member& peer) {
            return m_doubt || peer.healthy || peer.state == "Offline"_L1;
        }));
        evidence.copies = copiesOf(m_survey.snapshot, m_cluster);
        evidence.drainDeadline = m_survey.now - health::patience;
        evidence.drainRemedy
            = u"Raise replicas again. That alone does not cancel the removal, so also run \"store cancel-delete\" for the store in pd-ctl, before it becomes Tombstone."_s;
        if (role.duty != health::Duty::AnyOne)
            evidence.abstainers = outsiders(summary);
        return health::judgeComponent(summary, evidence);
    }

    /// Those that are away, and that PD does not list as members or stores.
    QStringList outsiders(const ComponentSummary& summary) const
    {
        QStringList names;
        for (const MemberSummary& member : summary.members) {
            if (member.state == MemberState::Away && !m_entries.isEmpty() && !m_entries.contains(member.name)
                && member.storeId.isEmpty())
                names.append(member.name);
        }
        return names;
    }

private:
    /// Whether a majority of its pods are Ready, and not just between two crashes.
    bool runsSteadily() const
    {
        return std::ranges::count_if(m_wanted,
                                     [this](int ordinal) {
                                         const Pod* pod = podAt(ordinal);
                                         return pod && pod->isServing() && !pod->isBetweenCrashes(m_survey.now);
                                     })
            > m_wanted.size() / 2;
    }

    /// Being created, or resumed after a suspension: a status with no members is then no cause for doubt.
    bool isStarting() const
    {
        if (!m_component.members.isEmpty() || m_component.suspended || m_wanted.isEmpty() || m_cluster.paused)
            return false;
        if (m_set && !m_survey.isRecent(m_set->created))
            return false;
        if (const Pod* first = podAt(m_wanted.first()); first && !m_survey.isRecent(first->created))
            return false;
        if (installationOf(m_survey.snapshot, m_cluster).running == false)
            return false;
        if (const auto block = blockedSync(m_survey.snapshot, m_cluster); block && block->component <= m_component.type)
            return false;
        return m_survey.isRecent(m_cluster.created)
            || std::ranges::any_of(m_cluster.components, &TidbComponent::hasStatus);
    }

    const Pod* podAt(int ordinal) const
    {
        const Pod* pod = m_survey.pod(m_cluster.podName(m_component, ordinal));
        return pod && !health::hasTidbV2Labels(*pod) ? pod : nullptr;
    }

    bool isInSet(int ordinal) const { return std::ranges::binary_search(m_setOrdinals, ordinal); }

    QStringList claimsAt(int ordinal) const { return m_component.claimsOf(m_cluster.podName(m_component, ordinal)); }

    /// Every ordinal that is wanted, or that has a pod, a store or a claim.
    QList<int> ordinalsInSight() const
    {
        QSet<int> ordinals(m_wanted.begin(), m_wanted.end());
        const auto add = [&](const QString& stem, const QString& name) {
            if (const std::optional<int> ordinal = ordinalAfter(stem, name))
                ordinals.insert(*ordinal);
        };
        for (const TidbComponent::Member& entry : m_component.members)
            add(m_setName, entry.pod);
        for (const Pod* pod : m_survey.snapshot.lookUp<Pod>(m_cluster.ns, Index::InstanceLabel, m_cluster.instance()))
            add(m_setName, pod->name);
        QStringList claimStems;
        for (const TidbComponent::Storage& storage : m_component.storage)
            claimStems.append(storage.claimTemplate + u'-' + m_setName);
        for (const Claim* claim :
             m_survey.snapshot.lookUp<Claim>(m_cluster.ns, Index::InstanceLabel, m_cluster.instance())) {
            for (const QString& stem : std::as_const(claimStems))
                add(stem, claim->name);
        }
        QList<int> sorted = ordinals.values();
        std::ranges::sort(sorted);
        return sorted;
    }

    /// A pod that lost its disk has two stores. The one that is up, or else the newest, is its own.
    const TidbComponent::Member* entryOf(const QString& pod) const
    {
        const QList<const TidbComponent::Member*> entries = m_entries.value(pod);
        const auto best = std::ranges::max_element(entries, {}, [](const TidbComponent::Member* entry) {
            return std::pair(entry->healthy, entry->id.toULongLong());
        });
        return best == entries.end() ? nullptr : *best;
    }

    health::Testimony testimonyOf(const TidbComponent::Member* entry) const
    {
        if (!entry)
            return {Says::Unwell,
                    m_component.hasStores() ? u"without a store in PD"_s : u"missing from the operator's status"_s};
        if (entry->healthy)
            return {Says::Up};
        if (entry->state == "Offline"_L1)
            return {Says::Leaving, entry->state, entry->since};
        return {entry->state == "Down"_L1 ? Says::Lost : Says::Unwell,
                entry->state.isEmpty() ? u"unhealthy"_s : entry->state, entry->since};
    }

    /// The operator labels a member's claims once it has joined.
    bool hasJoinedBefore(int ordinal) const
    {
        return std::ranges::any_of(claimsAt(ordinal), [this](const QString& name) {
            const auto* claim = m_survey.snapshot.find<Claim>(m_cluster.ns, name);
            return claim
                && (claim->labels.contains(u"tidb.pingcap.com/store-id"_s)
                    || claim->labels.contains(u"tidb.pingcap.com/member-id"_s));
        });
    }

    health::Excuse excuseOf(int ordinal, const Pod* pod, const TidbComponent::Member* entry) const
    {
        using health::Excuse;
        const bool scaling = !m_doubt && m_component.phase == Phase::Scale;
        if (m_starting)
            return Excuse::Newcomer;
        if (!entry && (scaling || (!pod && m_set && !isInSet(ordinal))))
            return Excuse::Queued;
        if (!entry && pod && !hasJoinedBefore(ordinal))
            return Excuse::Newcomer;
        // TiDB's members are listed from the moment that they are wanted.
        const bool justMade = m_set && m_survey.isRecent(m_set->created) && entry && !entry->healthy
            && m_survey.isRecent(entry->since.value_or(m_set->created));
        if (m_component.type == Type::TiDb
            && (pod ? (scaling || justMade) && m_survey.isRecent(pod->created) : justMade))
            return Excuse::Newcomer;
        return !m_doubt && m_component.phase == Phase::Upgrade ? Excuse::Restart : Excuse::None;
    }

    MemberSummary identityOf(const QString& name, const TidbComponent::Member* entry) const
    {
        MemberSummary member{.name = name};
        if (entry && m_component.hasStores())
            member.storeId = entry->id;
        if (!entry || m_doubt)
            return member;
        if (m_component.type == Type::TiKv)
            member.leaderCount = entry->leaderCount;
        member.leads = entry->leader;
        if (entry->leader)
            member.role = m_component.type == Type::TiCdc ? u"owner"_s : u"leader"_s;
        return member;
    }

    std::optional<MemberSummary> memberAt(int ordinal) const
    {
        const QString name = m_cluster.podName(m_component, ordinal);
        const Pod* pod = podAt(ordinal);
        const TidbComponent::Member* entry = entryOf(name);
        const qsizetype rank = std::ranges::lower_bound(m_wanted, ordinal) - m_wanted.begin();
        const bool wanted = m_wanted.value(rank, -1) == ordinal;
        if (!wanted && !pod && !entry && !isInSet(ordinal)) {
            const MemberSummary retired = health::retiredMember(m_survey, name, claimsAt(ordinal));
            return retired.claims.isEmpty() ? std::nullopt : std::optional(retired);
        }
        MemberSummary member = identityOf(name, entry);
        if (wanted && rank >= m_component.replicas && member.role.isEmpty())
            member.role = m_component.failures.isEmpty() ? u"spare"_s : u"failover"_s;
        return health::judgeMember(m_survey, member,
                                   {.pod = pod,
                                    .container = m_component.name(),
                                    .claims = claimsAt(ordinal),
                                    .wanted = wanted,
                                    .stopped = m_component.suspended,
                                    .statusTrusted = !m_doubt,
                                    .testimony = testimonyOf(entry),
                                    .excuse = excuseOf(ordinal, pod, entry)});
    }

    QList<MemberSummary> members() const
    {
        const QList<int> ordinals = ordinalsInSight();
        QList<MemberSummary> members;
        members.reserve(ordinals.size());
        for (const int ordinal : ordinals) {
            if (std::optional<MemberSummary> member = memberAt(ordinal))
                members.append(std::move(*member));
        }
        for (const TidbComponent::Member& entry : m_component.members) {
            if (m_component.hasStores() && !m_doubt && !entry.healthy && entryOf(entry.pod) != &entry)
                members.append(health::judgeMember(m_survey, identityOf("store " + entry.id, &entry),
                                                   {.wanted = false, .testimony = testimonyOf(&entry)}));
        }
        return members;
    }

    int updatedMembers(const ComponentSummary& summary) const
    {
        return int(std::ranges::count_if(summary.members, [this](const MemberSummary& member) {
            const Pod* pod = m_survey.pod(member.name);
            if (!pod || !member.up)
                return false;
            return m_set ? pod->labels.value(u"controller-revision-hash"_s) == m_set->updateRevision
                         : member.version == m_component.version;
        }));
    }

    std::optional<health::Change> change(const ComponentSummary& summary) const
    {
        if (m_starting)
            return health::creationOf(summary);
        if (m_component.phase == Phase::Upgrade)
            return health::rolloutOf(summary, m_component.version,
                                     m_survey.podGap && m_set ? m_set->updatedReplicas : updatedMembers(summary));
        if (m_component.replacingVolumes)
            return health::Change{summary.title + "'s volumes are being replaced"};
        const bool showsInMembers = std::ranges::any_of(summary.members, [](const MemberSummary& member) {
            return member.state == MemberState::Joining || member.state == MemberState::Leaving;
        });
        if (m_component.phase == Phase::Scale && !showsInMembers)
            return health::Change{
                u"%1 is being scaled to %2"_s.arg(summary.title, counted(summary.desired, u"member"_s))};
        return std::nullopt;
    }

    const health::Survey& m_survey;
    const TidbCluster& m_cluster;
    const TidbComponent& m_component;
    QString m_setName;
    const StatefulSet* m_set;
    QList<int> m_setOrdinals;
    QList<int> m_wanted;
    bool m_starting;
    std::optional<QString> m_doubt;
    QHash<QString, QList<const TidbComponent::Member*>> m_entries;
};

QStringList notesAbout(const TidbCluster& cluster)
{
    QStringList notes;
    if (cluster.paused)
        notes.append(u"Paused: the operator applies no change to its StatefulSets or Services."_s);
    if (cluster.recoveryMode)
        notes.append(u"In recovery mode: a restore is at work on it."_s);
    if (cluster.joins)
        notes.append(u"Joins the PD of %1."_s.arg(cluster.joins->path()));
    for (const TidbComponent& component : cluster.components) {
        const QStringList failed = textsOf(component.failures, &TidbComponent::Failure::pod);
        if (!failed.isEmpty())
            notes.append(u"%1 has failed over from %2."_s.arg(component.title(), listed(failed)));
    }
    return notes;
}

void setVersions(ClusterSummary& summary, const TidbCluster& cluster)
{
    using Type = TidbComponent::Type;
    health::VersionTally versions;
    versions.add({}, cluster.version);
    for (const ComponentSummary& component : std::as_const(summary.components)) {
        const std::optional<Type> type = parseTidbComponent(component.name);
        const TidbComponent* declared = type ? cluster.component(*type) : nullptr;
        if (!declared || !health::sharesTidbVersion(component))
            continue;
        for (const MemberSummary& member : component.members)
            versions.add(member.version, declared->version);
    }
    versions.applyTo(summary);
}

void tellOfPdOutOfReach(ClusterSummary& summary, const TidbCluster& cluster)
{
    if (summary.reason != pdOutOfReach)
        summary.reason += "; " + pdOutOfReach;
    const QString path = u"the network policies between the operator and Service %1-pd"_s.arg(cluster.name);
    summary.advice = u"PD itself may be well, so do not restart it. Check %1. The operator's log has the error."_s.arg(
        cluster.tls ? u"the certificate in Secret %1-cluster-client-secret, then %2"_s.arg(cluster.name, path) : path);
}

ClusterSummary summarize(const Operator* self, const health::Survey& survey, const TidbCluster& cluster)
{
    const std::optional<QVersionNumber> release = installationOf(survey.snapshot, cluster).version;
    health::ClusterJudge judge({.object = cluster.ref(),
                                .runBy = self,
                                .operatorVersion = release ? release->toString() : QString(),
                                .created = cluster.created,
                                .notes = notesAbout(cluster)});
    // The record holds PD's microservices only in that mode.
    const bool microservices
        = cluster.component(TidbComponent::Type::Tso) || cluster.component(TidbComponent::Type::Scheduling);
    health::addTidbComponents(
        judge, microservices, [&](const health::TidbRole& role) -> std::optional<ComponentSummary> {
            const std::optional<TidbComponent::Type> type = parseTidbComponent(QString(role.name));
            const TidbComponent* component = type ? cluster.component(*type) : nullptr;
            if (!component)
                return std::nullopt;
            const ComponentReader reader(survey, cluster, *component);
            ComponentSummary summary = reader.read(role);
            if (const QStringList outsiders = reader.outsiders(summary);
                role.duty == health::Duty::Majority && !outsiders.isEmpty())
                judge.note(u"Not members of PD, and so without a vote: %1."_s.arg(listed(outsiders)));
            return summary;
        });
    ClusterSummary summary = judge.verdict(cluster.deleting.has_value());
    if (summary.needsAttention() && summary.components.value(0).reason == pdOutOfReach)
        tellOfPdOutOfReach(summary, cluster);
    setVersions(summary, cluster);
    return summary;
}

} // namespace

QList<ClusterSummary> TidbV1Operator::clusters(const Snapshot& snapshot, const QString& ns, Time now) const
{
    QList<ClusterSummary> summaries;
    for (const TidbCluster* cluster : snapshot.all<TidbCluster>(ns))
        summaries.append(summarize(this, {snapshot, ns, now}, *cluster));
    return summaries;
}

} // namespace tidewatch::tidb_v1

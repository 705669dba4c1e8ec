#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/domain/gate.h"
#include "core/domain/image.h"
#include "core/domain/versions.h"
#include "core/operators/cloudnative_pg/facts.h"
#include "core/operators/cloudnative_pg/operator.h"
#include "core/operators/common/component.h"
#include "core/operators/common/member.h"

#include <algorithm>

namespace tidewatch::cloudnative_pg {
namespace {

/// Judges one Cluster. Its phase can stay healthy while pods are missing, so it only ever adds to what they show.
class HealthReader {
public:
    HealthReader(const health::Survey& survey, const Cluster& cluster)
        : m_survey(survey)
        , m_cluster(cluster)
        , m_instances(instancesOf(survey.snapshot, cluster))
        , m_doubt(doubt())
    {
    }

    ClusterSummary read(ClusterSummary summary) const
    {
        const ComponentSummary postgres = readComponent();
        health::ClusterJudge judge(std::move(summary));
        judge.add(postgres, health::Weight::Vital);
        for (const QString& note : notes())
            judge.note(note);
        summary = judge.verdict(m_cluster.deleting.has_value());

        health::VersionTally versions;
        versions.add({}, postgres.wantedVersion);
        for (const MemberSummary& member : postgres.members)
            versions.add(member.version, postgres.wantedVersion);
        versions.applyTo(summary);
        return summary;
    }

private:
    using Phase = Cluster::Phase;

    std::optional<QString> doubt() const
    {
        if (m_cluster.phase == Phase::Unknown)
            return m_cluster.describePhase() + ", which Tidewatch does not know";
        if (m_cluster.phase == Phase::Unset && !m_survey.isRecent(m_cluster.created))
            return u"CloudNativePG has written no status for it"_s;
        return statusDoubt(m_survey.snapshot, m_cluster);
    }

    /// Hibernation waits for a healthy cluster, and then takes its pods.
    bool isHibernated() const
    {
        return m_cluster.wantsHibernation
            && (m_cluster.phase == Phase::Healthy
                || (!m_survey.podGap && std::ranges::none_of(m_instances, &Instance::pod)));
    }

    bool isRecent(const std::optional<Time>& time) const { return time && m_survey.isRecent(*time); }

    /// A job fills a new instance's claims before it gets a pod, which for a large database takes hours.
    bool isBeingFilled(const Claim& claim) const
    {
        return claim.annotations.value(claimStatusAnnotation) == "initializing"_L1
            && std::ranges::any_of(
                   m_survey.snapshot.lookUp<Pod>(claim.ns, Index::ClaimName, claim.name),
                   [](const Pod* job) { return job->phase == Pod::Phase::Running && job->waitingReason.isEmpty(); });
    }

    health::Excuse excuseOf(const Instance& instance) const
    {
        const Claim* claim = instance.claims.value(0);
        const Phase phase = m_cluster.phase;
        if (claim && !instance.pod && isBeingFilled(*claim))
            return health::Excuse::Queued;
        if (claim && m_survey.isRecent(claim->created))
            return health::Excuse::Newcomer;
        if (phase == Phase::Creating && instance.pod && &instance == &m_instances.last())
            return health::Excuse::Newcomer;
        const bool restarts = phase == Phase::Restarting || phase == Phase::Switchover || phase == Phase::Waiting;
        return restarts && (instance.pod || isRecent(m_cluster.unsettledSince)) && !m_doubt ? health::Excuse::Restart
                                                                                            : health::Excuse::None;
    }

    MemberSummary readMember(const Instance& instance) const
    {
        const bool isPrimary = instance.name == m_cluster.currentPrimary;
        const bool isFenced = m_cluster.isFenced(instance.name) && !isHibernated();
        const health::MemberEvidence evidence{
            .pod = m_survey.podGap ? nullptr : instance.pod,
            .container = u"postgres"_s,
            .claims = textsOf(instance.claims, &Claim::name),
            // A scale-in deletes the claims at once, and the pod holds them in place for a while.
            .wanted = m_instances.size() <= m_cluster.instances
                || std::ranges::any_of(instance.claims, [](const Claim* claim) { return !claim->deleting; }),
            .stopped = isFenced || isHibernated(),
            .statusTrusted = !m_doubt,
            .excuse = excuseOf(instance)};
        MemberSummary member = health::judgeMember(
            m_survey, {.name = instance.name, .role = isPrimary ? u"primary"_s : u"replica"_s, .leads = isPrimary},
            evidence);
        if (isFenced)
            std::tie(member.status, member.reason) = std::pair(u"Fenced"_s, instance.name + " is fenced");
        return member;
    }

    std::optional<health::Fault> complaint(const ComponentSummary& postgres) const
    {
        if (m_doubt)
            return std::nullopt;
        if (m_cluster.phase == Phase::OutOfSpace)
            return health::Fault{
                u"PostgreSQL has stopped for lack of disk space"_s,
                u"The operator grows no PVC in this state, and does not fail over. Raise the request of the full PVC itself, and then the size in the Cluster. Delete no WAL file."_s};
        if (m_cluster.phase == Phase::Stuck)
            return health::Fault{m_cluster.describePhase(),
                                 u"Until that is fixed, the operator may neither replace a pod nor fail over."_s};
        if (!m_cluster.unusableClaims.isEmpty() && !isRecent(m_cluster.unsettledSince))
            return health::Fault{u"the operator cannot use PVC %1"_s.arg(listed(m_cluster.unusableClaims, 3)),
                                 u"Its instance lacks one of its PVCs, or the Cluster no longer declares this one."_s};
        if (const MemberSummary* fenced = memberIn(postgres, MemberState::Stopped))
            return health::Fault{fenced->reason, unfencing()};
        const std::optional<Time> scaled = m_cluster.instancesOwner ? m_cluster.instancesOwner->time : std::nullopt;
        const bool anyJoins = memberIn(postgres, MemberState::Joining) != nullptr;
        if (m_instances.size() < m_cluster.instances && !m_survey.podGap && !anyJoins
            && !isRecent(m_cluster.unsettledSince) && !isRecent(scaled) && !m_survey.isRecent(m_cluster.created))
            return health::Fault{u"it has %1 of %2, and no other is being made"_s.arg(m_instances.size())
                                     .arg(counted(m_cluster.instances, u"instance"_s)),
                                 u"The operator's log says why."_s};
        return std::nullopt;
    }

    QString unfencing() const
    {
        return u"If that is no longer meant, take it out of the annotation cnpg.io/fencedInstances of Cluster %1."_s
            .arg(m_cluster.name);
    }

    std::optional<health::Change> change(const ComponentSummary& postgres) const
    {
        if (m_cluster.isChangingPrimary())
            return health::Change{
                u"the primary is moving from %1 to %2"_s.arg(m_cluster.currentPrimary, m_cluster.targetPrimary)};
        if (m_instances.size() > m_cluster.instances)
            return health::Change{u"PostgreSQL is being scaled in to "_s + counted(m_cluster.instances, u"instance"_s)};
        if (m_cluster.phase == Phase::Healthy || m_cluster.phase == Phase::Unset)
            return std::nullopt;
        const int serving = int(std::ranges::count(postgres.members, MemberState::Serving, &MemberSummary::state));
        return health::Change{m_cluster.describePhase(),
                              serving < postgres.desired ? std::optional(ChangeProgress{serving, postgres.desired})
                                                         : std::nullopt};
    }

    /// Replicas that serve are not enough: without the primary, or the replicas that it waits for, nothing commits.
    std::optional<health::Fault> whyNoWrites(const ComponentSummary& postgres) const
    {
        const MemberSummary* primary = firstWhere(postgres.members, &MemberSummary::leads);
        if (!primary || postgres.health == Health::Suspended || m_survey.podGap)
            return std::nullopt;
        if (primary->state == MemberState::Stopped)
            return health::Fault{u"its primary %1 is fenced, and so gets no failover"_s.arg(primary->name),
                                 unfencing()};
        if (primary->state == MemberState::Away && m_cluster.phase != Phase::Failover)
            return health::Fault{
                u"its primary is away: "_s + primary->reason,
                postgres.health == Health::Down
                    ? postgres.advice
                    : u"The operator fails over once it can reach a replica. Delete no PVC meanwhile."_s};
        if (m_cluster.isChangingPrimary() && !m_doubt
            && (m_cluster.phase == Phase::Failover || !isRecent(m_cluster.targetChosen)))
            return health::Fault{
                u"it has no primary, as %1 is being replaced and no other has taken over yet"_s.arg(primary->name),
                u"If this lasts, read the logs of the operator and of the instance in status.targetPrimary."_s};
        const auto replicas = std::ranges::count_if(postgres.members, [](const MemberSummary& member) {
            return !member.leads && member.state != MemberState::Away && member.state != MemberState::Stopped;
        });
        if (replicas < m_cluster.awaitedReplicas && postgres.health == Health::Degraded)
            return health::Fault{u"each commit waits for %1, and it has %2; %3"_s.arg(
                                     counted(m_cluster.awaitedReplicas, u"synchronous replica"_s),
                                     QString::number(replicas), postgres.reason),
                                 postgres.advice};
        return std::nullopt;
    }

    /// Commits stop before the last instance goes, if they wait for replicas.
    void reserveAwaitedReplicas(ComponentSummary& postgres) const
    {
        const bool isDown = postgres.health == Health::Down;
        for (MemberSummary& member : postgres.members)
            member.spare = isDown ? -1 : std::max(0, member.spare - m_cluster.awaitedReplicas);
        if (isDown) {
            postgres.tolerance.reset();
        } else if (postgres.tolerance && m_cluster.awaitedReplicas > 0) {
            postgres.tolerance = std::max(0, *postgres.tolerance - m_cluster.awaitedReplicas);
            postgres.toleranceText
                = u"PostgreSQL can lose %1 before commits stop"_s.arg(counted(*postgres.tolerance, u"more instance"_s));
        }
    }

    ComponentSummary readComponent() const
    {
        ComponentSummary postgres{.name = u"postgres"_s,
                                  .desired = m_cluster.instances,
                                  .title = u"PostgreSQL"_s,
                                  .wantedVersion = imageTag(m_cluster.image)};
        for (const Instance& instance : m_instances)
            postgres.members.append(readMember(instance));
        const std::optional<health::Fault> fault = complaint(postgres);
        postgres = health::judgeComponent(postgres,
                                          {.stopped = isHibernated() || m_cluster.fenced.contains(u'*'),
                                           .doubt = m_doubt ? m_doubt : m_survey.podGap,
                                           .complaint = fault,
                                           .change = change(postgres)});
        if (postgres.health == Health::Suspended)
            postgres.reason = isHibernated() ? u"PostgreSQL is hibernated"_s : u"every instance is fenced"_s;
        if (const std::optional<health::Fault> outage = whyNoWrites(postgres)) {
            const bool saysMore = fault && (m_cluster.phase == Phase::OutOfSpace || m_cluster.phase == Phase::Stuck);
            postgres.health = Health::Down;
            postgres.reason = saysMore ? fault->clause + "; " + outage->clause : outage->clause;
            postgres.advice = saysMore ? fault->advice : outage->advice;
        }
        reserveAwaitedReplicas(postgres);
        return postgres;
    }

    QStringList notes() const
    {
        QStringList notes;
        if (m_cluster.wantsHibernation && !isHibernated())
            notes.append(u"It is to hibernate as soon as it is healthy."_s);
        const auto noteFailure = [&](const QString& type, const QString& clause) {
            if (const Condition* condition = findCondition(m_cluster.conditions, type);
                condition && !condition->isTrue && condition->reason.contains("Fail"_L1))
                notes.append(u"%1: \"%2\"."_s.arg(clause, condition->message));
        };
        noteFailure(u"ContinuousArchiving"_s, u"WAL is not being archived, and so piles up on the primary's disk"_s);
        noteFailure(u"LastBackupSucceeded"_s, u"Its last backup failed"_s);
        return notes;
    }

    const health::Survey& m_survey;
    const Cluster& m_cluster;
    QList<Instance> m_instances;
    std::optional<QString> m_doubt;
};

} // namespace

QList<ClusterSummary> CloudNativePgOperator::clusters(const Snapshot& snapshot, const QString& ns, Time now) const
{
    QList<ClusterSummary> summaries;
    for (const Cluster* cluster : snapshot.all<Cluster>(ns)) {
        const health::Survey survey(snapshot, ns, now);
        const QList<QVersionNumber> seen = releasesAt(snapshot, *cluster);
        summaries.append(HealthReader(survey, *cluster)
                             .read({.object = cluster->ref(),
                                    .runBy = this,
                                    .operatorVersion = seen.size() == 1 ? seen.first().toString() : QString(),
                                    .created = cluster->created}));
    }
    return summaries;
}

} // namespace tidewatch::cloudnative_pg

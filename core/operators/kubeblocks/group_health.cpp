#include "core/operators/kubeblocks/group_health.h"

#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/mirror/records/claim.h"

#include <QSet>

#include <algorithm>

namespace tidewatch::kubeblocks {
namespace {

std::optional<ChangeProgress> progressOf(const KubeBlocksOperation& operation)
{
    const ChangeProgress progress{operation.progress.section(u'/', 0, 0).toInt(),
                                  operation.progress.section(u'/', 1).toInt()};
    return progress.total > 0 ? std::optional(progress) : std::nullopt;
}

class ReplicaGroupReader {
    using Phase = KubeBlocksComponent::Phase;
    using Role = KubeBlocksInstanceSet::Role;

public:
    ReplicaGroupReader(const ClusterSurvey& cluster, const ReplicaGroup& group)
        : m_cluster(cluster)
        , m_survey(cluster.survey)
        , m_group(group)
        , m_component(*group.component)
        , m_set(m_survey.snapshot.find<KubeBlocksInstanceSet>(m_survey.ns, group.workload()))
        , m_roles(m_set ? m_set->roles : QList<Role>())
        , m_claims(cluster.claimsByGroupAndPod.value(group.name))
        , m_wanted(wantedPods(m_survey.snapshot, group))
        , m_stopped(isStopped(cluster.cluster, m_component))
        , m_leadingRole(leadingRole())
    {
    }

    ComponentSummary read() const
    {
        const ComponentSummary summary{
            .name = m_component.name, .desired = int(m_wanted.size()), .title = m_group.name, .members = members()};
        health::ComponentEvidence evidence{.duty
                                           = needsMajority(summary) ? health::Duty::Majority : health::Duty::AnyOne,
                                           .stopped = m_stopped,
                                           .doubt = m_cluster.doubt,
                                           .change = change(summary)};
        if (!evidence.doubt && phase() != Phase::Running)
            evidence.doubt = m_survey.podGap;
        if (!m_cluster.doubt) {
            evidence.complaint = leadershipFault(summary, evidence.change.has_value());
            evidence.hearsay = reportedFault();
        }
        for (const MemberSummary& member : summary.members) {
            const Role* role = firstWith(m_roles, &Role::name, member.role);
            if (evidence.duty == health::Duty::Majority && (role ? !role->votes : member.role == "learner"_L1))
                evidence.abstainers.append(member.name);
        }
        return health::judgeComponent(summary, evidence);
    }

private:
    /// Up to 0.9 a sharding has no phase of its own.
    Phase phase() const { return m_component.phase == Phase::Unset ? m_cluster.cluster.phase : m_component.phase; }
    bool isStarting() const
    {
        return phase() == Phase::Unset || phase() == Phase::Creating || phase() == Phase::Starting;
    }

    const KubeBlocksOperation* operation() const
    {
        return firstWhere(m_cluster.operations, [this](const KubeBlocksOperation* candidate) {
            return candidate->concerns(m_component.name);
        });
    }

    /// Empty if there is no operation, or the oldest still waits.
    QString startedOperationType() const
    {
        const KubeBlocksOperation* first = operation();
        return first && first->phase != KubeBlocksOperation::Phase::Pending ? first->type : QString();
    }

    /// The phase alone is no sign: it reads Updating whenever a pod is not ready.
    std::optional<int> updatedInRollout() const
    {
        const auto* legacy = m_survey.snapshot.find<StatefulSet>(m_survey.ns, m_group.workload());
        if (phase() != Phase::Updating || (!m_set && !legacy))
            return std::nullopt;
        const int updated = m_set ? m_set->updatedReplicas : legacy->updatedReplicas;
        const bool outdatedPods = updated < m_cluster.podsByGroup.value(m_group.name).size();
        return outdatedPods ? std::optional(updated) : std::nullopt;
    }

    /// The role that the addon marks as leading or, from 1.0, the one that alone is updated last.
    QString leadingRole() const
    {
        if (m_roles.isEmpty())
            return leadingRoleByName();
        if (const Role* marked = firstWhere(m_roles, &Role::leader))
            return marked->name;
        const auto last = std::ranges::max_element(m_roles, {}, &Role::updatePriority);
        const bool unique
            = m_roles.size() > 1 && std::ranges::count(m_roles, last->updatePriority, &Role::updatePriority) == 1;
        return unique ? last->name : QString();
    }

    /// Up to 0.8 the roles are not declared where they can be read, and their names have to tell.
    QString leadingRoleByName() const
    {
        static const StringMap leaders{
            {"leader", "leader"}, {"follower", "leader"}, {"primary", "primary"}, {"secondary", "primary"}};
        for (const QString& name : m_wanted) {
            const Pod* pod = m_survey.pod(name);
            if (const QString leader = pod ? leaders.value(roleLabel(*pod)) : QString(); !leader.isEmpty())
                return leader;
        }
        return {};
    }

    /// A ClusterDefinition makes every role vote, so there only the names of a consensus group count.
    bool needsMajority(const ComponentSummary& summary) const
    {
        const bool allVoteByDefault = m_component.legacyDefinition && std::ranges::any_of(m_roles, &Role::leader);
        if (!m_roles.isEmpty() && !allVoteByDefault)
            return std::ranges::any_of(m_roles, &Role::votes);
        return m_leadingRole == "leader"_L1 || std::ranges::any_of(summary.members, [](const MemberSummary& member) {
                   return member.role == "leader"_L1 || member.role == "follower"_L1;
               });
    }

    health::Excuse excuseOf(const QString& name, const Pod* pod) const
    {
        using health::Excuse;
        if (m_cluster.doubt)
            return Excuse::None;
        const QString type = startedOperationType();
        if (isStarting() || type == "Start"_L1)
            return Excuse::Newcomer;
        const bool hasNewDisk = std::ranges::all_of(m_claims.value(name), [this](const QString& claim) {
            return m_survey.isRecent(m_survey.snapshot.find<Claim>(m_survey.ns, claim)->created);
        });
        const bool changing = phase() == Phase::Updating || m_cluster.statusLags() || type == "HorizontalScaling"_L1;
        if (changing && hasNewDisk && m_survey.snapshot.isKnown(Kind::Claim, m_survey.ns)
            && (!pod || (m_survey.isRecent(pod->created) && roleLabel(*pod).isEmpty())))
            return Excuse::Newcomer;
        static const QStringList restarting{u"Restart"_s, u"Upgrade"_s, u"VerticalScaling"_s, u"Reconfiguring"_s,
                                            u"RebuildInstance"_s};
        return restarting.contains(type) || updatedInRollout() ? Excuse::Restart : Excuse::None;
    }

    MemberSummary memberNamed(const QString& name, bool wanted) const
    {
        const Pod* pod = m_survey.pod(name);
        MemberSummary member{.name = name, .group = m_component.shards ? m_group.name : QString()};
        if (pod)
            member.role = roleLabel(*pod);
        member.leads = !member.role.isEmpty()
            && (m_leadingRole.isEmpty() ? name == m_component.leaderPod : member.role == m_leadingRole);
        // Pods say more than the phase does, so it speaks for them only when they cannot be read.
        const health::Testimony testimony{phase() == Phase::Running ? health::Testimony::Says::Up
                                                                    : health::Testimony::Says::Nothing};
        return health::judgeMember(m_survey, member,
                                   {.pod = pod,
                                    .claims = m_claims.value(name),
                                    .wanted = wanted,
                                    .stopped = m_stopped,
                                    .statusTrusted = !m_cluster.doubt,
                                    .testimony = testimony,
                                    .excuse = excuseOf(name, pod)});
    }

    QList<MemberSummary> members() const
    {
        QList<MemberSummary> members;
        QSet<QString> seen(m_wanted.begin(), m_wanted.end());
        for (const QString& name : m_wanted)
            members.append(memberNamed(name, true));
        for (const QString& name : m_cluster.podsByGroup.value(m_group.name)) {
            if (!seen.contains(name))
                members.append(memberNamed(name, false));
            seen.insert(name);
        }
        for (auto left = m_claims.begin(); left != m_claims.end(); ++left) {
            // Scaled to zero, these claims hold the whole database.
            if (!seen.contains(left.key()))
                members.append(m_wanted.isEmpty() ? health::judgeMember(m_survey, {.name = left.key()},
                                                                        {.claims = left.value(), .stopped = true})
                                                  : health::retiredMember(m_survey, left.key(), left.value()));
        }
        return members;
    }

    std::optional<health::Change> change(const ComponentSummary& summary) const
    {
        if (const KubeBlocksOperation* running = operation())
            return health::Change{describeOperation(*running), progressOf(*running)};
        if (isStarting())
            return health::creationOf(summary);
        if (const std::optional<int> updated = updatedInRollout())
            return health::rolloutOf(summary, m_component.serviceVersion, *updated);
        const bool settled = std::ranges::all_of(
            summary.members, [](const MemberSummary& member) { return member.state >= MemberState::Serving; });
        if (settled && phase() == Phase::Updating && m_component.phase != Phase::Unset)
            return health::Change{summary.title + " is being updated"};
        return std::nullopt;
    }

    std::optional<health::Fault> reportedFault() const
    {
        if (m_component.phase != Phase::Failed && m_component.phase != Phase::Abnormal)
            return std::nullopt;
        const QString detail = m_component.message.isEmpty() ? QString() : ": " + m_component.message;
        return health::Fault{
            u"KubeBlocks reports %1 as %2%3"_s.arg(m_component.name, toString(m_component.phase), detail),
            reportedFaultAdvice};
    }

    std::optional<health::Fault> leadershipFault(const ComponentSummary& summary, bool changing) const
    {
        if (m_survey.podGap || m_wanted.isEmpty() || m_leadingRole.isEmpty())
            return std::nullopt;
        QStringList leaders;
        for (const MemberSummary& member : summary.members) {
            if (member.up && member.leads)
                leaders.append(member.name);
        }
        const QString type = startedOperationType();
        if (leaders.size() > 1 && type != "Switchover"_L1)
            return health::Fault{
                u"%1 each have the role %2, so writes may be spread over several copies"_s.arg(listed(leaders),
                                                                                               m_leadingRole),
                u"Stop the writers, and ask each of them which role it has. Compare their data before you demote or restart one: each may hold writes that the other lacks."_s};
        // An operation that waits, or that restarts no pod, explains no election.
        static const QStringList calm{QString(), u"VolumeExpansion"_s, u"Expose"_s, u"Backup"_s};
        const bool excused = changing && (!operation() || !calm.contains(type) || isStarting() || updatedInRollout());
        if (leaders.isEmpty() && !excused)
            return health::Fault{
                u"no member of %1 has the role %2"_s.arg(m_group.name, m_leadingRole),
                u"The Service for writes reaches no pod until one has that role. Read the members' logs for why none is elected, or why the role probe fails."_s};
        return std::nullopt;
    }

    const ClusterSurvey& m_cluster;
    const health::Survey& m_survey;
    const ReplicaGroup& m_group;
    const KubeBlocksComponent& m_component;
    const KubeBlocksInstanceSet* m_set;
    QList<Role> m_roles;
    QMap<QString, QStringList> m_claims;
    QStringList m_wanted;
    bool m_stopped;
    QString m_leadingRole;
};

} // namespace

QString describeOperation(const KubeBlocksOperation& operation)
{
    const bool waits = operation.phase == KubeBlocksOperation::Phase::Pending;
    return u"the %1 operation %2 is %3"_s.arg(operation.type, operation.name, waits ? u"waiting"_s : u"running"_s);
}

ComponentSummary readReplicaGroup(const ClusterSurvey& cluster, const ReplicaGroup& group)
{
    return ReplicaGroupReader(cluster, group).read();
}

} // namespace tidewatch::kubeblocks

#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/domain/image.h"
#include "core/domain/versions.h"
#include "core/operators/common/member.h"
#include "core/operators/common/tidb.h"
#include "core/operators/tidb_v2/facts.h"
#include "core/operators/tidb_v2/operator.h"

#include <QHash>
#include <QMap>

#include <algorithm>

namespace tidewatch::tidb_v2 {
namespace {

/// By component.
using PodsOfOtherKinds = QMap<QString, QList<const Pod*>>;

/// Reads all the groups of one component together: PD votes, and TiKV keeps its copies, across groups.
class ComponentReader {
    using Says = health::Testimony::Says;

public:
    ComponentReader(const health::Survey& survey, const TidbV2Cluster& cluster, const QList<const TidbV2Group*>& groups,
                    const std::optional<QString>& doubt)
        : m_survey(survey)
        , m_cluster(cluster)
        , m_groups(groups)
        , m_doubt(doubt)
    {
        for (const TidbV2Group* group : groups) {
            if (!m_doubt && group->conditions.isEmpty() && group->observedGeneration == 0
                && group->existingReplicas == 0 && !isStarting(*group))
                m_doubt = u"the operator has written no status for %1 %2"_s.arg(group->resource->apiKind, group->name);
        }
    }

    ComponentSummary read(const health::TidbRole& role, int copies, health::VersionTally& versions) const
    {
        ComponentSummary summary{.name = role.name, .title = role.title};
        health::ComponentEvidence evidence{
            .duty = role.duty,
            .stopped = m_cluster.suspended,
            .doubt = m_doubt,
            .copies = copies,
            .drainDeadline = m_survey.now - health::patience,
            .drainRemedy = u"Raise the group's replicas again, and the operator cancels the removal."_s};
        for (const TidbV2Group* group : m_groups) {
            const ComponentSummary part = readGroup(*group, role);
            summary.desired += part.desired;
            summary.members += part.members;
            if (!evidence.change)
                evidence.change = changeOf(*group, part);
            if (health::sharesTidbVersion(summary))
                tallyVersions(*group, part, versions);
        }
        const QString& version = m_groups.first()->version;
        if (std::ranges::count(m_groups, version, &TidbV2Group::version) == m_groups.size()
            && std::ranges::any_of(m_groups, [](const TidbV2Group* group) { return !isSettled(*group); }))
            summary.wantedVersion = version;
        if (role.duty != health::Duty::AnyOne)
            evidence.abstainers = neverJoined();
        summary = health::judgeComponent(summary, evidence);
        // A rollout starts a stateless member before it stops the one that it replaces.
        if (std::ranges::any_of(m_groups, [](const TidbV2Group* group) { return isRolling(*group); }))
            summary.ready = std::min(summary.ready, summary.desired);
        return summary;
    }

private:
    /// The group's status names a version once all its instances have been ready.
    bool isStarting(const TidbV2Group& group) const
    {
        return group.runningVersion.isEmpty() && group.readyReplicas < std::max(group.replicas, 1)
            && m_survey.isRecent(group.created);
    }

    /// An instance gets its id when it joins. Where none has one, the lack says nothing.
    QStringList neverJoined() const
    {
        QStringList pods;
        bool anyJoined = false;
        for (const TidbV2Group* group : m_groups) {
            for (const TidbV2Instance* instance : instancesOf(m_survey.snapshot, *group)) {
                anyJoined |= !instance->id.isEmpty();
                if (instance->id.isEmpty() && testimonyOf(*instance).says != Says::Up)
                    pods.append(podName(*instance));
            }
        }
        return anyJoined && !m_doubt ? pods : QStringList();
    }

    /// An image with a tag of its own differs from the version for good, and that is no upgrade.
    static bool isSettled(const TidbV2Group& group)
    {
        return !isRolling(group) && group.observedGeneration >= group.generation;
    }

    static void tallyVersions(const TidbV2Group& group, const ComponentSummary& part, health::VersionTally& versions)
    {
        versions.add({}, group.version);
        for (const MemberSummary& member : part.members)
            versions.add(member.version.isEmpty() ? group.runningVersion : member.version,
                         isSettled(group) ? QString() : group.version);
    }

    static health::Testimony testimonyOf(const TidbV2Instance& instance)
    {
        if (instance.storeState == "Removing"_L1) {
            const Condition* offlined = findCondition(instance.conditions, u"Offlined"_s);
            return {Says::Leaving, instance.storeState, offlined ? offlined->since : std::nullopt};
        }
        const Condition* ready = findCondition(instance.conditions, u"Ready"_s);
        if (ready && ready->isTrue)
            return {Says::Up};
        return {Says::Unwell, u"unhealthy"_s, ready ? ready->since : std::nullopt};
    }

    bool isResuming(const TidbV2Instance& instance) const
    {
        const Condition* suspended = findCondition(instance.conditions, u"Suspended"_s);
        // It stays True until the first pod is made. The operator's first pass over an instance writes False too.
        return suspended && !m_cluster.suspended && suspended->since
            && (suspended->isTrue
                    ? m_survey.isRecent(m_cluster.specWritten.value_or(Time()))
                    : *suspended->since - instance.created > 1min && m_survey.isRecent(*suspended->since));
    }

    health::Excuse excuseOf(const TidbV2Group& group, const TidbV2Instance& instance) const
    {
        const bool addedLater = instance.created - group.created > 1min || instance.conditions.isEmpty();
        if (isStarting(group) || isResuming(instance) || (addedLater && m_survey.isRecent(instance.created)))
            return health::Excuse::Newcomer;
        return !m_doubt && isRolling(group) ? health::Excuse::Restart : health::Excuse::None;
    }

    MemberSummary memberOf(const TidbV2Group& group, const TidbV2Instance& instance) const
    {
        const QString component = instance.component();
        MemberSummary member{.name = podName(instance), .instance = instance.ref(), .group = group.name};
        member.leads = instance.leader && !m_doubt;
        if (member.leads)
            member.role = u"leader"_s;
        if (component == "tikv"_L1 || component == "tiflash"_L1)
            member.storeId = instance.id;
        health::MemberEvidence evidence{.pod = m_survey.pod(member.name),
                                        .container = component,
                                        .wanted = !instance.offline && !instance.deleting && !group.deleting,
                                        .stopped = m_cluster.suspended,
                                        .statusTrusted = !m_doubt,
                                        .testimony = testimonyOf(instance),
                                        .excuse = excuseOf(group, instance)};
        for (const TidbV2Part::Storage& storage : instance.volumes)
            evidence.claims.append(claimName(instance, storage));
        return health::judgeMember(m_survey, member, evidence);
    }

    ComponentSummary readGroup(const TidbV2Group& group, const health::TidbRole& role) const
    {
        ComponentSummary part{.desired = group.deleting ? 0 : std::max(0, group.replicas), .title = role.title};
        if (m_groups.size() > 1)
            part.title += " group " + group.name;
        for (const TidbV2Instance* instance : instancesOf(m_survey.snapshot, group))
            part.members.append(memberOf(group, *instance));
        return part;
    }

    std::optional<health::Change> changeOf(const TidbV2Group& group, const ComponentSummary& part) const
    {
        if (isStarting(group) && part.desired > 0)
            return health::creationOf(part);
        if (isRolling(group))
            return health::rolloutOf(part, group.version, group.updatedReplicas);
        const bool resumes = std::ranges::any_of(part.members, [this](const MemberSummary& member) {
            return member.state == MemberState::Joining
                && isResuming(*m_survey.snapshot.find<TidbV2Instance>(member.instance.value_or(ObjectRef())));
        });
        if (resumes)
            return health::Change{part.title + " is being resumed", health::creationOf(part).progress};
        const bool scales = part.members.size() != part.desired;
        if (!scales && group.observedGeneration > 0 && group.observedGeneration < group.generation)
            return health::Change{u"the operator has yet to apply the latest change to %1"_s.arg(part.title)};
        return std::nullopt;
    }

    const health::Survey& m_survey;
    const TidbV2Cluster& m_cluster;
    QList<const TidbV2Group*> m_groups;
    std::optional<QString> m_doubt;
};

QString soleRelease(const Snapshot& snapshot)
{
    QStringList releases;
    for (const OperatorDeployment* deployment : installations(snapshot))
        releases.append(imageRelease(deployment->image).value_or(QVersionNumber()).toString());
    releases.removeDuplicates();
    return releases.size() == 1 ? releases.first() : QString();
}

/// By cluster, the pods of kinds of group that are not read: each release of the operator adds some.
QHash<QString, PodsOfOtherKinds> podsOfOtherKinds(const health::Survey& survey)
{
    QHash<QString, PodsOfOtherKinds> found;
    for (const Pod* pod : survey.podGap ? QList<const Pod*>() : survey.snapshot.all<Pod>(survey.ns)) {
        if (!health::hasTidbV2Labels(*pod) || !pod->labels.contains(u"pingcap.com/instance"_s))
            continue;
        const QString component = pod->labels.value(u"pingcap.com/component"_s);
        const auto isRead = [&](const health::TidbRole& role) { return component == QLatin1StringView(role.name); };
        if (!component.isEmpty() && std::ranges::none_of(health::tidbRoles, isRead))
            found[pod->labels.value(u"pingcap.com/cluster"_s)][component].append(pod);
    }
    return found;
}

ComponentSummary judgeByPods(const health::Survey& survey, const TidbV2Cluster& cluster, const QString& name,
                             const QList<const Pod*>& pods)
{
    ComponentSummary summary{.name = name, .desired = int(pods.size()), .title = name};
    for (const Pod* pod : pods) {
        // Nothing says whether its group is changing, so a pod that has just come or is going gets the usual time.
        const bool inFlux = pod->deleting || survey.isRecent(pod->created);
        const health::MemberEvidence evidence{.pod = pod,
                                              .container = name,
                                              .claims = textsOf(pod->volumes, &PodVolume::claimName),
                                              .stopped = cluster.suspended,
                                              .excuse = inFlux ? health::Excuse::Newcomer : health::Excuse::None};
        summary.members.append(health::judgeMember(
            survey, {.name = pod->name, .group = pod->labels.value(u"pingcap.com/group"_s)}, evidence));
    }
    return health::judgeComponent(summary, {.stopped = cluster.suspended});
}

ClusterSummary summarize(const Operator* self, const health::Survey& survey, const TidbV2Cluster& cluster,
                         const PodsOfOtherKinds& others)
{
    const QList<const TidbV2Group*> groups = groupsOf(survey.snapshot, cluster);
    std::optional<QString> doubt = survey.gapIn({TidbV2Cluster::kind, TidbV2Group::kind, TidbV2Instance::kind});
    if (!doubt)
        doubt = statusDoubt(survey.snapshot, cluster);

    health::ClusterJudge judge({.object = cluster.ref(),
                                .runBy = self,
                                .operatorVersion = soleRelease(survey.snapshot),
                                .created = cluster.created});
    health::VersionTally versions;
    const bool microservices = std::ranges::any_of(groups, &TidbV2Group::microservices);
    health::addTidbComponents(
        judge, microservices, [&](const health::TidbRole& role) -> std::optional<ComponentSummary> {
            const auto own = allWhere(
                groups, [&](const TidbV2Group* group) { return group->component() == QLatin1StringView(role.name); });
            if (own.isEmpty())
                return std::nullopt;
            return ComponentReader(survey, cluster, own, doubt).read(role, copiesUnder(groups), versions);
        });
    for (const auto& [name, pods] : others.asKeyValueRange())
        judge.add(judgeByPods(survey, cluster, name, pods), health::Weight::Auxiliary);
    if (!others.isEmpty())
        judge.note(u"Tidewatch does not read the groups of %1, and sees only the pods that they have."_s.arg(
            listed(others.keys())));
    if (groups.isEmpty() && doubt)
        judge.add(Health::Unknown, *doubt);
    else if (groups.isEmpty() && survey.isRecent(cluster.created))
        judge.add(Health::Changing, u"it is being created, and has no groups yet"_s);
    ClusterSummary summary = judge.verdict(cluster.deleting.has_value());
    versions.applyTo(summary);
    return summary;
}

} // namespace

QList<ClusterSummary> TidbV2Operator::clusters(const Snapshot& snapshot, const QString& ns, Time now) const
{
    QList<ClusterSummary> summaries;
    const QList<const TidbV2Cluster*> declared = snapshot.all<TidbV2Cluster>(ns);
    if (declared.isEmpty())
        return summaries;
    const health::Survey survey(snapshot, ns, now);
    const QHash<QString, PodsOfOtherKinds> others = podsOfOtherKinds(survey);
    for (const TidbV2Cluster* cluster : declared)
        summaries.append(summarize(this, survey, *cluster, others.value(cluster->name)));
    return summaries;
}

} // namespace tidewatch::tidb_v2

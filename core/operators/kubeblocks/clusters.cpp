#include "core/base/text.h"
#include "core/domain/image.h"
#include "core/domain/versions.h"
#include "core/mirror/records/claim.h"
#include "core/operators/kubeblocks/group_health.h"
#include "core/operators/kubeblocks/operator.h"

#include <algorithm>

namespace tidewatch::kubeblocks {
namespace {

/// Each shard holds data of its own, so a sharding is as well as its worst shard.
ComponentSummary readSharding(const ClusterSurvey& cluster, const KubeBlocksComponent& sharding, int wantedShards)
{
    QList<ComponentSummary> shards;
    for (const ReplicaGroup& group : groupsOf(cluster.survey.snapshot, cluster.cluster, sharding))
        shards.append(readReplicaGroup(cluster, group));

    ComponentSummary all{.name = sharding.name,
                         .title = sharding.name,
                         .health = Health::Healthy,
                         .reason = counted(shards.size(), u"shard is"_s, u"shards are"_s) + " serving"};
    all.isSharded = true;
    all.desired = int(std::clamp<qint64>(qint64(wantedShards) * sharding.replicas, 0, std::numeric_limits<int>::max()));
    const auto worsen = [&all](Health health, const QString& reason, const std::optional<ChangeProgress>& progress) {
        if (health < all.health)
            std::tie(all.health, all.reason, all.progress) = std::tie(health, reason, progress);
    };
    for (const ComponentSummary& shard : std::as_const(shards)) {
        all.ready += shard.ready;
        all.members += shard.members;
        if (shard.health < all.health)
            all.advice = shard.advice;
        worsen(shard.health, shard.reason, shard.progress);
        if (shard.tolerance && (!all.tolerance || shard.tolerance < all.tolerance))
            std::tie(all.tolerance, all.toleranceText) = std::tie(shard.tolerance, shard.toleranceText);
    }
    if (all.health == Health::Down)
        std::tie(all.tolerance, all.toleranceText) = std::pair(std::nullopt, QString());

    const std::optional<QString> doubt = cluster.doubt ? cluster.doubt : cluster.survey.podGap;
    if (isStopped(cluster.cluster, sharding))
        std::tie(all.health, all.reason) = std::pair(Health::Suspended, sharding.name + " is stopped on purpose");
    else if (shards.size() != wantedShards && doubt)
        worsen(Health::Unknown, *doubt, std::nullopt);
    else if (shards.size() != wantedShards)
        worsen(Health::Changing,
               u"%1 has %2, and is being scaled to %3"_s.arg(sharding.name, counted(shards.size(), u"shard"_s),
                                                             QString::number(wantedShards)),
               std::nullopt);
    return all;
}

std::optional<QString> statusDoubt(const ClusterSurvey& read)
{
    const health::Survey& survey = read.survey;
    const KubeBlocksCluster& cluster = read.cluster;
    if (std::optional<QString> gap = survey.gapIn({KubeBlocksCluster::kind}))
        return gap;
    if (isOperatorDown(survey.snapshot))
        return u"KubeBlocks has no ready replica"_s;
    if (cluster.phase == KubeBlocksCluster::Phase::Unset && !survey.isRecent(cluster.created))
        return u"KubeBlocks has written no status for it"_s;
    if (cluster.phase == KubeBlocksCluster::Phase::Unknown)
        return u"KubeBlocks reports a phase that Tidewatch does not know"_s;
    const std::optional<Time> changed = cluster.componentsOwner ? cluster.componentsOwner->time : std::nullopt;
    if (read.statusLags() && changed && !survey.isRecent(*changed))
        return u"its status is older than its spec, so KubeBlocks is not following it"_s;
    return std::nullopt;
}

ClusterSurvey surveyCluster(const health::Survey& survey, const KubeBlocksCluster& cluster)
{
    ClusterSurvey read{survey, cluster, unfinishedOperations(survey.snapshot, cluster)};
    read.doubt = statusDoubt(read);
    for (const Pod* pod : survey.snapshot.lookUp<Pod>(survey.ns, Index::InstanceLabel, cluster.name)) {
        if (const std::optional<Seat> seat = seatOf(survey.snapshot, *pod); seat && !survey.podGap)
            read.podsByGroup[seat->group.name].append(pod->name);
    }
    for (const Claim* claim : survey.snapshot.lookUp<Claim>(survey.ns, Index::InstanceLabel, cluster.name)) {
        if (const std::optional<Seat> seat = seatOf(survey.snapshot, *claim))
            read.claimsByGroupAndPod[seat->group.name][seat->pod].append(claim->name);
    }
    return read;
}

/// Whether some pod may not be of the spec yet.
bool isBehindSpec(const ClusterSurvey& read, const KubeBlocksComponent& component)
{
    const Snapshot& snapshot = read.survey.snapshot;
    return read.statusLags() || read.cluster.phase == KubeBlocksCluster::Phase::Updating
        || std::ranges::any_of(groupsOf(snapshot, read.cluster, component), [&](const ReplicaGroup& group) {
               const auto* set = snapshot.find<KubeBlocksInstanceSet>(read.cluster.ns, group.workload());
               return set && set->updatedReplicas < read.podsByGroup.value(group.name).size();
           });
}

/// The components are different products, so the first that names a version speaks for the cluster.
void setVersions(ClusterSummary& summary, const ClusterSurvey& read)
{
    const QList<KubeBlocksComponent>& components = read.cluster.components;
    const auto versioned = std::ranges::find_if(
        components, [](const KubeBlocksComponent& component) { return !component.serviceVersion.isEmpty(); });
    const qsizetype index = versioned == components.end() ? 0 : versioned - components.begin();
    const KubeBlocksComponent component = components.value(index);
    const QString wanted = component.serviceVersion.isEmpty() ? read.cluster.version : component.serviceVersion;

    health::VersionTally versions;
    versions.add({}, wanted);
    // An addon's image need not be tagged with the service's version, so tags speak only where the spec cannot.
    if (wanted.isEmpty() || isBehindSpec(read, component)) {
        const QList<MemberSummary> members = summary.components.value(index).members;
        for (const MemberSummary& member : members) {
            const std::optional<QVersionNumber> release = parseRelease(member.version);
            const bool asWanted = health::isOfVersion(member.version, wanted)
                || (release && health::isOfVersion(wanted, release->toString()));
            versions.add(asWanted && !wanted.isEmpty() ? wanted : member.version, wanted);
        }
    }
    versions.applyTo(summary);
}

/// What the cluster's own phase adds to its components. It also covers those that only a topology declares.
void judgePhase(const ClusterSurvey& read, health::ClusterJudge& judge)
{
    using Phase = KubeBlocksCluster::Phase;
    const KubeBlocksCluster& cluster = read.cluster;
    const QString reported = "KubeBlocks reports the cluster as " + toString(cluster.phase);
    if (read.doubt)
        judge.add(Health::Unknown, *read.doubt);
    else if (cluster.phase == Phase::Failed || cluster.phase == Phase::Abnormal)
        judge.add(Health::Degraded, cluster.message.isEmpty() ? reported : reported + ": " + cluster.message,
                  reportedFaultAdvice);
    else if (cluster.phase == Phase::Creating || cluster.phase == Phase::Updating)
        judge.add(Health::Changing, reported);
    else if (read.statusLags())
        judge.add(Health::Changing, u"KubeBlocks has yet to apply the latest change"_s);
}

ClusterSummary summarize(const Operator* self, const health::Survey& survey, const KubeBlocksCluster& cluster)
{
    const ClusterSurvey read = surveyCluster(survey, cluster);
    const QList<const OperatorDeployment*> deployments = installations(survey.snapshot);
    health::ClusterJudge judge({.object = cluster.ref(),
                                .runBy = self,
                                .operatorVersion = deployments.size() == 1
                                    ? deployments.first()->labels.value(u"app.kubernetes.io/version"_s)
                                    : QString(),
                                .created = cluster.created});
    for (const KubeBlocksComponent& component : cluster.components) {
        const ReplicaGroup whole{&cluster, &component, component.name};
        ComponentSummary part
            = component.shards ? readSharding(read, component, *component.shards) : readReplicaGroup(read, whole);
        if (isBehindSpec(read, component))
            part.wantedVersion = component.serviceVersion;
        judge.add(part, health::Weight::Needed);
        if (!component.offlineInstances.isEmpty())
            judge.note(u"Taken offline: %1."_s.arg(listed(component.offlineInstances)));
    }
    judgePhase(read, judge);
    for (const KubeBlocksOperation* operation : read.operations.mid(1))
        judge.note(capitalized(describeOperation(*operation)) + u'.');

    const bool deletionBlocked = cluster.deleting && cluster.terminationPolicy == "DoNotTerminate"_L1;
    if (deletionBlocked)
        judge.note(u"It has been asked to be deleted, and only its policy DoNotTerminate keeps it."_s);
    ClusterSummary summary = judge.verdict(cluster.deleting && !deletionBlocked);
    setVersions(summary, read);
    return summary;
}

} // namespace

QList<ClusterSummary> KubeBlocksOperator::clusters(const Snapshot& snapshot, const QString& ns, Time now) const
{
    QList<ClusterSummary> summaries;
    for (const KubeBlocksCluster* cluster : snapshot.all<KubeBlocksCluster>(ns))
        summaries.append(summarize(this, {snapshot, ns, now}, *cluster));
    return summaries;
}

} // namespace tidewatch::kubeblocks

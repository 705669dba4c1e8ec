#include "core/base/lists.h"
#include "core/domain/roster.h"
#include "core/mirror/records/workload.h"
#include "core/operators/common/pd_guards.h"
#include "core/operators/common/tidb.h"
#include "core/operators/tidb_v1/claims.h"
#include "core/operators/tidb_v1/operator.h"

namespace tidewatch::tidb_v1 {
namespace {

constexpr auto evictLeaderAnnotation = "tidb.pingcap.com/evict-leader"_L1;
constexpr auto transferLeaderAnnotation = "tidb.pingcap.com/pd-transfer-leader"_L1;
constexpr auto evictLeaderExpiry = "tidb.pingcap.com/tikv-evict-leader-expiration-time"_L1;
constexpr auto transferLeaderExpiry = "tidb.pingcap.com/pd-evict-leader-expiration-time"_L1;
// PD calls a store Up for 20 s after its last heartbeat, and the operator refreshes a cluster's status every 30 s.
constexpr Duration statusLag = 55s;

bool holdsQuorum(const TidbComponent& component)
{
    return component.type == TidbComponent::Type::Pd || component.type == TidbComponent::Type::TiKv;
}

QString restartRequestOn(const Pod& pod)
{
    for (const QLatin1StringView key :
         {evictLeaderAnnotation, transferLeaderAnnotation, "tidb.pingcap.com/tidb-graceful-shutdown"_L1,
          "tidb.pingcap.com/evict-leader-for-resize"_L1, "tidb.pingcap.com/replace-volume"_L1}) {
        if (pod.annotations.contains(key))
            return key;
    }
    return {};
}

QString describeUnhealthy(const TidbComponent& component, const TidbComponent::Member& entry)
{
    if (component.hasStores())
        return u"%1 store %2 (%3) is %4"_s.arg(component.title(), entry.id, entry.pod, entry.state);
    return u"%1 member %2 is unhealthy"_s.arg(component.title(), entry.pod);
}

/// A pod's name can also be on a store that it had before, so a healthy entry is preferred.
const TidbComponent::Member* statusEntryOf(const TidbComponent& component, const QString& pod)
{
    const TidbComponent::Member* found = nullptr;
    for (const TidbComponent::Member& entry : component.members) {
        if (entry.pod == pod && (!found || entry.healthy))
            found = &entry;
    }
    return found;
}

void applyMemberStatus(const TidbComponent& component, const Pod& pod, Roster::Member& member)
{
    const TidbComponent::Member* entry = statusEntryOf(component, pod.name);
    member.leader = entry && entry->leader;
    member.reportedDown = !entry || !entry->healthy;
    // A sidecar can make the pod of a healthy member unready.
    member.down = member.down && member.reportedDown;
    if (!member.absence.isEmpty())
        return;
    const Condition* ready = findCondition(pod.conditions, u"Ready"_s);
    if (!entry)
        member.absence = u"pod %1 has not joined %2"_s.arg(pod.name, component.title());
    else if (!entry->healthy)
        member.absence = describeUnhealthy(component, *entry);
    else if (ready && ready->since && entry->since < pod.created)
        member.provenAt = *ready->since + statusLag;
}

QList<Roster::Member> componentMembers(const Snapshot& snapshot, const TidbCluster& cluster,
                                       const TidbComponent& component)
{
    const bool statusIsCurrent = !statusDoubt(snapshot, cluster, component);
    QList<Roster::Member> members;
    for (const int ordinal : wantedOrdinals(snapshot, cluster, component)) {
        Roster::Member member = memberByPod(snapshot, cluster.ns, cluster.podName(component, ordinal));
        const Pod* pod = snapshot.find<Pod>(cluster.ns, member.pod);
        if (pod && statusIsCurrent)
            applyMemberStatus(component, *pod, member);
        else if (pod && pod->waitingReason.isEmpty())
            member.down = false;
        member.healthUnknown = !statusIsCurrent && holdsQuorum(component);
        const QString request = pod ? restartRequestOn(*pod) : QString();
        member.restarting
            = (pod && pod->deleting) || !request.isEmpty() || component.evictingLeaders.contains(member.pod);
        if (!request.isEmpty())
            member.absence = u"pod %1 carries the restart request %2"_s.arg(member.pod, request);
        else if (member.restarting && member.absence.isEmpty())
            member.absence = u"the operator is still evicting leaders from %1"_s.arg(member.pod);
        members.append(member);
    }
    return members;
}

/// Stores and members that no wanted pod stands for: those of other clusters, and those on their way out.
QStringList absentStrangers(const TidbComponent& component, const QList<Roster::Member>& members)
{
    const auto isWanted = [&](const QString& pod) { return firstWith(members, &Roster::Member::pod, pod) != nullptr; };
    QStringList absences;
    for (const TidbComponent::Member& entry : component.members) {
        if (!entry.healthy && (!isWanted(entry.pod) || statusEntryOf(component, entry.pod) != &entry))
            absences.append(describeUnhealthy(component, entry));
    }
    for (const TidbComponent::Member& peer : component.peers) {
        if (!peer.healthy)
            absences.append(describeUnhealthy(component, peer));
    }
    for (const QString& pod : component.evictingLeaders) {
        if (!isWanted(pod))
            absences.append(u"the operator is still evicting leaders from %1"_s.arg(pod));
    }
    return absences;
}

/// The cluster at the end of the joins, as far as this namespace shows them. Of a circle, the first by name.
ObjectRef foundingCluster(const Snapshot& snapshot, const TidbCluster& cluster)
{
    QList<const TidbCluster*> chain{&cluster};
    while (true) {
        const TidbCluster& last = *chain.last();
        if (!last.joins)
            return last.ref();
        const auto* next = last.joins->ns == last.ns ? snapshot.find<TidbCluster>(*last.joins) : nullptr;
        if (!next)
            return *last.joins;
        if (chain.contains(next))
            return std::ranges::min(chain.sliced(chain.indexOf(next)), {}, &TidbCluster::name)->ref();
        chain.append(next);
    }
}

/// The clusters of this namespace that share one PD with `cluster`, itself included.
QList<const TidbCluster*> clustersOfDatabase(const Snapshot& snapshot, const TidbCluster& cluster)
{
    const QString founder = foundingCluster(snapshot, cluster).path();
    return allWhere(snapshot.all<TidbCluster>(cluster.ns),
                    [&](const TidbCluster* part) { return foundingCluster(snapshot, *part).path() == founder; });
}

bool listsMember(const QList<const TidbCluster*>& parts, TidbComponent::Type type, const QString& id)
{
    return std::ranges::any_of(parts, [&](const TidbCluster* part) {
        const TidbComponent* component = part->component(type);
        return component && std::ranges::count(component->members, id, &TidbComponent::Member::id) > 0;
    });
}

/// A plan reads one namespace. Of the rest of a database it sees at most what `parts` report of their peers.
QStringList uncheckedParts(const QList<const TidbCluster*>& parts)
{
    for (const TidbCluster* part : parts) {
        const QString joined = part->joins.value_or(part->ref()).path();
        if (std::ranges::none_of(parts, [&](const TidbCluster* other) { return other->ref().path() == joined; }))
            return {u"TidbCluster %1 joins %2, whose health and pending restarts cannot be checked from here"_s.arg(
                part->name, joined)};
    }
    for (const TidbCluster* part : parts) {
        for (const TidbComponent& component : part->components) {
            const auto isLocal
                = [&](const TidbComponent::Member& peer) { return listsMember(parts, component.type, peer.id); };
            if (holdsQuorum(component) && !std::ranges::all_of(component.peers, isLocal))
                return {
                    u"the database has %1 members outside namespace %2, whose pending restarts cannot be checked from here"_s
                        .arg(component.title(), part->ns)};
        }
    }
    return {};
}

void addComponent(const Snapshot& snapshot, const TidbCluster& cluster, const TidbComponent& component,
                  const TidbComponent& own, Roster& roster)
{
    const bool isOwn = &component == &own;
    // Before it moves a TiKV's leaders, the operator waits for TiFlash's stores as well.
    const bool mustBeWhole
        = isOwn || holdsQuorum(component) || (component.hasStores() && own.type == TidbComponent::Type::TiKv);
    const QList<Roster::Member> members = componentMembers(snapshot, cluster, component);
    if (isOwn) {
        roster.members = members;
    } else {
        for (const Roster::Member& member : members) {
            if (member.restarting || (mustBeWhole && !member.absence.isEmpty()))
                roster.absentElsewhere.append(member.absence);
            if (mustBeWhole)
                roster.neighbours.append(member);
        }
    }
    // While it waits for any component, the operator takes pods away and leaves the later ones' status as it was.
    const QString title = component.title() + " of " + cluster.name;
    if (isChanging(component) || (mustBeWhole && component.phase != TidbComponent::Phase::Normal))
        roster.unrest.append(u"%1 is not in phase Normal"_s.arg(title));
    if (!mustBeWhole)
        return;

    const std::optional<QString> doubt = statusDoubt(snapshot, cluster, component);
    if (!doubt)
        roster.absentElsewhere += absentStrangers(component, members);
    else if (holdsQuorum(component))
        roster.unrest.append(u"the health of %1 is unknown: %2"_s.arg(title, *doubt));
    if (component.suspended || component.phase == TidbComponent::Phase::Suspend)
        roster.obstacles.append(u"%1 is being suspended"_s.arg(title));
    if (component.replacingVolumes)
        roster.obstacles.append(u"the operator is replacing the volumes of %1"_s.arg(title));
}

/// A claim keeps the mark of a scale-in even when it is used again, and the cleaner spares it only while its pod
/// exists.
QStringList claimsAwaitingCleaner(const Snapshot& snapshot, const TidbCluster& cluster, const Pod& pod)
{
    QStringList names;
    for (const PodVolume& volume : pod.volumes) {
        const auto* claim = snapshot.find<Claim>(pod.ns, volume.claimName);
        if (cluster.enablePvReclaim && claim && claim->annotations.contains(retiredMark))
            names.append(claim->name);
    }
    return names;
}

void chooseHandover(const Snapshot& snapshot, const TidbCluster& cluster, const TidbComponent& component,
                    Roster& roster)
{
    const std::optional<QVersionNumber> version = installationOf(snapshot, cluster).version;
    if (version && *version < QVersionNumber(1, 5)) {
        roster.risks.append(
            u"TiDB Operator %1 cannot be asked for a restart that expires, so leaders are not moved first"_s.arg(
                version->toString()));
    } else if (cluster.instance() != cluster.name) {
        roster.risks.append(
            u"the operator ignores restart requests for a cluster whose instance label is not its name, so leaders are not moved first"_s);
    } else if (component.type == TidbComponent::Type::TiKv) {
        roster.handover = {evictLeaderAnnotation, evictLeaderExpiry,
                           u"The operator moves a store's region leaders away before it deletes the pod."_s};
    } else {
        roster.handover = {transferLeaderAnnotation, transferLeaderExpiry,
                           u"If a member leads, the operator hands the leadership over before it deletes the pod."_s};
    }
}

} // namespace

// A restart always writes an expiry, so a request without one is someone else's.
std::optional<RestartRequest> TidbV1Operator::restartRequest(const Snapshot& snapshot, const Pod& pod) const
{
    if (pod.annotations.isEmpty())
        return std::nullopt;
    for (const auto& [request, expiry] : {std::pair(evictLeaderAnnotation, evictLeaderExpiry),
                                          std::pair(transferLeaderAnnotation, transferLeaderExpiry)}) {
        if (!pod.annotations.contains(request))
            continue;
        if (const std::optional<Time> expires = parseTime(pod.annotations.value(expiry)))
            return RestartRequest{request, expiry, *expires, rosterOf(snapshot, pod).database};
    }
    return std::nullopt;
}

std::optional<Roster> TidbV1Operator::roster(const Snapshot& snapshot, const Pod& pod) const
{
    if (!hasBaseLabels(pod))
        return std::nullopt;
    const auto seat = seatOf(snapshot, pod);
    if (!seat) {
        return Roster{.title = "pod " + pod.name,
                      .obstacles
                      = {u"pod %1 has TiDB Operator's labels, but no single TidbCluster declares it"_s.arg(pod.name)}};
    }
    const TidbCluster& cluster = *seat->cluster;
    const TidbComponent& own = *seat->component;

    Roster roster{.title = own.title() + " of " + cluster.name, .database = foundingCluster(snapshot, cluster)};
    qsizetype localMembers = 0;
    int copies = defaultMaxReplicas;
    const QList<const TidbCluster*> parts = clustersOfDatabase(snapshot, cluster);
    roster.unchecked = uncheckedParts(parts);
    for (const TidbCluster* part : parts) {
        copies = std::min(copies, part->maxReplicas.value_or(copies));
        for (const TidbComponent& component : part->components) {
            addComponent(snapshot, *part, component, own, roster);
            localMembers += component.type == own.type ? component.replicas : 0;
        }
    }
    roster.absentElsewhere.removeDuplicates();
    if (const std::optional<pd::Pd> pd = answeringPd(snapshot, cluster.ref())) {
        pd::guardRestart(*pd, pod.name, roster);
        copies = pd->copies() ? std::min(copies, *pd->copies()) : copies;
    }

    const auto* set = statefulSetOf(snapshot, cluster, own);
    if (!set || set->deleting || !set->ordinals().contains(seat->ordinal))
        roster.obstacles.append(u"no StatefulSet would create pod %1 again"_s.arg(pod.name));
    for (const QString& claim : claimsAwaitingCleaner(snapshot, cluster, pod))
        roster.obstacles.append(
            u"PVC %1 is marked as retired and enablePVReclaim is on, so the operator could destroy it while its pod is away"_s
                .arg(claim));
    if (cluster.deleting || cluster.recoveryMode)
        roster.obstacles.append(
            u"TidbCluster %1 is being %2"_s.arg(cluster.name, cluster.deleting ? "deleted" : "restored"));

    if (holdsQuorum(own)) {
        const qsizetype voters = roster.members.size() + own.peers.size();
        roster.requireSpare(voters, voters);
        if (own.type == TidbComponent::Type::TiKv)
            health::requireCopies(roster, copies);
        chooseHandover(snapshot, cluster, own, roster);
    } else {
        roster.requireSpare(std::max(localMembers, roster.members.size() + own.peers.size()), 0);
    }
    if (own.type == TidbComponent::Type::TiFlash)
        roster.effects.append(u"Tables with one TiFlash replica lose it while its pod is away."_s);
    if (own.type == TidbComponent::Type::TiDb || own.type == TidbComponent::Type::TiProxy)
        roster.effects.append(u"Client connections to a restarted pod are dropped."_s);
    return roster;
}

} // namespace tidewatch::tidb_v1

#include "tests/expansion/rolling_world.h"

namespace tidewatch::testing {
namespace {

constexpr char rolledSize[] = "200Gi";

Situation componentBeforeRoll(RollingWorld::Flavour flavour, int replicas)
{
    switch (flavour) {
    case RollingWorld::Flavour::Tikv:
        return Situation::tidb({.tikv = replicas, .tidb = 0}).cluster("spec.tikv.requests.storage", rolledSize);
    case RollingWorld::Flavour::Pd:
        return Situation::tidb({.pd = replicas, .tidb = 0})
            .cluster("spec.pd.requests.storage", rolledSize)
            .about("pd-db-pd-0");
    case RollingWorld::Flavour::KubeBlocks:
        return Situation::kubeBlocks({.components = {{.name = "mysql", .replicas = replicas, .hasRoles = true}}})
            .set("Cluster", "orders", "spec.componentSpecs[0].volumeClaimTemplates[0].spec.resources.requests.storage",
                 rolledSize);
    case RollingWorld::Flavour::StatefulSet: break;
    }
    return Situation::statefulSet(replicas);
}

} // namespace

RollingWorld::RollingWorld(Flavour flavour, quint32 seed)
    : m_flavour(flavour)
    , m_random(seed)
    , m_failureRate(m_random.bounded(8))
{
    const int replicas = m_random.bounded(3, 6);
    m_start = componentBeforeRoll(flavour, replicas).diskGrown(rolledSize);
    const QString first = m_start.claim().name();
    for (int ordinal = 0; ordinal < replicas; ++ordinal) {
        const QString claimName = first.chopped(1) + QString::number(ordinal);
        Growth growth = ordinal == 0 ? Growth::DiskGrown : Growth::NotRaised;
        if (ordinal > 0 && flavour == Flavour::StatefulSet) {
            m_start = m_start.about(claimName).requested(rolledSize, 1s).about(first);
            growth = Growth::Raised;
        }
        m_members.append({.pod = m_start.estate().get("Pod", claimName.section(u'-', 1)),
                          .claim = m_start.about(claimName).claim(),
                          .growth = growth,
                          .doomed = chance(8)});
    }
    if (isTidb())
        m_cluster = m_start.estate().get("TidbCluster", "db");
    m_snapshot = m_start.snapshot();
}

void RollingWorld::tick()
{
    m_now += 10s;
    bool earlierAreDone = true;
    for (Member& member : m_members) {
        const auto before = std::pair(member.state, member.growth);
        advanceHealth(member);
        advanceGrowth(member, earlierAreDone);
        earlierAreDone = earlierAreDone && member.growth == Growth::Done;
        if (before != std::pair(member.state, member.growth))
            publish(member);
    }
}

void RollingWorld::advanceHealth(Member& member)
{
    if (member.state == State::Up) {
        // Either the pod shows a failure and the status is frozen, or the status shows it and the pod stays Ready.
        if (chance(m_failureRate))
            member.state = isTidb() && chance(50) ? State::ReportedDown : State::PodUnready;
    } else if (member.state == State::Gone) {
        member.state = chance(60) ? State::Starting : State::Gone;
        if (member.state == State::Starting && member.growth == Growth::DiskGrown)
            member.growth = Growth::Done;
    } else if (chance(40) && (member.state != State::Starting || !member.doomed)) {
        member.state = State::Up;
    }
}

void RollingWorld::advanceGrowth(Member& member, bool earlierAreDone)
{
    if (member.growth == Growth::NotRaised && (earlierAreDone || !isTidb()) && chance(50))
        member.growth = Growth::Raised;
    else if (member.growth == Growth::Raised && chance(50))
        member.growth = Growth::DiskGrown;
}

void RollingWorld::actOnRequests()
{
    for (Member& member : m_members) {
        if (member.requested && chance(30))
            takeDown(member);
    }
}

RollingWorld::Member& RollingWorld::memberOf(const kube::Write& write)
{
    return m_members[write.target.name.section(u'-', -1).toInt()];
}

void RollingWorld::apply(const kube::Write& write)
{
    Member& member = memberOf(write);
    if (member.growth != Growth::DiskGrown)
        m_violations.append(member.pod.name() + " was restarted before its disk had grown");
    if (write.verb == kube::Write::Verb::Evict)
        return takeDown(member);
    checkOthersOf(member);
    member.requested = true;
}

void RollingWorld::withdraw(const kube::Write& write)
{
    memberOf(write).requested = false;
}

void RollingWorld::checkOthersOf(const Member& member)
{
    for (const Member& other : std::as_const(m_members)) {
        if (&other != &member && other.state != State::Up)
            m_violations.append(member.pod.name() + " was restarted while " + other.pod.name() + " was away");
    }
}

void RollingWorld::takeDown(Member& member)
{
    checkOthersOf(member);
    member.requested = false;
    member.state = State::Gone;
    member.pod.set("metadata.uid", member.pod.uid() + "-next");
    publish(member);
}

void RollingWorld::publish(const Member& member)
{
    if (const ObjectPtr shown = m_snapshot.find({"Pod", "shop", member.pod.name()}))
        m_snapshot.remove(shown);
    if (member.state != State::Gone)
        putObject(m_snapshot,
                  (member.state == State::Up || member.state == State::ReportedDown ? member.pod
                                                                                    : fixtures::asUnready(member.pod))
                      .json());

    const bool reportedUp = member.state != State::ReportedDown;
    if (m_flavour == Flavour::Tikv)
        m_cluster.set("status.tikv.stores." + member.pod.labelValue(fixtures::tidbStoreId) + ".state",
                      reportedUp ? "Up" : "Down");
    if (m_flavour == Flavour::Pd)
        m_cluster.set("status.pd.members[" + member.pod.name() + "].health", reportedUp);
    if (isTidb())
        putObject(m_snapshot, m_cluster.json());

    if (member.growth == Growth::NotRaised)
        return;
    fixtures::Manifest claim = member.claim;
    claim.set("spec.resources.requests.storage", rolledSize);
    if (member.growth == Growth::DiskGrown)
        claim.merge("status", fixtures::nodeResizePending(rolledSize, formatTime(m_now)));
    if (member.growth == Growth::Done)
        claim.set("status.capacity.storage", rolledSize);
    putObject(m_snapshot, claim.json());
    if (member.growth != Growth::Raised)
        putObject(m_snapshot, fixtures::volume(claim.text("spec.volumeName"), rolledSize).json());
}

bool RollingWorld::isGrown() const
{
    return std::ranges::count(m_members, Growth::Done, &Member::growth) == m_members.size();
}

} // namespace tidewatch::testing

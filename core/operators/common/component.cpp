#include "core/operators/common/component.h"

#include "core/base/text.h"
#include "core/domain/gate.h"
#include "core/domain/versions.h"

#include <algorithm>

namespace tidewatch::health {
namespace {

struct Judgement {
    Health health;
    QString reason;
    QString advice;
};

/// The members that have joined, and how many of them work. One of unknown state is given the benefit of the doubt.
struct Headcount {
    int joined = 0;
    int working = 0;
};

int countIn(const ComponentSummary& component, MemberState state)
{
    return int(std::ranges::count(component.members, state, &MemberSummary::state));
}

int readyIn(const ComponentSummary& component)
{
    return int(std::ranges::count_if(component.members, [](const MemberSummary& member) {
        return member.up && member.state != MemberState::Leaving;
    }));
}

bool isWorking(const MemberSummary& member)
{
    return member.up || member.state == MemberState::Unknown;
}

Headcount headcountOf(const ComponentSummary& component, const ComponentEvidence& evidence)
{
    Headcount count;
    for (const MemberSummary& member : component.members) {
        const bool working = isWorking(member);
        const bool missed = member.state == MemberState::Away || member.state == MemberState::Restarting;
        if (!evidence.abstainers.contains(member.name)) {
            count.joined += working || missed;
            count.working += working;
        }
    }
    return count;
}

Headcount withPeers(Headcount own, const ComponentEvidence& evidence)
{
    return {own.joined + evidence.peers, own.working + evidence.peersUp};
}

int majorityOf(int voters)
{
    return voters / 2 + 1;
}

/// The first member that is away, and how many others are.
QString describeAbsence(const ComponentSummary& component)
{
    const MemberSummary* first = memberIn(component, MemberState::Away);
    if (!first)
        first = memberIn(component, MemberState::Restarting);
    if (!first)
        return {};
    const int others = countIn(component, MemberState::Away) + countIn(component, MemberState::Restarting) - 1;
    if (others == 0)
        return first->reason;
    return u"%1, and %2 away too"_s.arg(first->reason, counted(others, u"more member is"_s, u"more members are"_s));
}

/// How many of a region's copies may be away.
int spareCopies(const Headcount& stores, const ComponentEvidence& evidence)
{
    const int copies = std::min(evidence.copies, stores.joined);
    return copies - majorityOf(copies);
}

std::optional<Fault> outageOf(const ComponentSummary& component, const ComponentEvidence& evidence)
{
    const Headcount own = headcountOf(component, evidence);
    const Headcount all = withPeers(own, evidence);
    // With no more stores than copies, every store has a vote in every region.
    const bool allVote
        = evidence.duty == Duty::Majority || (evidence.duty == Duty::Regions && all.joined <= evidence.copies);
    Fault outage;
    if (evidence.duty != Duty::Majority && own.joined > 0 && own.working == 0)
        outage.clause = u"no %1 member is serving"_s.arg(component.title);
    else if (allVote && all.joined > 0 && all.working < majorityOf(all.joined))
        outage.clause = u"%1 has no quorum, with %2 of %3 up"_s.arg(component.title, QString::number(all.working),
                                                                    counted(all.joined, u"member"_s));
    else
        return std::nullopt;
    if (const MemberSummary* away = memberIn(component, MemberState::Away))
        outage.clause += "; " + away->reason;
    if (evidence.duty != Duty::AnyOne)
        outage.advice
            = u"Bring the members back on their own disks, and delete none of their PVCs: without a quorum, an empty member cannot be rebuilt."_s;
    return outage;
}

/// Why a store that is being removed has nowhere to put its data, as a clause.
std::optional<QString> whyNoDrain(const ComponentSummary& component, const ComponentEvidence& evidence)
{
    const int staying = readyIn(component) + countIn(component, MemberState::Joining)
        + countIn(component, MemberState::Restarting) + evidence.peersUp;
    if (staying >= (evidence.duty == Duty::Regions ? evidence.copies : 1))
        return std::nullopt;
    if (staying == 0)
        return u"no other store can take its data"_s;
    return u"%1 cannot hold %2 copies of each region"_s.arg(counted(staying, u"other store"_s)).arg(evidence.copies);
}

/// Completes the reason of each store that is being removed. Returns the fault, if one has waited in vain.
std::optional<Fault> judgeDrains(ComponentSummary& component, const ComponentEvidence& evidence)
{
    const std::optional<QString> obstacle = whyNoDrain(component, evidence);
    component.drainObstacle = obstacle.value_or(QString());
    std::optional<Fault> stall;
    for (MemberSummary& member : component.members) {
        if (!member.drainingSince)
            continue;
        member.reason += obstacle ? ", but " + *obstacle : u", and its data is being moved to other stores"_s;
        if (obstacle && !stall && *member.drainingSince < evidence.drainDeadline)
            stall = Fault{u"the scale-in of %1 cannot finish: %2"_s.arg(component.title, member.reason),
                          evidence.drainRemedy};
    }
    return stall;
}

std::optional<Fault> absenceOf(const ComponentSummary& component, const ComponentEvidence& evidence)
{
    // A rolling change takes one member at a time.
    if (countIn(component, MemberState::Away) == 0 && countIn(component, MemberState::Restarting) < 2)
        return std::nullopt;
    const Headcount own = headcountOf(component, evidence);
    const bool risksRegions = evidence.duty == Duty::Regions && own.joined > own.working
        && own.joined - own.working > spareCopies(withPeers(own, evidence), evidence);
    return Fault{describeAbsence(component) + (risksRegions ? ", so some regions may have no quorum" : ""),
                 u"Restart no other member of %1 meanwhile."_s.arg(component.title)};
}

std::optional<Fault> faultOf(const ComponentSummary& component, const ComponentEvidence& evidence,
                             const std::optional<Fault>& stall)
{
    const std::optional<Fault> absence = absenceOf(component, evidence);
    if (absence && evidence.complaint)
        return Fault{evidence.complaint->clause + "; " + absence->clause, evidence.complaint->advice};
    for (const std::optional<Fault>* fault : {&absence, &evidence.complaint, &stall}) {
        if (*fault)
            return *fault;
    }
    return evidence.hearsay;
}

std::optional<Change> changeOf(const ComponentSummary& component, const ComponentEvidence& evidence)
{
    if (evidence.change)
        return evidence.change;
    if (const MemberSummary* leaving = memberIn(component, MemberState::Leaving))
        return Change{u"%1 is being scaled in to %2: %3"_s.arg(component.title, counted(component.desired, u"member"_s),
                                                               leaving->reason)};
    if (component.ready == 0 && component.desired > 0)
        return creationOf(component);
    if (component.ready < component.desired)
        return Change{component.title + " is being scaled out", ChangeProgress{component.ready, component.desired}};
    return std::nullopt;
}

QString describeChange(const ComponentSummary& component, const Change& change)
{
    QString text = change.clause;
    if (change.progress)
        text += u", %1 of %2 done"_s.arg(change.progress->done).arg(change.progress->total);
    for (const MemberSummary& member : component.members) {
        if ((member.state == MemberState::Joining && member.pod) || member.state == MemberState::Restarting)
            return text + "; " + member.reason;
    }
    return text;
}

/// Members of unknown state count as working.
int toleranceAtBest(const ComponentSummary& component, const ComponentEvidence& evidence)
{
    const Headcount own = headcountOf(component, evidence);
    const Headcount all = withPeers(own, evidence);
    if (evidence.duty == Duty::Majority)
        return all.working - majorityOf(all.joined);
    if (evidence.duty == Duty::Regions)
        return std::max(0, spareCopies(all, evidence) - (all.joined - all.working));
    return own.working - 1;
}

void judgeTolerance(ComponentSummary& component, const ComponentEvidence& evidence)
{
    const int spare = toleranceAtBest(component, evidence);
    for (MemberSummary& member : component.members) {
        member.isCountedOn = isWorking(member) && !evidence.abstainers.contains(member.name);
        member.spare = component.health == Health::Down ? -1 : std::max(0, spare);
    }
    if (component.health != Health::Down && headcountOf(component, evidence).joined > 0 && !evidence.doubt
        && !memberIn(component, MemberState::Unknown))
        component.tolerance = spare;
}

QString describeTolerance(const QString& title, const ComponentEvidence& evidence, int tolerance)
{
    const QString failures = tolerance > 0 ? counted(tolerance, u"more failure"_s) : u"no more failures"_s;
    const QString premise = evidence.duty == Duty::Regions
        ? u", given %1 of each region"_s.arg(counted(evidence.copies, u"copy"_s, u"copies"_s))
        : QString();
    return title + " tolerates " + failures + premise;
}

QString describeServing(int members)
{
    return members == 1 ? u"its one member is serving"_s
        : members == 2  ? u"both members are serving"_s
                        : u"all %1 members are serving"_s.arg(members);
}

Judgement healthOf(const ComponentSummary& component, const ComponentEvidence& evidence,
                   const std::optional<Change>& change, const std::optional<Fault>& stall)
{
    if (evidence.stopped) {
        const bool lingers = std::ranges::any_of(component.members,
                                                 [](const MemberSummary& member) { return member.pod.has_value(); });
        return {Health::Suspended,
                component.title + (lingers ? " is being stopped on purpose" : " is stopped on purpose")};
    }
    if (const std::optional<Fault> outage = outageOf(component, evidence))
        return {Health::Down, outage->clause, outage->advice};
    if (const std::optional<Fault> fault = faultOf(component, evidence, stall))
        return {Health::Degraded, fault->clause, fault->advice};
    if (evidence.doubt)
        return {Health::Unknown, *evidence.doubt};
    if (const MemberSummary* unknown = memberIn(component, MemberState::Unknown))
        return {Health::Unknown, unknown->reason};
    if (change)
        return {Health::Changing, describeChange(component, *change)};
    if (component.desired == 0)
        return {Health::Suspended, component.title + " is scaled to zero"};
    return {Health::Healthy, describeServing(component.ready)};
}

} // namespace

ComponentSummary judgeComponent(ComponentSummary component, const ComponentEvidence& evidence)
{
    component.ready = readyIn(component);
    const std::optional<Fault> stall = judgeDrains(component, evidence);
    const std::optional<Change> change = changeOf(component, evidence);
    const Judgement judgement = healthOf(component, evidence, change, stall);
    component.health = judgement.health;
    component.reason = judgement.reason;
    component.advice = judgement.advice;
    if (change && (component.health == Health::Changing || (evidence.change && component.health == Health::Degraded)))
        component.progress = change->progress;
    judgeTolerance(component, evidence);
    if (component.tolerance)
        component.toleranceText = describeTolerance(component.title, evidence, *component.tolerance);
    return component;
}

Change creationOf(const ComponentSummary& component)
{
    return {component.title + " is being started", ChangeProgress{readyIn(component), component.desired}};
}

Change rolloutOf(const ComponentSummary& component, const QString& version, int updated)
{
    const bool upgrades
        = !version.isEmpty() && std::ranges::any_of(component.members, [&](const MemberSummary& member) {
              return !member.version.isEmpty() && !isOfVersion(member.version, version);
          });
    return {component.title + (upgrades ? " is being upgraded to " + version : u" is being updated"_s),
            ChangeProgress{std::min(updated, component.desired), component.desired}};
}

ClusterJudge::ClusterJudge(ClusterSummary cluster)
    : m_cluster(std::move(cluster))
{
    m_cluster.health = Health::Healthy;
}

void ClusterJudge::add(const ComponentSummary& component, Weight weight)
{
    m_cluster.components.append(component);
    if (component.health == Health::Suspended && (weight != Weight::Vital || component.desired == 0))
        return;
    const bool auxiliary = weight == Weight::Auxiliary;
    Health health = component.health;
    if (auxiliary && health == Health::Down) {
        // A rolling change has to take away the only member too.
        const bool excused
            = countIn(component, MemberState::Away) == 0 && countIn(component, MemberState::Restarting) == 1;
        health = excused ? Health::Changing : Health::Degraded;
    }
    if (health < m_cluster.health || (health == m_cluster.health && m_decidedByAuxiliary && !auxiliary)) {
        m_cluster.health = health;
        m_cluster.reason = component.reason;
        m_cluster.advice = component.advice;
        m_decidedByAuxiliary = auxiliary;
    }
}

void ClusterJudge::add(Health health, const QString& reason, const QString& advice)
{
    if (health < m_cluster.health) {
        m_cluster.health = health;
        m_cluster.reason = reason;
        m_cluster.advice = advice;
    }
}

void ClusterJudge::note(const QString& sentence)
{
    m_cluster.notes.append(sentence);
}

ClusterSummary ClusterJudge::verdict(bool deleting) const
{
    const auto with = [this](Health health, const QString& reason) {
        ClusterSummary cluster = m_cluster;
        cluster.health = health;
        cluster.reason = reason;
        return cluster;
    };
    int serving = 0;
    QStringList stopped;
    for (const ComponentSummary& component : m_cluster.components) {
        serving += component.ready;
        if (component.health == Health::Suspended)
            stopped.append(component.reason);
    }

    if (deleting)
        return with(Health::Changing, u"it is being deleted"_s);
    if (m_cluster.health < Health::Suspended)
        return m_cluster;
    if (m_cluster.components.isEmpty())
        return with(Health::Unknown, u"it declares no components"_s);
    if (stopped.size() == m_cluster.components.size())
        return with(Health::Suspended,
                    stopped.size() == 1 ? stopped.first() : u"every component is stopped on purpose"_s);
    if (m_cluster.health == Health::Suspended)
        return m_cluster;
    return with(Health::Healthy,
                stopped.isEmpty() ? describeServing(serving) : u"%1, and the rest is serving"_s.arg(listed(stopped)));
}

} // namespace tidewatch::health

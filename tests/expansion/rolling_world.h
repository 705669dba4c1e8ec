#pragma once

#include "tests/expansion/situation.h"

#include <QRandomGenerator>

namespace tidewatch::testing {

/// A component whose claims grow and whose members fail, recover and restart at random. It keeps its own record of
/// who is away, and its operator deletes a pod on request without looking at the others.
class RollingWorld {
public:
    enum class Flavour { Tikv, Pd, KubeBlocks, StatefulSet };

    RollingWorld(Flavour flavour, quint32 seed);

    const Situation& start() const { return m_start; }
    const Snapshot& snapshot() const { return m_snapshot; }
    Time now() const { return m_now; }

    /// Chance has its turn. The plan always gets a look before the operator acts on a request.
    void tick();
    void actOnRequests();
    void apply(const kube::Write& write);
    void withdraw(const kube::Write& write);

    /// Each time that a member was taken down while another was away.
    const QStringList& violations() const { return m_violations; }
    bool isGrown() const;

private:
    enum class State { Up, PodUnready, ReportedDown, Gone, Starting };
    enum class Growth { NotRaised, Raised, DiskGrown, Done };
    struct Member {
        fixtures::Manifest pod;
        fixtures::Manifest claim;
        State state = State::Up;
        Growth growth = Growth::NotRaised;
        bool requested = false;
        bool doomed = false; ///< it will never come back from a restart
    };

    bool isTidb() const { return m_flavour == Flavour::Tikv || m_flavour == Flavour::Pd; }
    bool chance(int percent) { return m_random.bounded(100) < percent; }
    Member& memberOf(const kube::Write& write);
    void advanceHealth(Member& member);
    void advanceGrowth(Member& member, bool earlierAreDone);
    void checkOthersOf(const Member& member);
    void takeDown(Member& member);
    void publish(const Member& member);

    Flavour m_flavour;
    QRandomGenerator m_random;
    Situation m_start;
    Snapshot m_snapshot;
    Time m_now = fixtureTime();
    fixtures::Manifest m_cluster;
    QList<Member> m_members;
    int m_failureRate;
    QStringList m_violations;
};

} // namespace tidewatch::testing

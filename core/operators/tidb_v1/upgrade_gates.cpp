#include "core/base/text.h"
#include "core/domain/kubectl.h"
#include "core/domain/versions.h"
#include "core/mirror/records/pod.h"
#include "core/operators/tidb_v1/gates.h"

#include <algorithm>

namespace tidewatch::tidb_v1 {
namespace {

/// Even tens of thousands of leaders leave a store within minutes.
constexpr Duration evictionPatience = 20min;

bool isUpdated(const Turn& turn, const MemberSummary& member, const Pod& pod)
{
    const QString revision = pod.labels.value(u"controller-revision-hash"_s);
    return revision.isEmpty() || turn.set->updateRevision.isEmpty()
        ? health::isOfVersion(member.version, turn.component.version)
        : revision == turn.set->updateRevision;
}

Gate newPodGate(const Turn& turn, const Underway& upgrade, const MemberSummary& member)
{
    Gate gate = upgrade.gateAt(member);
    gate.related.append(turn.set->ref());
    gate.evidence.append(u"The operator replaces no other pod until this one serves, and has no timeout for that."_s);
    gate.advice
        = u"Correct the spec, or whatever else keeps %1 from starting. A member that has run a new version may refuse to go back."_s
              .arg(member.name);
    if (turn.component.type == TidbComponent::Type::TiKv)
        gate.steps
            += {{u"Correct the spec."_s, kubectl(turn.cluster.ns, {"edit", "tc", turn.cluster.name})},
                {u"Then delete the pod, or the operator waits for hours to hear from it that it has no leaders."_s,
                 kubectl(turn.cluster.ns, {"delete", "pod", member.name})}};
    return gate;
}

/// The operator asks the pod itself for its leaders, so one that is down never gets the corrected spec from it.
Gate deadPodGate(Gate gate, const MemberSummary& member, const Pod& pod)
{
    gate.patience = 3min;
    gate.related = {pod.ref()};
    gate.advice
        = u"The pod is down, so it cannot answer. If the spec is right now, delete it: its StatefulSet makes it again, on the same disk."_s;
    gate.steps = {{u"Delete %1."_s.arg(member.name), kubectl(pod.ns, {"delete", "pod", pod.name})}};
    return gate;
}

std::optional<Gate> evictionGate(const Turn& turn, Underway upgrade, const MemberSummary& member, const Pod& pod)
{
    const std::optional<Time> began = parseTime(pod.annotations.value(u"evictLeaderBeginTime"_s));
    const Duration timeout = turn.component.evictLeaderTimeout;
    if (!began || turn.now > *began + timeout + 2min)
        return std::nullopt;
    upgrade.began = std::max(upgrade.began, began);
    const int leaders = member.leaderCount.value_or(0);
    Gate gate = upgrade.gate(
        leaders > 0 && member.up
            ? u"%1 has kept %2, and the operator waits up to %3 for it to have none"_s.arg(
                member.name, counted(leaders, u"leader"_s), describeDuration(timeout))
            : u"%1 does not tell the operator that it has no leaders, and the operator waits up to %2 for that"_s.arg(
                member.name, describeDuration(timeout)));
    if (member.state == MemberState::Away && member.podStatus != "Ready"_L1)
        return deadPodGate(gate, member, pod);
    gate.patience = evictionPatience;
    gate.evidence = {u"The operator began to evict its leaders at %1, and restarts it regardless at %2."_s.arg(
        formatTime(*began), formatTime(*began + timeout))};
    upgrade.noteAbsences(gate);
    gate.related.append(pod.ref());
    if (leaders > 0 && member.up) {
        gate.advice
            = u"Leaders stay when the stores that could take them are down, full or being evicted from too. Repair those, and the upgrade goes on."_s;
        gate.steps = {{u"Look for a store that is not Up, or has little space available."_s, turn.pdCtl({"store"})},
                      {u"Look for an eviction from any store but %1."_s.arg(member.storeId),
                       turn.pdCtl({"scheduler", "config", "evict-leader-scheduler"})},
                      {u"Look for regions with a copy that is down."_s, turn.pdCtl({"region", "check", "down-peer"})}};
    } else {
        gate.advice
            = u"The operator asks the pod itself, on port 20180. Check the network policies and, with TLS, its client certificate."_s;
    }
    gate.steps.append(
        {u"As a last resort, force the restart. A region with no majority on other stores stops meanwhile. Remove the setting afterwards."_s,
         commandToSet(turn.cluster, turn.component, u"evictLeaderTimeout"_s, u"10m"_s)});
    return gate;
}

/// An annotation on the cluster can make the operator wait for every member before each pod.
std::optional<Gate> requestedGate(const Turn& turn, const Underway& upgrade)
{
    const QString key = turn.component.type == TidbComponent::Type::Pd
        ? u"tidb.pingcap.com/pd-check-quorum-before-upgrade"_s
        : u"tidb.pingcap.com/%1-check-all-stores-up-before-upgrade"_s.arg(turn.component.name());
    const MemberSummary* away = memberIn(turn.summary, MemberState::Away);
    if (!away || turn.cluster.annotations.value(key) != "true"_L1)
        return std::nullopt;
    Gate gate = upgrade.gateAt(*away);
    gate.evidence.append(u"The annotation %1 makes the operator wait for it."_s.arg(key));
    return gate;
}

/// The operator goes from the highest ordinal down.
std::optional<Gate> gateAmongPods(const Turn& turn)
{
    Underway upgrade = turn.underway(Verdict::Upgrade);
    std::optional<Time> lastReplaced;
    const QList<int> ordinals = turn.set->ordinals();
    for (auto ordinal = ordinals.rbegin(); ordinal != ordinals.rend(); ++ordinal) {
        const MemberSummary* member = turn.memberAt(*ordinal);
        const Pod* pod = member && member->pod ? turn.snapshot.find<Pod>(*member->pod) : nullptr;
        if (!pod || pod->deleting)
            break;
        if (!isUpdated(turn, *member, *pod)) {
            const std::optional<Time> asked = std::exchange(upgrade.began, lastReplaced);
            if (std::optional<Gate> gate = evictionGate(turn, upgrade, *member, *pod))
                return gate;
            upgrade.began = std::max(asked, lastReplaced);
            if (std::optional<Gate> gate = upgrade.began ? requestedGate(turn, upgrade) : std::nullopt)
                return gate;
            break;
        }
        lastReplaced = std::max(lastReplaced, lastMoveOf(turn.snapshot, *member));
        if (member->state == MemberState::Away) {
            upgrade.began = lastReplaced;
            return newPodGate(turn, upgrade, *member);
        }
    }
    upgrade.began = std::max(upgrade.began, lastReplaced);
    std::optional<Gate> gate = upgrade.generalGate();
    if (gate) {
        gate->related.append(turn.set->ref());
        const QString minReady
            = turn.cluster.annotations.value(u"tidb.pingcap.com/%1-min-ready-seconds"_s.arg(turn.component.name()));
        gate->patience += std::chrono::seconds(minReady.toInt());
    }
    return gate;
}

QList<ManualStep> stepsToForceUpgrade(const TidbCluster& cluster)
{
    const QString key = u"tidb.pingcap.com/force-upgrade"_s;
    return {{u"Only if a bad spec keeps PD from starting: let the operator replace all its pods without a check."_s,
             kubectl(cluster.ns, {"annotate", "tc", cluster.name, key + "=true"})},
            {u"Correct the spec."_s, kubectl(cluster.ns, {"edit", "tc", cluster.name})},
            {u"Once PD is up, remove the annotation, or the next upgrade may skip the checks too."_s,
             kubectl(cluster.ns, {"annotate", "tc", cluster.name, key + u'-'})}};
}

} // namespace

std::optional<Gate> upgradeGate(const Turn& turn)
{
    if (syncFault(turn.snapshot, turn.cluster, turn.component)) {
        std::optional<Gate> gate = turn.otherGate(Verdict::Upgrade);
        if (gate && turn.component.type == TidbComponent::Type::Pd)
            gate->steps += stepsToForceUpgrade(turn.cluster);
        return gate;
    }
    // A pod whose image someone has changed by hand differs from the spec too, and the operator leaves it so.
    return turn.component.phase == TidbComponent::Phase::Upgrade ? gateAmongPods(turn) : std::nullopt;
}

} // namespace tidewatch::tidb_v1

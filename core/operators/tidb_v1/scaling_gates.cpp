#include "core/base/text.h"
#include "core/domain/disk_use.h"
#include "core/domain/kubectl.h"
#include "core/mirror/records/event.h"
#include "core/mirror/records/pod.h"
#include "core/operators/common/drain.h"
#include "core/operators/tidb_v1/claims.h"
#include "core/operators/tidb_v1/gates.h"
#include "core/operators/tidb_v1/pending.h"

#include <QRegularExpression>

#include <algorithm>

namespace tidewatch::tidb_v1 {
namespace {

ManualStep stepToKeepSize(const Turn& turn)
{
    const int replicas = replicasToStay(turn.component, *turn.set);
    if (!turn.component.deleteSlots.isEmpty())
        return {
            u"Take the ordinal out of the annotation %1.tidb.pingcap.com/delete-slots and put the replicas back to %2, in one edit."_s
                .arg(turn.component.name())
                .arg(replicas),
            kubectl(turn.cluster.ns, {"edit", "tc", turn.cluster.name})};
    return {u"Put the replicas back to %1."_s.arg(replicas),
            commandToSet(turn.cluster, turn.component, u"replicas"_s, replicas)};
}

Gate offlineGate(const Turn& turn, const MemberSummary& store, bool leaving)
{
    Underway scaleIn = turn.underway(Verdict::ScaleIn);
    if (store.drainingSince > Time())
        scaleIn.began = store.drainingSince;
    Gate gate = health::drainGate(scaleIn, store);
    const QString& id = store.storeId;
    if (turn.summary.drainObstacle.isEmpty()) {
        gate.steps = {{u"Read its region_count twice, some minutes apart."_s, turn.pdCtl({"store", id})}};
        gate.since = gate.since.value_or(turn.now);
        return gate;
    }
    gate.advice
        = u"Raising replicas alone does not cancel the drain: store %1 would still become Tombstone, under a pod that stays. Cancel it in PD too."_s
              .arg(id);
    if (leaving)
        gate.steps.append(stepToKeepSize(turn));
    gate.steps += {{u"Cancel the removal of store %1. Once it is Tombstone, it can only be replaced."_s.arg(id),
                    turn.pdCtl({"store", "cancel-delete", id})},
                   {u"Check that it is Up."_s, turn.pdCtl({"store", id})}};
    if (turn.component.type == TidbComponent::Type::TiKv)
        gate.steps.append({u"If it gets no leaders back, end the eviction that the operator began."_s,
                           turn.pdCtl({"scheduler", "remove", "evict-leader-scheduler-" + id})});
    return gate;
}

/// When the operator got past its own check, and began to remove the store on that ordinal.
std::optional<Time> scaleInTime(const Turn& turn, int ordinal)
{
    const QString key = u"tidb.pingcap.com/scale-in-time"_s;
    const Pod* pod = turn.snapshot.find<Pod>(turn.cluster.ns, turn.cluster.podName(turn.component, ordinal));
    if (!pod || !pod->annotations.contains(key))
        return std::nullopt;
    return parseTime(pod->annotations.value(key)).value_or(turn.now);
}

/// Null if there is none, or if the operator has gone on since.
const Event* standingRefusal(const Turn& turn, const QList<int>& leaving)
{
    const Event* event = turn.warning({u"FailedScaleIn"_s});
    const auto beganLater = [&](int ordinal) { return scaleInTime(turn, ordinal) >= event->lastSeen; };
    return event && std::ranges::none_of(leaving, beganLater) ? event : nullptr;
}

/// The operator asks PD, whose setting may not be the spec's, and quotes it when it refuses.
int copiesForScaleIn(const Turn& turn, const Event* refusal)
{
    static const QRegularExpression quoted(uR"(PD configuration\((\d+)\))"_s);
    const int copies = refusal ? quoted.match(refusal->message).captured(1).toInt() : 0;
    return copies > 0 ? copies : copiesOf(turn.snapshot, turn.cluster);
}

/// Why the operator does not begin to remove this member, as a clause.
std::optional<QString> refusalOf(const Turn& turn, const MemberSummary& next, const Event* event)
{
    const TidbComponent& component = turn.component;
    if (component.type == TidbComponent::Type::Pd && component.replicas == 0
        && std::ranges::any_of(turn.cluster.components, [&](const TidbComponent& other) {
               return &other != &component && !other.members.isEmpty();
           }))
        return u"the operator removes no member while PD is set to 0 and other components use it"_s;
    if (component.type != TidbComponent::Type::TiKv || component.members.isEmpty())
        return std::nullopt;
    const auto staying
        = std::ranges::count_if(component.members + component.peers, [&](const TidbComponent::Member& store) {
              return store.healthy && store.id != next.storeId;
          });
    const int copies = copiesForScaleIn(turn, event);
    if (staying >= copies)
        return std::nullopt;
    return u"the operator refuses to remove %1, because %2 cannot hold %3 copies of each region"_s.arg(
        next.name, counted(staying, u"store that is Up"_s, u"stores that are Up"_s), QString::number(copies));
}

/// A member that the operator has removed from PD does not come back with its pod.
bool isIntact(const Turn& turn, int ordinal)
{
    const QString pod = turn.cluster.podName(turn.component, ordinal);
    const std::optional<MemberLoad> load = memberLoadOf(turn.snapshot, turn.cluster.ns, pod);
    return std::ranges::count(turn.component.members, pod, &TidbComponent::Member::pod) > 0
        && !(load && (load->state == "Offline"_L1 || load->state == "Tombstone"_L1));
}

std::optional<ReplicaReset> resetOf(const Turn& turn, const QList<int>& leaving, bool refusalWasSeen)
{
    const TidbComponent& component = turn.component;
    if (!component.deleteSlots.isEmpty() || !turn.set->deleteSlots.isEmpty()
        || !std::ranges::all_of(leaving, [&](int ordinal) { return isIntact(turn, ordinal); }))
        return std::nullopt;
    ReplicaReset reset{.owner = turn.cluster.ref(),
                       .pointer = u"/spec/%1/replicas"_s.arg(component.name()),
                       .from = component.replicas,
                       .to = replicasToStay(component, *turn.set),
                       .effects = {u"%1 keeps the %2 that it has. None is made or removed."_s.arg(
                           component.title(), counted(turn.set->replicas, u"pod"_s))}};
    // The write fails if a store has gone Offline since it was read.
    for (const TidbComponent::Member& store :
         component.hasStores() ? component.members : QList<TidbComponent::Member>())
        reset.premises.append({u"/status/%1/stores/%2/state"_s.arg(component.name(), store.id), store.state});
    for (const int ordinal : leaving) {
        if (!scaleInTime(turn, ordinal))
            continue;
        // The operator may be removing the store now.
        if (!refusalWasSeen)
            return std::nullopt;
        reset.effects.append(
            u"The operator had begun to move leaders off %1, and does not undo that. Remove its evict-leader-scheduler in PD."_s
                .arg(turn.cluster.podName(component, ordinal)));
    }
    return reset;
}

} // namespace

int replicasToStay(const TidbComponent& component, const StatefulSet& set)
{
    return set.replicas - (wantedReplicas(component) - component.replicas);
}

std::optional<Gate> scaleInGate(const Turn& turn)
{
    if (syncFault(turn.snapshot, turn.cluster, turn.component))
        return turn.otherGate(Verdict::ScaleIn);
    const QList<int> leaving = leavingOrdinals(turn.snapshot, turn.cluster, turn.component);
    for (const MemberSummary& member : turn.summary.members) {
        if (member.drainingSince && turn.component.hasStores())
            return offlineGate(turn, member, !leaving.isEmpty());
    }
    const MemberSummary* next = leaving.isEmpty() ? nullptr : turn.memberAt(leaving.last());
    const Event* event = standingRefusal(turn, leaving);
    const std::optional<QString> refusal = next ? refusalOf(turn, *next, event) : std::nullopt;
    if (!refusal)
        return turn.otherGate(Verdict::ScaleIn);

    Gate gate = turn.underway(Verdict::ScaleIn).gate(*refusal);
    gate.patience = {};
    if (event)
        gate.evidence.append(u"The operator's event says \"%1\"."_s.arg(event->message.trimmed()));
    gate.evidence.append(u"Each of its syncs ends there, so it changes no later component and grows no volume."_s);
    const MemberSummary* away = memberIn(turn.summary, MemberState::Away);
    if (away && away->pod)
        gate.related = {*away->pod};
    gate.advice = away ? u"Bring %1 back, or put the replicas back."_s.arg(away->name) : u"Put the replicas back."_s;
    gate.reset = resetOf(turn, leaving, event != nullptr);
    if (!gate.reset) {
        gate.advice += u" First check in PD that no member that was to leave has been removed, or is being removed."_s;
        gate.steps = {{u"See what PD has."_s, turn.pdCtl({turn.component.hasStores() ? "store" : "member"})},
                      stepToKeepSize(turn)};
    }
    return gate;
}

std::optional<Gate> scaleOutGate(const Turn& turn)
{
    const QList<int> present = turn.set->ordinals();
    QList<int> coming = wantedOrdinals(turn.snapshot, turn.cluster, turn.component);
    coming.removeIf([&](int ordinal) { return std::ranges::binary_search(present, ordinal); });
    const QString name = u"tikv-"_s + turn.cluster.podName(turn.component, coming.value(0));
    const Claim* claim
        = turn.component.type == TidbComponent::Type::TiKv ? turn.snapshot.find<Claim>(turn.cluster.ns, name) : nullptr;
    if (!claim || claim->deleting || claim->annotations.contains(retiredMark))
        return turn.otherGate(Verdict::ScaleOut);

    Gate gate = turn.underway(Verdict::ScaleOut)
                    .gate(u"PVC %1 is in the way of the next pod, and is not marked as retired"_s.arg(name));
    gate.patience = {};
    gate.related = {claim->ref()};
    gate.evidence
        = {u"The operator starts no store on a disk that it does not know to be empty, and says so only in its log."_s};
    gate.advice = u"Find out whose data the PVC holds. The operator goes on once the PVC is gone."_s;
    gate.steps = {
        stepToDescribe(u"See where the PVC is from. A label store-id names the store that used it."_s, claim->ref())};
    // The operator puts its own policy back on the volume at each pass.
    const bool kept = turn.cluster.pvReclaimPolicy.value_or(ReclaimPolicy::Retain) == ReclaimPolicy::Retain;
    if (kept && !claim->volumeName.isEmpty())
        gate.steps.append({u"Keep its data whatever happens to the PVC."_s,
                           kubectl({},
                                   {"patch", "pv", claim->volumeName, "-p",
                                    R"({"spec":{"persistentVolumeReclaimPolicy":"Retain"}})"})});
    gate.steps.append({u"Only if no store needs that data, delete the PVC."_s
                           + (kept ? QString() : u" Under this cluster's pvReclaimPolicy that destroys the data."_s),
                       kubectl(claim->ns, {"delete", "pvc", name})});
    return gate;
}

} // namespace tidewatch::tidb_v1

#include "core/base/text.h"
#include "core/domain/gate.h"
#include "core/domain/operator.h"
#include "core/domain/plan.h"

#include <algorithm>

namespace tidewatch {
namespace {

std::optional<ClusterSummary> summaryOf(const Snapshot& snapshot, const ObjectRef& database, Time now)
{
    for (const Operator* candidate : snapshot.catalogue().operators()) {
        for (ClusterSummary& summary : candidate->clusters(snapshot, database.ns, now)) {
            if (summary.object == database) {
                summary.pending = candidate->pendingChanges(snapshot, summary);
                return summary;
            }
        }
    }
    return std::nullopt;
}

bool scalesIn(const ClusterSummary& database, const QString& component)
{
    return std::ranges::any_of(database.pending.changes, [&](const PendingChange& change) {
        return change.type == PendingChange::Type::ScaleIn && (component.isEmpty() || change.component == component);
    });
}

Progress scaleInCalledOff(const Snapshot& mirror, const ObjectRef& ref, const QString& component, Time now)
{
    const std::optional<ClusterSummary> database = summaryOf(mirror, ref, now);
    if (!database)
        return {Progress::State::Failed, u"Database %1 has been deleted."_s.arg(ref.name)};
    if (scalesIn(*database, component))
        return {Progress::State::Waiting, u"Waiting for the new count of replicas to show."_s};
    for (const ComponentSummary& part : database->components) {
        if (const MemberSummary* leaving = part.name == component ? memberIn(part, MemberState::Leaving) : nullptr)
            return {Progress::State::Waiting, u"The count is back, but %1."_s.arg(leaving->reason)};
    }
    return {Progress::State::Done, u"No member is leaving."_s};
}

Plan resetPlan(const Snapshot& snapshot, const ClusterSummary& database, const Gate& gate, const ReplicaReset& reset)
{
    const QString owner = reset.owner.kind + u' ' + reset.owner.name;
    const QString count = counted(reset.to, u"replica"_s);
    Step step{.title = u"Change %1 in %2 from %3 to %4"_s.arg(reset.pointer.sliced(1).replace(u'/', u'.'), owner,
                                                              QString::number(reset.from), QString::number(reset.to)),
              .write = {.target = reset.owner}};
    step.write.patch.test(reset.pointer, reset.from);
    for (const auto& [pointer, value] : reset.premises)
        step.write.patch.test(pointer, value);
    step.write.patch.replace(reset.pointer, reset.to);
    const QString component = std::ranges::find(database.components, gate.component, &ComponentSummary::title)->name;
    step.done = [ref = database.object, component](const Snapshot& mirror, Time now) {
        return scaleInCalledOff(mirror, ref, component, now);
    };

    Plan plan{.title = u"Put %1 of %2 back to %3"_s.arg(gate.component, database.object.name, count),
              .verdict = Verdict::ScaleIn,
              .reads = snapshot.catalogue().kindsOf(database.runBy) + database.runBy->profile().alsoReads
                  + QList{Kind::Pod, Kind::StatefulSet, Kind::Claim},
              .steps = {step},
              .consequences = reset.effects,
              .result = u"%1 of %2 is back at %3."_s.arg(gate.component, database.object.name, count)};
    plan.harmIfUndone = u"The scale-in would start again."_s;
    if (const std::optional<QString> untested = untestedOperator(snapshot, *snapshot.find(database.object)))
        plan.require(consent::risk, *untested + u", and may do something else with the count."_s);
    return plan;
}

} // namespace

Result<Plan> planRestoreReplicas(const PlanInput& input)
{
    const ObjectRef& target = input.request.target;
    const ObjectPtr resource = input.snapshot.find(target);
    const std::optional<ClusterSummary> database
        = resource ? summaryOf(input.snapshot, resource->ref(), input.now) : std::nullopt;
    if (!database)
        return refusal(u"restore-replicas is for a database, and there is no database %1."_s.arg(target.path()));
    if (resource->deleting)
        return refusal(u"Database %1 is being deleted."_s.arg(target.name));
    if (!database->pending.gaps.isEmpty())
        return refusal(u"This cannot be planned safely: %1."_s.arg(listed(database->pending.gaps)));

    const QList<Gate> gates = gatesOf(input.snapshot, *database, input.now);
    if (const auto gate = std::ranges::find(gates, Verdict::ScaleIn, &Gate::change); gate != gates.end()) {
        if (const std::optional<ReplicaReset>& reset = gate->reset)
            return resetPlan(input.snapshot, *database, *gate, *reset);
        return refusal(
            u"Putting the replicas of %1 back is not enough, or not safe: %2."_s.arg(gate->component, gate->clause),
            gate->advice);
    }
    if (scalesIn(*database, {}))
        return refusal(
            u"Nothing shows that the scale-in of %1 is stuck, and a member that has begun to leave may not come back."_s
                .arg(target.name));
    return alreadyDone(u"Database %1 is not being scaled in."_s.arg(target.name));
}

} // namespace tidewatch

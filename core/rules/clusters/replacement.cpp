#include "core/base/lists.h"
#include "core/mirror/records/reach.h"
#include "core/mirror/records/workload.h"
#include "core/rules/clusters/member_down.h"

namespace tidewatch::member_down {
namespace {

/// Why the disk may hold data that no other member has, as a clause.
std::optional<QString> whyIrreplaceable(const Suspect& suspect)
{
    const QString alone = u"no other member serves"_s;
    if (!suspect.post) {
        const auto* set = suspect.input.snapshot.find<StatefulSet>(suspect.pod.controllerRef());
        if (!set)
            return u"its StatefulSet cannot be read"_s;
        return set->readyReplicas == 0 ? std::optional(alone) : std::nullopt;
    }
    const auto& [cluster, component, member] = *suspect.post;
    bool othersServe = false;
    for (const MemberSummary& other : component.members) {
        if (other.name == member.name)
            continue;
        if (other.state <= MemberState::Restarting)
            return other.reason;
        const Pod* pod = other.pod ? suspect.input.snapshot.find<Pod>(*other.pod) : nullptr;
        if (pod && pod->isBetweenCrashes(suspect.input.now))
            return other.name + " keeps crashing";
        othersServe |= other.up && other.group == member.group;
    }
    if (!othersServe)
        return alone;
    return component.health == Health::Down ? std::optional(component.title + " has no quorum") : std::nullopt;
}

QList<ManualStep> stepsForAnyMember(const Suspect& suspect)
{
    const QStringList claims = textsOf(claimsOf(suspect.input.snapshot, suspect.pod), &Claim::name);
    return QList<ManualStep>{
               {u"Make sure that the other members hold all of its data, and that the database can rebuild an empty member."_s}}
    + stepsToDiscardDisks(suspect.pod.ns, suspect.pod.name, claims);
}

} // namespace

void adviseReplacement(const Suspect& suspect, const QString& premise, Diagnosis& diagnosis)
{
    if (const std::optional<QString> doubt = whyIrreplaceable(suspect)) {
        diagnosis.advice
            += u" Do not replace the member or delete its PVC now, since this disk may hold the only good copy: %1."_s
                   .arg(*doubt);
        return;
    }
    if (const Runbook* runbook = suspect.runbook())
        diagnosis.steps = runbook->replacementSteps(suspect.input.snapshot, *suspect.post);
    if (diagnosis.steps.isEmpty())
        diagnosis.steps = stepsForAnyMember(suspect);
    diagnosis.advice += u" %1, replace the member by these steps, in their order."_s.arg(premise);
}

} // namespace tidewatch::member_down

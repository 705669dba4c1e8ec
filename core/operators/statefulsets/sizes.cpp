#include "core/base/lists.h"
#include "core/domain/roster.h"
#include "core/domain/sizing.h"
#include "core/mirror/records/claim.h"
#include "core/mirror/records/workload.h"
#include "core/operators/statefulsets/operator.h"

namespace tidewatch::statefulsets {

std::optional<Sizing> StatefulSetOperator::sizing(const Snapshot& snapshot, const Claim& claim) const
{
    const QString suffix = claim.name.section(u'-', -1);
    const int ordinal = suffix.toInt();
    if (suffix != QString::number(ordinal))
        return std::nullopt;
    const QString stem = claim.name.section(u'-', 0, -2);
    // Both names may hold dashes, so each dash is tried as the one between template and set.
    for (qsizetype dash = stem.indexOf(u'-'); dash >= 0; dash = stem.indexOf(u'-', dash + 1)) {
        const auto* set = snapshot.find<StatefulSet>(claim.ns, stem.mid(dash + 1));
        const ClaimTemplate* claimTemplate
            = set ? firstWith(set->claimTemplates, &ClaimTemplate::name, stem.left(dash)) : nullptr;
        if (!claimTemplate)
            continue;
        return Sizing{.owner = set->ref(),
                      .cluster = set->name,
                      .claimTemplate = claimTemplate->name,
                      .size = claimTemplate->size,
                      .sizeOwner = set->claimTemplatesOwner,
                      .inService = set->ordinals().contains(ordinal)};
    }
    return std::nullopt;
}

std::optional<Roster> StatefulSetOperator::roster(const Snapshot& snapshot, const Pod& pod) const
{
    const OwnerRef* controller = pod.controller();
    if (!controller || controller->kind != "StatefulSet")
        return std::nullopt;
    Roster roster{.title = "StatefulSet " + controller->name, .database = pod.controllerRef()};
    const auto* set = snapshot.find<StatefulSet>(pod.ns, controller->name);
    if (!set || set->uid != controller->uid || set->deleting) {
        roster.obstacles.append(u"no StatefulSet would create pod %1 again"_s.arg(pod.name));
        return roster;
    }
    for (const int ordinal : set->ordinals())
        roster.members.append(memberByPod(snapshot, pod.ns, set->name + u'-' + QString::number(ordinal)));
    for (const Pod* sibling : snapshot.lookUp<Pod>(pod.ns, Index::OwnerUid, set->uid)) {
        if (sibling != &pod && !roster.member(sibling->name))
            roster.absentElsewhere.append(u"pod %1 is being scaled in"_s.arg(sibling->name));
    }

    roster.requireSpare(set->replicas, 0);
    if (set->replicas == 2)
        roster.risks.append(u"%1 has 2 members, so a restart is an outage if they need a quorum"_s.arg(roster.title));
    roster.effects.append(u"Members are judged by pod readiness alone: Tidewatch does not know which of them leads."_s);
    if (set->updateRevision != set->currentRevision && set->updatedReplicas < set->replicas)
        roster.risks.append(
            u"%1 has a template change that not every pod has yet, so another pod may go at the same moment, and this one may come back changed"_s
                .arg(roster.title));
    return roster;
}

} // namespace tidewatch::statefulsets

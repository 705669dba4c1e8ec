#include "core/actions/planning.h"
#include "core/base/text.h"
#include "core/operators/tidb_v1/actions/cluster_edit.h"

#include <algorithm>

namespace tidewatch::services {
namespace {

/// The latest run that may have removed the block of this very Service.
const JournalRun* lastUnmanaging(const PlanInput& input, const Service& service)
{
    const auto found = std::find_if(input.journal.rbegin(), input.journal.rend(), [&](const JournalRun& run) {
        using State = JournalStep::State;
        const State state = run.steps.value(0).state;
        return run.request.action == Action::UnmanageService && run.request.target.uid == service.uid
            && run.memo["removed"_L1].isObject() && state != State::Planned && state != State::Rejected;
    });
    return found == input.journal.rend() ? nullptr : &*found;
}

const TidbCluster* unmanagingCluster(const Snapshot& snapshot, const Service& service, const JournalRun& run)
{
    const OwnerRef* owner = service.controller();
    const QString uid = owner ? owner->uid : run.memo["cluster"_L1].toString();
    const auto* cluster = snapshot.find<TidbCluster>(service.ns, service.name.section(u'-', 0, -2));
    return cluster && cluster->uid == uid && cluster->component(TidbComponent::Type::TiDb) ? cluster : nullptr;
}

Snapshot withServiceBlock(Snapshot snapshot, const TidbCluster& cluster, const QJsonObject& block)
{
    const auto changed = std::make_shared<TidbCluster>(cluster);
    std::ranges::find(changed->components, TidbComponent::Type::TiDb, &TidbComponent::type)->service = block;
    snapshot.put(changed);
    return snapshot;
}

/// `managed` is the Service as it compares once the block is back.
void foretellUpdate(Plan& plan, const Inspection& managed)
{
    const QString& name = managed.service->name;
    if (const FieldDiffs refused = managed.fields(Difference::Immutable); !refused.isEmpty()) {
        plan.consequences << u"The server will again refuse the operator's updates of Service %1, because of %2. That "
                             "stops its scaling, upgrades and volume expansion."_s.arg(name, listFields(refused));
        return;
    }
    if (const FieldDiffs contested = managed.fields(Difference::Contested); !contested.isEmpty())
        plan.consequences << u"The operator will again strip %1 at every sync."_s.arg(listFields(contested));

    const FieldDiffs moved = managed.fields(Difference::Pending) + managed.fields(Difference::Edited);
    if (const QStringList risks = trafficRisks(moved); !risks.isEmpty())
        plan.require(
            consent::risk,
            u"Service %1 differs from the block, so the operator's next update %2."_s.arg(name, listed(risks)));
    for (const FieldDiff& row : moved) {
        plan.consequences << u"The operator's next update changes %1 from %2 to %3."_s.arg(
            row.field.describe(), spokenValue(row.field, row.live), spokenValue(row.field, row.wanted()));
    }
    warnOfLostBalancer(plan, moved);
}

} // namespace

Result<Plan> planManageService(const PlanInput& input)
{
    const Result<Inspection> inspection = inspectTarget(input);
    if (!inspection)
        return inspection.error();
    const Service& service = *inspection->service;
    const JournalRun* run = lastUnmanaging(input, service);
    if (!run) {
        return refusal(u"The journal has no unmanage-service of Service %1 to take back."_s.arg(service.name),
                       u"Run this where that fix was made, or write spec.tidb.service by hand."_s);
    }
    const TidbCluster* cluster = unmanagingCluster(input.snapshot, service, *run);
    if (!cluster) {
        if (const Result<> known = requireNoGaps({.reads = {TidbCluster::kind}}, input.snapshot); !known)
            return known.error();
        return refusal(u"The TidbCluster that managed Service %1 is gone, or no longer has TiDB."_s.arg(service.name));
    }
    const QJsonObject block = run->memo["removed"_L1].toObject();
    if (const std::optional<QJsonObject> present = tidbServiceBlock(*cluster)) {
        if (*present == block)
            return alreadyDone(u"TidbCluster %1 already manages Service %2."_s.arg(cluster->name, service.name));
        return refusal(u"TidbCluster %1 has got another spec.tidb.service since, which this would overwrite."_s.arg(
            cluster->name));
    }

    Plan plan = planClusterEdit(service, *cluster);
    plan.title = u"Let TidbCluster %1 manage the Service again"_s.arg(cluster->name);
    plan.consequences.prepend("This is put back as spec.tidb.service: " + compactText(block));
    const Snapshot after = withServiceBlock(input.snapshot, *cluster, block);
    foretellUpdate(plan, inspect(after, service, input.settings));
    plan.result = u"TidbCluster %1 manages Service %2 again."_s.arg(cluster->name, service.name);

    Step& step = plan.steps.first();
    step.title = u"Put spec.tidb.service back into TidbCluster %1"_s.arg(cluster->name);
    step.write.patch.add(tidbServicePointer, block);
    step.done = [owner = cluster->ref()](const Snapshot& mirror, Time) {
        return awaitServiceBlock(mirror, owner, [](const std::optional<QJsonObject>& now) { return now.has_value(); });
    };
    return plan;
}

} // namespace tidewatch::services

#include "core/operators/tidb_v1/actions/cluster_edit.h"
#include "core/operators/tidb_v1/services.h"

namespace tidewatch::services {

Result<Plan> planUnmanageService(const PlanInput& input)
{
    const Result<Inspection> inspection = inspectTarget(input);
    if (!inspection)
        return inspection.error();
    const Service& service = *inspection->service;
    const TidbCluster* cluster = tidb_v1::clusterOf(input.snapshot, service);
    if (!cluster || !tidb_v1::isTidbService(*cluster, service))
        return refusal(u"No TidbCluster's spec.tidb.service describes Service %1."_s.arg(service.name));
    const std::optional<QJsonObject> block = tidbServiceBlock(*cluster);
    if (!block)
        return alreadyDone(u"TidbCluster %1 already leaves Service %2 alone."_s.arg(cluster->name, service.name));
    const Finding* finding = offeringFinding(input, service);
    if (!finding) {
        return refusal(u"At this moment Service %1 is neither blocked nor contested."_s.arg(service.name),
                       u"If it is flapping, it was read just after a removal: try again."_s);
    }

    Plan plan = planClusterEdit(service, *cluster, finding->verdict);
    plan.title = finding->offerOf(Action::UnmanageService)->title;
    plan.consequences
        = QStringList{u"Service %1 and its addresses stay as they are. The operator no longer updates it, "
                      "and would not make it again if it were deleted."_s.arg(service.name),
                      "This is removed from spec.tidb.service: " + compactText(*block)}
        + plan.consequences;
    plan.result
        = u"TidbCluster %1 no longer manages Service %2, which is unchanged."_s.arg(cluster->name, service.name);
    plan.memo = {{"removed", *block}, {"cluster", cluster->uid}};
    plan.undo = ActionRequest{.action = Action::ManageService, .target = service.ref()};

    Step& step = plan.steps.first();
    step.title = u"Remove spec.tidb.service from TidbCluster %1"_s.arg(cluster->name);
    step.write.patch.remove(tidbServicePointer);
    step.checkDryRun = [](const JsonView& returned) -> std::optional<QString> {
        if (!returned["spec"]["tidb"]["service"])
            return std::nullopt;
        return u"The server put spec.tidb.service back: an admission webhook sets it."_s;
    };
    step.done = [owner = cluster->ref()](const Snapshot& mirror, Time) {
        return awaitServiceBlock(mirror, owner, [](const std::optional<QJsonObject>& now) { return !now; });
    };
    return plan;
}

} // namespace tidewatch::services

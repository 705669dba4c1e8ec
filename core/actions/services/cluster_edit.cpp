#include "core/actions/services/cluster_edit.h"

#include "core/base/text.h"
#include "core/rules/services/writers.h"

namespace tidewatch::services {

Result<Inspection> inspectTarget(const PlanInput& input)
{
    const ObjectRef& target = input.request.target;
    if (target.kind != "Service"_L1)
        return refusal(u"%1 applies to a Service, not to a %2."_s.arg(toString(input.request.action), target.kind));
    const auto* service = input.snapshot.find<Service>(target);
    if (!service || service->deleting)
        return refusal(u"Service %1 has been deleted."_s.arg(target.path()));
    return inspect(input.snapshot, *service, input.settings);
}

std::optional<QJsonObject> tidbServiceBlock(const TidbCluster& cluster)
{
    const TidbComponent* tidb = cluster.component(TidbComponent::Type::TiDb);
    return tidb ? tidb->service : std::nullopt;
}

const Finding* offeringFinding(const PlanInput& input, const Service& service)
{
    for (const Rule rule : {Rule::ServiceBlocked, Rule::ServiceDrift}) {
        const Finding* finding = input.finding(rule, service.ref());
        if (finding && finding->offers(input.request.action))
            return finding;
    }
    return nullptr;
}

Plan planClusterEdit(const PlanInput& input, const Service& service, const TidbCluster& cluster, const Finding& finding)
{
    Plan plan{.confirmation = service.name, .verdict = finding.verdict, .reads = {Kind::Service, Kind::TidbCluster}};
    const kube::Patch guard = kube::Patch().test(tidbServicePointer, tidbServiceBlock(cluster).value_or(QJsonObject()));
    plan.steps.append({.write = {.target = cluster.ref(), .patch = guard}});

    if (finding.verdict == Verdict::Blocked) {
        const QStringList waiting
            = heldUpChanges(input.snapshot, cluster, *cluster.component(TidbComponent::Type::TiDb));
        plan.consequences << u"The operator's pass then goes on, and carries out every change to TidbCluster %1 that "
                             "has been waiting%2. A waiting upgrade restarts pods."_s.arg(
                                 cluster.name, waiting.isEmpty() ? QString() : ", such as " + listed(waiting));
    }
    if (const std::optional<QString> deployer = deployerOf(cluster)) {
        plan.consequences << u"TidbCluster %1 is deployed by %2. Make the same change there, or it may be undone."_s
                                 .arg(cluster.name, *deployer);
    }
    return plan;
}

Progress awaitServiceBlock(const Snapshot& mirror, const ObjectRef& cluster,
                           const std::function<bool(const std::optional<QJsonObject>&)>& check)
{
    const auto* current = mirror.find<TidbCluster>(cluster);
    if (!current)
        return {Progress::State::Failed, u"TidbCluster %1 has been deleted."_s.arg(cluster.name)};
    if (!check(tidbServiceBlock(*current)))
        return {Progress::State::Waiting, u"TidbCluster %1 does not show the change."_s.arg(cluster.name)};
    return {Progress::State::Done, u"TidbCluster %1 shows the change."_s.arg(cluster.name)};
}

} // namespace tidewatch::services

#include "core/operators/tidb_v1/actions/cluster_edit.h"

#include "core/rules/services/writers.h"

#include <QJsonDocument>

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

Plan planClusterEdit(const Service& service, const TidbCluster& cluster, std::optional<Verdict> verdict)
{
    Plan plan{.confirmation = service.name, .verdict = verdict, .reads = {Kind::Service, TidbCluster::kind}};
    // A test against null passes only while the member is absent.
    const std::optional<QJsonObject> block = tidbServiceBlock(cluster);
    const kube::Patch guard = kube::Patch().test(tidbServicePointer, block ? QJsonValue(*block) : QJsonValue());
    plan.steps.append({.write = {.target = cluster.ref(), .patch = guard}});
    if (const std::optional<QString> deployer = deployerOf(cluster)) {
        plan.consequences << u"TidbCluster %1 is deployed by %2. Make the same change there, or it may be undone."_s
                                 .arg(cluster.name, *deployer);
    }
    return plan;
}

void warnOfLostBalancer(Plan& plan, const FieldDiffs& rows)
{
    for (const FieldDiff& row : rows) {
        if (row.field.isSpec("type"_L1) && row.live == "LoadBalancer"_L1)
            plan.irreversible << u"The load balancer is destroyed, and a new one may get another address."_s;
    }
}

QString compactText(const QJsonObject& block)
{
    return QString::fromUtf8(QJsonDocument(block).toJson(QJsonDocument::Compact));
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

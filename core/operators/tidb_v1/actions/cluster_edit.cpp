#include "core/operators/tidb_v1/actions/cluster_edit.h"
#include "core/base/json.h"

namespace tidewatch::services {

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
    return plan;
}

QString compactText(const QJsonObject& block)
{
    return QString::fromUtf8(toCompactJson(block));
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

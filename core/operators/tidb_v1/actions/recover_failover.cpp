#include "core/base/text.h"
#include "core/domain/operator.h"
#include "core/domain/plan.h"
#include "core/operators/tidb_v1/failover.h"
#include "core/rules/claims/checklist.h"

#include <algorithm>

namespace tidewatch {
namespace {

Progress recoveryProgress(const Snapshot& mirror, const ObjectRef& ref, TidbComponent::Type type, const QString& uid)
{
    const auto* cluster = mirror.find<TidbCluster>(ref);
    const TidbComponent* component = cluster ? cluster->component(type) : nullptr;
    if (!component || component->recoverByUid != uid)
        return {Progress::State::Failed, u"The request did not stay in TidbCluster %1."_s.arg(ref.name)};
    // An operator that cannot be seen may never act, so then only the request is awaited.
    if (component->failoverUid == uid && tidb_v1::installationOf(mirror, *cluster).running.has_value())
        return {Progress::State::Waiting,
                u"Waiting for the operator to end the failover. The request stays until it does."_s};
    return {Progress::State::Done};
}

Step recoveryStep(const TidbCluster& cluster, const TidbComponent& component)
{
    const QString name = component.name();
    const QString uid = component.failoverUid;
    Step step{.title
              = u"Set spec.%1.failover.recoverByUID in TidbCluster %2 to this failover's UID"_s.arg(name, cluster.name),
              .write = {.target = cluster.ref()}};
    step.write.patch.test(u"/status/%1/failoverUID"_s.arg(name), uid)
        .test(u"/spec/%1/replicas"_s.arg(name), component.replicas);
    for (const TidbComponent::Member& store : component.members)
        step.write.patch.test(u"/status/%1/stores/%2/state"_s.arg(name, store.id), store.state);
    step.write.patch.add(u"/spec/%1/failover"_s.arg(name), QJsonObject{{"recoverByUID", uid}});
    step.checkDryRun = [key = name.toStdString(), uid](const JsonView& returned) -> std::optional<QString> {
        if (returned["spec"][key]["failover"]["recoverByUID"].text() == uid)
            return std::nullopt;
        return u"The server dropped the field, so the TidbCluster CRD is older than the operator."_s;
    };
    step.done = [ref = cluster.ref(), type = component.type, uid](const Snapshot& mirror, Time) {
        return recoveryProgress(mirror, ref, type, uid);
    };
    return step;
}

/// With `enablePVReclaim`, the operator destroys what the scale-in retires.
Result<> describeClaims(Plan& plan, const PlanInput& input, const TidbCluster& cluster, const TidbComponent& component,
                        const QStringList& pods)
{
    const Snapshot& snapshot = input.snapshot;
    const ClaimInspector inspector(snapshot, cluster.ns, input.now, input.settings.grace);
    QStringList claims;
    for (const QString& pod : pods) {
        for (const TidbComponent::Storage& storage : component.storage) {
            const auto* claim = snapshot.find<Claim>(cluster.ns, storage.claimTemplate + u'-' + pod);
            if (!claim)
                continue;
            claims.append(claim->name);
            for (const Check& check :
                 cluster.enablePvReclaim ? inspector.inspectLeaving(*claim).standing.checks : QList<Check>()) {
                if (check.holds())
                    return refusal(
                        u"The operator would then destroy PVC %1, which is held: %2."_s.arg(claim->name, check.fact),
                        u"First set spec.enablePVReclaim to false."_s);
            }
        }
    }
    if (claims.isEmpty())
        return {};
    if (!cluster.enablePvReclaim) {
        plan.consequences << u"The operator marks %1 as retired and keeps it, until %2 next grows over it."_s.arg(
            listed(claims), component.title());
        return {};
    }
    const QString destruction
        = u"enablePVReclaim is on, so the operator then destroys %1 and what is left on the disk."_s.arg(
            listed(claims));
    plan.irreversible << destruction;
    plan.require(consent::destruction, destruction);
    plan.danger = Plan::Danger::DestroysData;
    plan.reads << Kind::Volume << Kind::Workload << Kind::VolumeSnapshot;
    return {};
}

Result<Plan> recoveryPlan(const PlanInput& input, const TidbCluster& cluster, const TidbComponent& component)
{
    const Snapshot& snapshot = input.snapshot;
    const QString subject = u"the failover of %1 in %2"_s.arg(component.title(), cluster.name);
    // The operator would keep an early request, and act on it when nobody is watching.
    if (const std::optional<QString> absence = tidb_v1::whyNotBack(snapshot, cluster, component))
        return refusal(u"It is too early to end %1: %2."_s.arg(subject, *absence),
                       u"Bring that member back, or replace it, first."_s);
    if (const std::optional<QString> bar = tidb_v1::barToRecovery(snapshot, cluster, component))
        return refusal(u"%1 cannot be ended now: %2."_s.arg(capitalized(subject), *bar));

    const QStringList extra = tidb_v1::extraPods(snapshot, cluster, component);
    Plan plan{.title = u"End "_s + subject,
              .danger = Plan::Danger::RemovesMembers,
              .verdict = Verdict::Recoverable,
              .steps = {recoveryStep(cluster, component)},
              .consequences
              = {u"The data of %1 moves to the %2, which need room for it. That takes minutes to hours."_s.arg(
                     listed(extra), counted(component.replicas, u"other store"_s)),
                 u"This ends only this failover. A later one stays until it is ended too."_s},
              .irreversible
              = {u"The operator removes %1 for good: the highest ordinals, and not the member that failed."_s.arg(
                  listed(extra))},
              .result = u"The end of %1 is requested. The operator empties and removes %2 in the background."_s.arg(
                  subject, listed(extra))};
    if (const Result<> described = describeClaims(plan, input, cluster, component, extra); !described)
        return described.error();
    if (const std::optional<QString> untested = untestedOperator(snapshot, cluster))
        plan.require(consent::risk, *untested + u", and may end a failover in another way."_s);
    return plan;
}

Result<Plan> planForComponents(const PlanInput& input, const TidbCluster& cluster)
{
    std::optional<Result<Plan>> refused;
    const TidbComponent* unaided = nullptr;
    for (const TidbComponent& component : cluster.components) {
        if (component.failures.isEmpty())
            continue;
        if (tidb_v1::endsUnaided(component)) {
            unaided = &component;
            continue;
        }
        // One at a time: the scale-in of the first holds the operator's pass up.
        Result<Plan> plan = recoveryPlan(input, cluster, component);
        if (plan)
            return plan;
        refused = refused.value_or(plan);
    }
    if (refused)
        return *refused;
    return alreadyDone(
        unaided ? u"The operator ends the failover of %1 by itself, once every member is back."_s.arg(unaided->title())
                : u"TidbCluster %1 has no failover to end."_s.arg(cluster.name));
}

} // namespace

Result<Plan> planRecoverFailover(const PlanInput& input)
{
    const auto* cluster = input.snapshot.find<TidbCluster>(input.request.target);
    if (!cluster)
        return refusal(u"recover-failover is for a TidbCluster, and there is no TidbCluster %1."_s.arg(
            input.request.target.path()));
    const QList<Kind> reads{TidbCluster::kind, Kind::Pod, Kind::StatefulSet, Kind::Service, Kind::Claim};
    if (const QList<Gap> gaps = input.snapshot.gaps(reads, cluster->ns); !gaps.isEmpty())
        return refusal(u"This cannot be planned safely: %1."_s.arg(gaps.first().describe()));
    Result<Plan> plan = planForComponents(input, *cluster);
    if (plan)
        plan->reads += reads;
    return plan;
}

} // namespace tidewatch

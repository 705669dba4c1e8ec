#include "core/actions/claims/steps.h"
#include "core/base/text.h"
#include "core/operators/tidb_v1/claims.h"

namespace tidewatch {
namespace {

Result<QList<const Leftover*>> leftoversForCleaner(const PlanInput& input, const TidbCluster& cluster)
{
    QList<const Leftover*> leftovers;
    for (const Claim* claim : tidb_v1::claimsOpenToCleaner(input.snapshot, cluster)) {
        const Leftover* leftover = leftoverIn(input, claim->ref());
        if (leftover && leftover->verdict == Verdict::Safe) {
            leftovers.append(leftover);
            continue;
        }
        // A marked claim can be live. The operator would take it the next time its pod restarts.
        const Check* worst = leftover ? leftover->worstCheck() : nullptr;
        return refusal(u"The operator would also destroy PVC %1, which is not safe: %2"_s.arg(
                           claim->name, worst ? worst->fact : u"it is marked as retired, but a pod uses it"_s),
                       u"Delete the safe PVCs one by one instead."_s);
    }
    return leftovers;
}

Progress cleanerProgress(const Snapshot& mirror, const ObjectRef& owner, const QList<ObjectRef>& doomed)
{
    const auto* cluster = mirror.find<TidbCluster>(owner);
    if (!cluster || !cluster->enablePvReclaim)
        return {Progress::State::Failed, u"enablePVReclaim did not stay on in TidbCluster %1"_s.arg(owner.name)};
    for (const ObjectRef& object : doomed) {
        if (mirror.find(object))
            return {Progress::State::Waiting, u"Waiting for %1 %2 to be removed"_s.arg(object.kind, object.name)};
    }
    return {Progress::State::Done};
}

const TidbCluster* clusterToReclaim(const PlanInput& input)
{
    const ObjectRef& target = input.request.target;
    if (const Leftover* leftover = leftoverIn(input, target))
        return input.snapshot.find<TidbCluster>(leftover->standing.owner.value_or(ObjectRef()));
    for (const JournalRun& run : input.journal) {
        if (run.request.action == Action::EnableReclaim && run.request.target.uid == target.uid)
            return input.snapshot.find<TidbCluster>(target.ns, run.memo.value(u"cluster").toString());
    }
    return nullptr;
}

Plan reclaimPlan(const Snapshot& snapshot, const TidbCluster& cluster, const QList<const Leftover*>& leftovers)
{
    Plan plan{
        .title = u"Let the operator destroy every retired PVC of "_s + cluster.name,
        .verdict = Verdict::Safe,
        .reads = claimReads() + QList{TidbCluster::kind},
        .consequences
        = {u"After every later scale-in the operator destroys the PD, TiKV and TiFlash PVCs that it has retired, at once: with no grace period, none of these checks, and no way back."_s,
           u"To stop that, set spec.enablePVReclaim to false."_s},
        .memo = {{"cluster", cluster.name}}};
    // An operator that cannot be seen may never act, so then only the setting is awaited.
    const bool follow = tidb_v1::installationOf(snapshot, cluster).running == true;
    QList<ObjectRef> doomed;
    for (const Leftover* leftover : leftovers) {
        warnOfDestruction(plan, *leftover->volume);
        if (follow)
            doomed += {leftover->object, leftover->volume->ref()};
    }
    Step step{.title = u"Set spec.enablePVReclaim in TidbCluster "_s + cluster.name,
              .write = {.target = cluster.ref()}};
    step.write.patch.add(u"/spec/enablePVReclaim"_s, true);
    step.done = [owner = cluster.ref(), doomed](const Snapshot& mirror, Time) {
        return cleanerProgress(mirror, owner, doomed);
    };
    plan.steps = {step};
    plan.result = u"enablePVReclaim is on in TidbCluster %1. The operator %2 %3."_s.arg(
        cluster.name, follow ? u"has destroyed"_s : u"destroys, at its next sync,"_s,
        counted(leftovers.size(), u"retired PVC"_s));
    return plan;
}

} // namespace

Result<Plan> planEnableReclaim(const PlanInput& input)
{
    const ObjectRef& target = input.request.target;
    if (const Result<> plain = takesNoBatchOrSnapshot(input.request); !plain)
        return plain.error();
    const TidbCluster* cluster = clusterToReclaim(input);
    if (cluster && cluster->enablePvReclaim)
        return alreadyDone(u"enablePVReclaim is on already in TidbCluster %1."_s.arg(cluster->name));
    const auto subject = actionableClaim(input, target);
    if (!subject)
        return subject.error();
    if (!cluster || (*subject)->verdict != Verdict::Safe || !(*subject)->standing.ownerReclaims.has_value())
        return refusal(
            u"enable-reclaim is for a safe PD, TiKV or TiFlash PVC of a TidbCluster, and %1 is not one"_s.arg(
                target.name));
    const auto leftovers = leftoversForCleaner(input, *cluster);
    if (!leftovers)
        return leftovers.error();
    Plan plan = reclaimPlan(input.snapshot, *cluster, *leftovers);
    plan.require(consent::destruction,
                 u"enablePVReclaim destroys the data of every retired PVC of %1, now and after each scale-in."_s.arg(
                     cluster->name));
    warnOfUntestedOperator(plan, **subject);
    return plan;
}

} // namespace tidewatch

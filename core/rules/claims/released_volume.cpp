#include "core/base/text.h"
#include "core/domain/operator.h"
#include "core/domain/rule.h"
#include "core/mirror/records/claim.h"
#include "core/mirror/records/pod.h"
#include "core/mirror/records/workload.h"
#include "core/rules/claims/leftover.h"
#include "core/rules/claims/stuck_deletion.h"

namespace tidewatch {
namespace {

Check noClaimNames(const Snapshot& snapshot, const Volume& volume, const ObjectRef& former, const Claim* suitor)
{
    if (former.uid.isEmpty())
        return Check::failed(Check::Id::ClaimGone, u"it is reserved for a PVC named %1"_s.arg(former.name));
    if (snapshot.find<Claim>(former))
        return Check::failed(Check::Id::ClaimGone, u"its PVC %1 still exists"_s.arg(former.name));
    if (suitor)
        return Check::failed(Check::Id::ClaimGone, u"PVC %1 asks for it by name"_s.arg(suitor->name));
    const QString fact = snapshot.find<Claim>(former.ns, former.name)
        ? u"its PVC is gone; the present %1 is another PVC, with another UID and not bound to %2"_s.arg(former.name,
                                                                                                        volume.name)
        : u"its PVC %1 is gone"_s.arg(former.name);
    return Check::passed(Check::Id::ClaimGone, fact).given(snapshot, {Kind::Claim}, former.ns);
}

Check notBeingReclaimed(const Snapshot& snapshot, const Volume& volume)
{
    const auto busy = [](const QString& fact) { return Check::failed(Check::Id::NotReclaiming, fact); };
    if (const std::optional<StuckDeletion> stuck = whyDeletionIsStuck(snapshot, volume))
        return busy(stuck->cause);
    if (volume.deleting)
        return busy(u"it is being deleted"_s
                    + (volume.finalizers.isEmpty() ? QString() : u", and waits for "_s + listed(volume.finalizers)));
    Check check = Check::passed(Check::Id::NotReclaiming, u"its reclaim policy is Retain, so its data stays"_s);
    if (volume.phase == Volume::Phase::Failed)
        check = Check::unproven(Check::Id::NotReclaiming,
                                u"reclaiming it failed: "_s
                                    + (volume.message.isEmpty() ? u"no reason is given"_s : volume.message));
    else if (volume.policy == ReclaimPolicy::Delete && !removerOf(volume).isEmpty())
        return busy(u"its reclaim policy is Delete, and it is waiting for %1 to remove it"_s.arg(removerOf(volume)));
    else if (volume.policy != ReclaimPolicy::Retain)
        return busy(u"its reclaim policy is %1"_s.arg(toString(volume.policy)));
    return check.given(snapshot, {Kind::Volume}, {});
}

/// What cannot start for want of the claim. Nothing makes such a claim again.
QStringList waitersFor(const Snapshot& snapshot, const ObjectRef& claim)
{
    if (snapshot.find<Claim>(claim.ns, claim.name))
        return {};
    QStringList waiters;
    for (const Workload* workload : snapshot.all<Workload>(claim.ns)) {
        // Jobs and a Deployment's earlier ReplicaSets outlast their need, so their pods speak for them.
        const QString& kind = workload->resource->apiKind;
        const bool mayBeSpent = kind == u"Job" || (kind == u"ReplicaSet" && workload->controller());
        if (!mayBeSpent && workload->namedClaims.contains(claim.name))
            waiters.append(kind + u' ' + workload->name);
    }
    for (const StatefulSet* set : snapshot.all<StatefulSet>(claim.ns)) {
        if (set->namedClaims.contains(claim.name))
            waiters.append(u"StatefulSet "_s + set->name);
    }
    for (const Pod* pod : snapshot.lookUp<Pod>(claim.ns, Index::ClaimName, claim.name)) {
        if (!pod->hasFinished() && !pod->deleting)
            waiters.append(u"pod "_s + pod->name);
    }
    return waiters;
}

void checkNeeds(Leftover& leftover, const Snapshot& snapshot, const ObjectRef& former, Time now)
{
    Check check = Check::passed(Check::Id::NotWanted, u"no member of a database or workload waits for its data"_s);
    if (const QStringList waiters = waitersFor(snapshot, former); !waiters.isEmpty())
        check = Check::failed(Check::Id::NotWanted, u"its PVC is missing, and is named by "_s + listed(waiters, 3));
    for (const Need& need : leftover.standing.needs) {
        if (need.until && now >= *need.until)
            continue;
        check = Check::failed(Check::Id::NotWanted, need.reason);
        leftover.changesAt = need.until;
    }
    if (!leftover.standing.hasKnownDatabase())
        check = check.given(snapshot,
                            snapshot.catalogue().kindsAbout(Topic::Claims)
                                + QList{Kind::StatefulSet, Kind::Workload, Kind::Pod},
                            former.ns);
    leftover.standing.checks.append(check);
}

LeftoverPtr inspectVolume(const RuleInput& input, const Volume& volume, const ObjectRef& former, const Claim* suitor)
{
    const Snapshot& snapshot = input.snapshot;
    auto leftover = std::make_shared<Leftover>();
    leftover->object = volume.ref();
    leftover->volume = shareVolume(snapshot, &volume);
    leftover->standing = standingOfVolume(snapshot, volume);
    leftover->standing.checks += {
        noClaimNames(snapshot, volume, former, suitor),
        notBeingReclaimed(snapshot, volume),
        volumeDetached(snapshot, volume.name),
        diskIsItsOwn(snapshot, volume),
    };
    checkNeeds(*leftover, snapshot, former, input.now);
    if (leftover->standing.unclaimed)
        askUnknownOperators(*leftover, snapshot, former, input.now, input.settings.grace);
    leftover->untested = untestedOperator(snapshot, volume);
    leftover->conclude();
    return leftover;
}

QString adviceOnWantedData(const Volume& volume, const Leftover& leftover, const Check& sign)
{
    QString advice = u"Do not destroy it: %1."_s.arg(sign.fact);
    if (volume.policy != ReclaimPolicy::Retain)
        return advice + u" Set its reclaim policy to Retain at once, or the data may be erased."_s;
    if (sign.id == Check::Id::OwnDisk)
        return advice
            + u" To be rid of this PersistentVolume, delete the object alone: under reclaim policy Retain that leaves the disk as it is."_s;
    return leftover.obstacleToRestoring() ? advice : advice + u" Restoring its PVC gives the data back."_s;
}

QString releasedAdvice(const Volume& volume, const Leftover& leftover)
{
    if (const Check* sign = leftover.signOfUse())
        return adviceOnWantedData(volume, leftover, *sign);
    if (volume.policy == ReclaimPolicy::Delete
        && (volume.phase == Volume::Phase::Failed || removerOf(volume).isEmpty()))
        return erasureAdvice(leftover);
    if (volume.policy == ReclaimPolicy::Delete)
        return u"If it stays, check that %1 is running, and read its log."_s.arg(removerOf(volume));
    if (leftover.verdict == Verdict::Hold)
        return u"Leave it alone for as long as that is so."_s;
    return u"Restore the PVC to get the data back, or destroy the data to free the space."_s;
}

Finding releasedFinding(const Snapshot& snapshot, const Volume& volume, const ObjectRef& former,
                        const LeftoverPtr& leftover)
{
    // Under Retain, a second volume for a disk is untidy and no more.
    const Check* sign = leftover->signOfUse();
    const bool atRisk = sign && (sign->id == Check::Id::NotWanted || volume.policy != ReclaimPolicy::Retain);
    Finding finding{.rule = Rule::ReleasedVolume,
                    .verdict = leftover->verdict,
                    .severity = volume.phase == Volume::Phase::Failed || atRisk ? Severity::Warning : Severity::Info,
                    .object = volume.ref(),
                    .evidence = leftover->evidence(),
                    .advice = releasedAdvice(volume, *leftover),
                    .related = {former},
                    .detail = leftover};
    if (leftover->standing.owner)
        finding.related.append(*leftover->standing.owner);
    if (!leftover->obstacleToRestoring())
        finding.offer(Action::RestoreClaim, u"Bring back PVC %1"_s.arg(former.name));
    if (const std::optional<StuckDeletion> stuck = whyDeletionIsStuck(snapshot, volume); stuck && !sign) {
        finding.severity = Severity::Warning;
        finding.summary = u"The deletion of PV %1, formerly of PVC %2, is stuck: %3."_s.arg(volume.name, former.path(),
                                                                                            stuck->cause);
        finding.advice = stuck->advice;
        return finding;
    }
    if (const Check* worst = leftover->worstCheck(); worst && worst->holds()) {
        finding.summary = u"PV %1, formerly of PVC %2, is on hold: %3."_s.arg(volume.name, former.path(), worst->fact);
        return finding;
    }
    finding.summary = u"PV %1 is %2, and still holds the data of the deleted PVC %3: %4."_s.arg(
        volume.name, volume.phase == Volume::Phase::Failed ? u"Failed"_s : u"Released"_s, former.path(),
        leftover->describeSpace());
    if (leftover->canBeFreed())
        finding.offer(Action::ReleaseVolume, u"Destroy the data and free the space"_s, {consent::risk});
    return finding;
}

} // namespace

void findReleasedVolumes(const RuleInput& input, PartReport& report)
{
    QList<const Volume*> volumes = input.snapshot.lookUp<Volume>({}, Index::ClaimNamespace, input.ns);
    volumes.removeIf([](const Volume* volume) {
        return volume->phase != Volume::Phase::Released && volume->phase != Volume::Phase::Failed;
    });
    if (volumes.isEmpty())
        return;
    QHash<QString, const Claim*> suitors;
    for (const Claim* claim : input.snapshot.all<Claim>(input.ns))
        suitors.insert(claim->volumeName, claim);
    for (const Volume* volume : volumes) {
        const ObjectRef former = volume->claim.value_or(ObjectRef());
        const LeftoverPtr leftover = inspectVolume(input, *volume, former, suitors.value(volume->name));
        report.findings.append(releasedFinding(input.snapshot, *volume, former, leftover));
        leftover->askForMore(report);
    }
}

const DeclaredRule releasedVolumeRule(
    {.run = findReleasedVolumes, .gives = {Rule::ReleasedVolume}, .reads = leftoverKinds(), .topics = {Topic::Claims}});

} // namespace tidewatch

#include "core/rules/claims/checklist.h"

#include "core/base/text.h"
#include "core/domain/operator.h"
#include "core/mirror/records/pod.h"
#include "core/mirror/records/storage.h"
#include "core/mirror/records/surveyed.h"
#include "core/mirror/records/workload.h"
#include "core/rules/expansion/helper_pod.h"

#include <algorithm>

namespace tidewatch {
namespace {

QString describePodState(const Pod& pod)
{
    if (pod.deleting)
        return u"is terminating"_s;
    if (pod.hasFinished())
        return u"has finished but still exists"_s;
    return pod.node.isEmpty() ? u"is not scheduled yet"_s : u"is on node "_s + pod.node;
}

Check namedByPod(const Pod& pod)
{
    return Check::failed(Check::Id::NoPod, u"it is named by pod %1, which %2"_s.arg(pod.name, describePodState(pod)));
}

Check noPodNames(const Snapshot& snapshot, const Claim& claim, const QString& memberPod)
{
    if (const auto pods = snapshot.lookUp<Pod>(claim.ns, Index::ClaimName, claim.name); !pods.isEmpty())
        return namedByPod(*pods.first());
    if (!memberPod.isEmpty() && snapshot.find<Pod>(claim.ns, memberPod))
        return Check::failed(Check::Id::NoPod, u"pod %1, for which it was made, exists"_s.arg(memberPod));
    const QString member = memberPod.isEmpty() ? QString() : u", and pod %1 does not exist"_s.arg(memberPod);
    return Check::passed(Check::Id::NoPod, u"no pod in any phase names it"_s + member)
        .given(snapshot, {Kind::Pod}, claim.ns);
}

Check boundToOwnVolume(const Snapshot& snapshot, const Claim& claim, const Volume* volume)
{
    const auto broken = [](const QString& fact) { return Check::failed(Check::Id::Bound, fact); };
    if (claim.phase != Claim::Phase::Bound)
        return broken(claim.phase == Claim::Phase::Lost ? u"it has lost PV "_s + claim.volumeName
                                                        : u"it is not bound yet"_s);
    if (!volume) {
        return Check::unknown(Check::Id::Bound, u"its PV %1 does not exist"_s.arg(claim.volumeName))
            .given(snapshot, {Kind::Volume}, {});
    }
    if (!volume->claim || volume->claim->uid != claim.uid)
        return broken(u"PV %1 does not name this PVC's UID"_s.arg(volume->name));
    if (volume->deleting)
        return broken(u"PV %1 is being deleted, and would go with the PVC"_s.arg(volume->name));
    return Check::passed(Check::Id::Bound, u"PV %1 names this PVC's UID"_s.arg(volume->name))
        .given(snapshot, {Kind::Volume}, {});
}

std::optional<Check> keptByHelm(const Claim& claim)
{
    if (claim.annotations.value(u"helm.sh/resource-policy"_s) != u"keep")
        return std::nullopt;
    return Check::failed(Check::Id::NoOtherOwner, u"its annotation helm.sh/resource-policy says to keep it"_s);
}

Check nothingElseKeeps(const Snapshot& snapshot, const Claim& claim)
{
    const auto kept = [](const QString& fact) { return Check::failed(Check::Id::NoOtherOwner, fact); };
    if (!claim.owners.isEmpty())
        return kept(u"it is owned by %1 %2"_s.arg(claim.owners.first().kind, claim.owners.first().name));
    QStringList finalizers = claim.finalizers;
    finalizers.removeAll(u"kubernetes.io/pvc-protection"_s);
    if (!finalizers.isEmpty())
        return kept(u"another controller holds it with finalizer %1"_s.arg(listed(finalizers)));
    if (const std::optional<Check> request = keptByHelm(claim))
        return *request;
    for (const QString& key : claim.annotations.keys() + claim.labels.keys()) {
        // One way to hibernate deletes the database's resource too, and keeps it in an annotation.
        if (key.contains(u"hibernat", Qt::CaseInsensitive))
            return kept(u"%1 shows that its database is hibernated, and needs it to wake"_s.arg(key));
    }
    if (std::ranges::any_of(snapshot.catalogue().operators(),
                            [&](const Operator* candidate) { return candidate->backsUpTo(claim); }))
        return kept(u"it is used for backups or restores, whose jobs mount it only while they run"_s);
    return Check::passed(Check::Id::NoOtherOwner, u"it has no owner, foreign finalizer or request to keep it"_s);
}

// Only a scheduled pod makes kubernetes.io/pvc-protection wait, even one that has finished.
QString whatHoldsDeletion(const Snapshot& snapshot, const Claim& claim)
{
    QStringList holders;
    for (const Pod* pod : snapshot.lookUp<Pod>(claim.ns, Index::ClaimName, claim.name)) {
        if (!pod->node.isEmpty())
            holders.append(u"pod "_s + pod->name);
    }
    const bool protectionExplained = !holders.isEmpty();
    for (const QString& finalizer : claim.finalizers) {
        if (!protectionExplained || finalizer != u"kubernetes.io/pvc-protection")
            holders.append(u"finalizer "_s + finalizer);
    }
    return holders.isEmpty() ? u"the API server"_s : listed(holders);
}

Check notBeingDeleted(const Snapshot& snapshot, const Claim& claim)
{
    if (claim.deleting) {
        return Check::failed(Check::Id::Current,
                             u"it has been Terminating since %1, held by %2"_s.arg(formatTime(*claim.deleting),
                                                                                   whatHoldsDeletion(snapshot, claim)));
    }
    return Check::passed(Check::Id::Current, u"nobody has asked for its deletion"_s)
        .given(snapshot, {Kind::Claim}, claim.ns);
}

Check graceIsOver(Time retired, Duration grace, Time now)
{
    if (grace == 0s)
        return Check::passed(Check::Id::Grace, u"no grace period is set"_s);
    if (now >= retired + grace)
        return Check::passed(
            Check::Id::Grace,
            u"the grace period of %1 ended at %2"_s.arg(describeDuration(grace), formatTime(retired + grace)));
    return Check::failed(
        Check::Id::Grace,
        u"the grace period of %1 has %2 left"_s.arg(describeDuration(grace), describeDuration(retired + grace - now)));
}

template <typename Holder>
void noteNamedClaims(QHash<QString, QStringList>& namedBy, const QList<const Object*>& holders)
{
    for (const Object* holder : holders) {
        for (const QString& claimName : static_cast<const Holder*>(holder)->namedClaims)
            namedBy[claimName].append(holder->resource->apiKind + u' ' + holder->name);
    }
}

} // namespace

const Pod* activeUserOf(const Snapshot& snapshot, const Claim& claim)
{
    for (const Pod* pod : snapshot.lookUp<Pod>(claim.ns, Index::ClaimName, claim.name)) {
        const bool awaited = pod->controller() && !pod->deleting;
        if ((!pod->node.isEmpty() || awaited) && !pod->hasFinished())
            return pod;
    }
    return nullptr;
}

ClaimInspector::ClaimInspector(const Snapshot& snapshot, const QString& ns, Time now, Duration grace)
    : m_snapshot(snapshot)
    , m_now(now)
    , m_grace(grace)
{
    noteNamedClaims<Workload>(m_namedBy, snapshot.objects(Kind::Workload, ns));
    noteNamedClaims<StatefulSet>(m_namedBy, snapshot.objects(Kind::StatefulSet, ns));
    for (const Operator* candidate : snapshot.catalogue().operators()) {
        for (const Kind kind : candidate->workloadKinds()) {
            noteNamedClaims<Workload>(m_namedBy, snapshot.objects(kind, ns));
            m_holderKinds.append(kind);
        }
    }
    for (const VolumeSnapshot* copy : snapshot.all<VolumeSnapshot>(ns)) {
        if (!copy->readyToUse)
            m_copiedTo[copy->claimName].append(u"VolumeSnapshot "_s + copy->name);
    }
    for (const Claim* clone : snapshot.lookUpAnywhere<Claim>(Index::CloneSource, ns))
        m_copiedTo[clone->dataSource.value_or(ObjectRef()).name].append(u"PVC "_s + clone->ref().path());
    for (const ForeignClone* clone : snapshot.lookUp<ForeignClone>({}, Index::CloneSource, ns)) {
        if (!snapshot.isKnown(Kind::Claim, clone->ns) || !snapshot.find<Claim>(clone->ns, clone->name))
            m_copiedTo[clone->source.name].append(u"PVC "_s + clone->ref().path());
    }
}

Leftover ClaimInspector::inspect(const Claim& claim) const
{
    Leftover leftover;
    leftover.object = claim.ref();
    leftover.standing = askOperators(&Operator::claimStanding, m_snapshot, claim).value_or(Standing());
    const auto* volume = m_snapshot.find<Volume>({}, claim.volumeName);
    if (volume && volume->claim && volume->claim->uid == claim.uid)
        leftover.volume = shareVolume(m_snapshot, volume);

    QList<Check>& checks = leftover.standing.checks;
    checks += {
        noPodNames(m_snapshot, claim, leftover.standing.pod),
        boundToOwnVolume(m_snapshot, claim, volume),
        noTemplateNames(claim),
        notBeingCopied(claim),
        volumeDetached(m_snapshot, claim.volumeName),
        nothingElseKeeps(m_snapshot, claim),
        notBeingDeleted(m_snapshot, claim),
    };
    if (leftover.volume)
        checks.append(diskIsItsOwn(m_snapshot, *leftover.volume));
    if (!m_snapshot.isKnown(Kind::Claim, {}))
        leftover.surveys.append(Kind::ForeignClone);
    if (leftover.standing.unclaimed)
        askUnknownOperators(leftover, m_snapshot, claim.ref(), m_now, m_grace);
    leftover.untested = untestedOperator(m_snapshot, claim);
    if (claim.annotations.contains(restoredMark)) {
        checks.append(Check::unproven(
            Check::Id::NotRestored,
            u"someone brought it back at %1 after it was deleted"_s.arg(claim.annotations.value(restoredMark))));
    } else if (const std::optional<Time> retired = leftover.standing.retired) {
        const Check grace = graceIsOver(*retired, m_grace, m_now);
        if (grace.holds() && std::ranges::none_of(checks, &Check::holds))
            leftover.graceEnds = *retired + m_grace;
        checks.append(grace);
    }
    leftover.conclude();
    return leftover;
}

Leftover ClaimInspector::inspectLeaving(const Claim& claim) const
{
    using enum Check::Id;
    Leftover leftover = inspect(claim);
    QList<Check>& checks = leftover.standing.checks;
    checks.removeIf([](const Check& check) { return !QList{Bound, OwnDisk, NoTemplate, NoCopy}.contains(check.id); });
    for (const Pod* pod : m_snapshot.lookUp<Pod>(claim.ns, Index::ClaimName, claim.name)) {
        if (pod->name != leftover.standing.pod && !pod->hasFinished() && !expansion::helperClaimName(*pod))
            checks.append(namedByPod(*pod));
    }
    if (const std::optional<Check> request = keptByHelm(claim))
        checks.append(*request);
    return leftover;
}

Check ClaimInspector::noTemplateNames(const Claim& claim) const
{
    if (m_namedBy.contains(claim.name))
        return Check::failed(Check::Id::NoTemplate, u"it is named by "_s + listed(m_namedBy[claim.name]));
    return Check::passed(Check::Id::NoTemplate, u"no workload's pod template names it"_s)
        .given(m_snapshot, m_holderKinds, claim.ns);
}

Check ClaimInspector::notBeingCopied(const Claim& claim) const
{
    if (m_copiedTo.contains(claim.name))
        return Check::failed(Check::Id::NoCopy,
                             u"its copy to %1 has not finished"_s.arg(listed(m_copiedTo[claim.name])));
    Check check = Check::passed(Check::Id::NoCopy, u"no unfinished clone or snapshot reads from it"_s);
    const QList<Gap> elsewhere = m_snapshot.gaps({Kind::ForeignClone}, {});
    if (!elsewhere.isEmpty() && !m_snapshot.isKnown(Kind::Claim, {})) {
        const QString fact = u"a clone in another namespace may read from it, and "_s + elsewhere.first().describe();
        // Nothing can be done from a recording, and one in format 1 would otherwise hold every claim.
        const bool oldRecording = elsewhere.first().state == Coverage::State::NotInDump;
        check = oldRecording ? Check::unproven(Check::Id::NoCopy, fact) : Check::unknown(Check::Id::NoCopy, fact);
    }
    return check.given(m_snapshot, {Kind::Claim, Kind::VolumeSnapshot}, claim.ns);
}

} // namespace tidewatch

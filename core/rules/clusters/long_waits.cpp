#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/domain/kubectl.h"
#include "core/mirror/records/event.h"
#include "core/mirror/records/reach.h"
#include "core/rules/clusters/fatal_line.h"
#include "core/rules/clusters/member_down.h"

#include <QRegularExpression>

#include <algorithm>

// Pods that have a node and do not crash, and still do not serve.
namespace tidewatch::member_down {
namespace {

bool hasStartedAnything(const Pod& pod)
{
    return pod.phase != Pod::Phase::Pending || std::ranges::any_of(pod.troubled, [](const ContainerState& container) {
               return container.phase != ContainerState::Phase::Waiting;
           });
}

const Event* mountFailureOf(const Snapshot& snapshot, const Pod& pod)
{
    static const QStringList reasons{"FailedMount", "FailedAttachVolume", "FailedMapVolume"};
    const QList<const Event*> failures = allWhere(eventsAbout(snapshot, pod.ref()),
                                                  [](const Event* event) { return reasons.contains(event->reason); });
    // The kubelet's own time-out repeats after each of the others, and names no cause.
    const Event* telling = firstWhere(failures, [](const Event* event) {
        return !event->message.startsWith("Unable to attach or mount volumes"_L1);
    });
    return telling ? telling : failures.value(0);
}

void explainMountFailure(const Event& failure, Diagnosis& diagnosis)
{
    static const QRegularExpression absent(uR"x(\b(secret|configmap) "([^"]+)" not found)x"_s);
    if (const QRegularExpressionMatch match = absent.match(failure.message); match.hasMatch()) {
        const QString object = (match.captured(1) == "secret"_L1 ? "Secret " : "ConfigMap ") + match.captured(2);
        diagnosis.cause = u"it mounts %1, which does not exist"_s.arg(object);
        diagnosis.advice = u"Create %1 in the pod's namespace. The kubelet then tries again by itself."_s.arg(object);
    } else if (failure.message.contains("Multi-Attach"_L1)) {
        diagnosis.cause = u"its volume is still attached to another node"_s;
        diagnosis.advice
            = u"Find the pod or the node that still has it. If that node is dead, make sure that the machine is off and delete the Node. Never force a volume off a machine that may still write to it."_s;
        diagnosis.steps = {{u"See where the volume is attached."_s, kubectl({}, {"get", "volumeattachments"})}};
    }
}

Diagnosis stuckTerminating(const Suspect& suspect)
{
    const Pod& pod = suspect.pod;
    return {
        .verdict = Verdict::NotReady,
        .cause = u"it was deleted and does not go, so no successor can be made"_s,
        .evidence = {u"It should have gone %1 ago."_s.arg(suspect.ageOf(*pod.deleting))},
        .advice = pod.finalizers.isEmpty()
            ? u"The kubelet of node %1 has not confirmed that it stopped: read that kubelet's log. Do not force the deletion while the process may still run."_s
                  .arg(pod.node)
            : u"It waits for %1. Fix the controller that has to remove that finalizer."_s.arg(listed(pod.finalizers))};
}

Diagnosis neverStarted(const Suspect& suspect, Time since)
{
    Diagnosis diagnosis{
        .verdict = Verdict::NotReady,
        .cause = u"node %1 has not started its containers"_s.arg(suspect.pod.node),
        .evidence = {u"It has waited for %1."_s.arg(suspect.ageOf(since))},
        .advice
        = u"Read the pod's events, then the log of that node's kubelet. A large image, the pod network or a slow volume can each hold it up."_s};
    if (const Event* warning = eventsAbout(suspect.input.snapshot, suspect.pod.ref()).value(0))
        diagnosis.evidence.prepend(u"Its latest warning is %1: %2"_s.arg(warning->reason, quotation(warning->message)));
    else if (!areEventsKnown(suspect.input.snapshot, suspect.pod.ref()))
        diagnosis.evidence.append(u"Its events could not be read."_s);
    return diagnosis;
}

Diagnosis runsUnready(const Suspect& suspect, Time since)
{
    const Pod& pod = suspect.pod;
    const ContainerState* container = firstWhere(pod.troubled, [](const ContainerState& one) {
        return !one.ready && one.phase == ContainerState::Phase::Running;
    });
    Diagnosis diagnosis{
        .verdict = Verdict::NotReady,
        .cause = u"it runs, but is not Ready"_s,
        .evidence = {u"It has been so for %1."_s.arg(suspect.ageOf(since))},
        .advice
        = u"Its log should say what it waits for. If it is replaying its data, let it finish: a restart begins that again."_s,
        .mayFollowOthers = true};
    if (pod.ready) {
        diagnosis.cause = u"the pod is Ready, but its database reports it as %1"_s.arg(suspect.post->member.status);
        diagnosis.evidence = {asSentence(suspect.post->cluster, suspect.post->member.reason)};
        diagnosis.advice
            = u"Ready may mean only that the process runs. Read its log, and check the network between it and the other members."_s;
    } else if (container && container->init) {
        diagnosis.cause = u"init container %1 does not finish"_s.arg(container->name);
    } else if (const std::optional<QString> probe = failedProbe(suspect, {"Readiness", "Startup"}, since - 1min)) {
        diagnosis.cause = u"it runs, but its %1 probe fails"_s.arg(probe->section(u' ', 0, 0).toLower());
        diagnosis.evidence.prepend("The kubelet says: " + quotation(*probe));
    }
    consultLog(suspect,
               container ? container->name : pod.mainContainer(suspect.post ? suspect.post->component.name : QString()),
               false, diagnosis);
    // A known message may call for a replacement, or for a larger disk. Still, nothing has crashed.
    if (diagnosis.verdict == Verdict::Crashing)
        diagnosis.verdict = Verdict::NotReady;
    return diagnosis;
}

} // namespace

std::optional<Diagnosis> unmounted(const Suspect& suspect)
{
    const Pod& pod = suspect.pod;
    const Event* failure = hasStartedAnything(pod) ? nullptr : mountFailureOf(suspect.input.snapshot, pod);
    if (!failure || !suspect.isOverdue(std::min(pod.unreadySince(), failure->firstSeen)))
        return std::nullopt;
    const bool attaching = failure->reason == "FailedAttachVolume"_L1;
    Diagnosis diagnosis{
        .verdict = Verdict::Volume,
        .cause = u"a volume cannot be %1 node %2"_s.arg(attaching ? u"attached to"_s : u"mounted on"_s, pod.node),
        .evidence
        = {u"%1, %2 ago: %3"_s.arg(failure->reason, suspect.ageOf(failure->lastSeen), quotation(failure->message))},
        .advice = attaching
            ? u"Check the disk at its provider, and the log of the storage driver's controller. Keep the PVC: the data is on that disk."_s
            : u"Check that the storage driver runs on that node, and read its log there. Keep the PVC: the data is on that disk."_s};
    for (const Claim* claim : claimsOf(suspect.input.snapshot, pod))
        diagnosis.related.append(claim->ref());
    explainMountFailure(*failure, diagnosis);
    return diagnosis;
}

std::optional<Diagnosis> unready(const Suspect& suspect)
{
    constexpr Duration blip = 2min;
    constexpr Duration slowStart = 10min;
    const Pod& pod = suspect.pod;
    if (pod.deleting)
        return suspect.hasCome(*pod.deleting + slowStart) ? std::optional(stuckTerminating(suspect)) : std::nullopt;
    if (pod.ready) {
        const std::optional<Time> since = suspect.post ? suspect.post->member.awaySince : std::nullopt;
        return since && suspect.hasCome(*since + blip) ? std::optional(runsUnready(suspect, *since)) : std::nullopt;
    }
    const Time since = pod.unreadySince();
    if (pod.node.isEmpty() || !suspect.isOverdue(since, suspect.post ? blip : slowStart))
        return std::nullopt;
    return hasStartedAnything(pod) ? runsUnready(suspect, since) : neverStarted(suspect, since);
}

} // namespace tidewatch::member_down

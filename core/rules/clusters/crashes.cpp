#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/mirror/records/event.h"
#include "core/mirror/records/node.h"
#include "core/rules/clusters/fatal_line.h"
#include "core/rules/clusters/member_down.h"

#include <algorithm>

// Containers that end, and those that never begin.
namespace tidewatch::member_down {
namespace {

using RunPhase = ContainerState::Phase;

QString titleOf(const ContainerState& container)
{
    return (container.init ? "init container " : "container ") + container.name;
}

bool wasOutOfMemory(const ContainerState& container)
{
    return container.exit && container.exit->reason == "OOMKilled"_L1;
}

bool keepsCrashing(const Suspect& suspect, const ContainerState& container)
{
    switch (container.phase) {
    case RunPhase::Waiting: return container.waitingReason == "CrashLoopBackOff"_L1;
    case RunPhase::Terminated:
        if (container.init && container.exit->code == 0)
            return false;
        return container.restarts > 0 || wasOutOfMemory(container) || suspect.pod.phase == Pod::Phase::Failed;
    case RunPhase::Running: break;
    }
    if (const std::optional<Time> trusted = container.trustedFrom(); trusted && !suspect.hasCome(*trusted))
        return true;
    // Even after one kill, that is why it is not back yet.
    return !suspect.pod.ready && !container.ready && wasOutOfMemory(container) && container.exit->finished
        && !suspect.hasCome(*container.exit->finished + 10min);
}

QString describeExitCode(int code)
{
    static const QMap<int, QString> meanings{{126, "its command cannot be run"},
                                             {127, "its command was not found"},
                                             {132, "SIGILL"},
                                             {134, "SIGABRT"},
                                             {137, "SIGKILL"},
                                             {139, "SIGSEGV"},
                                             {143, "SIGTERM"}};
    return u"exit code %1"_s.arg(code) + (meanings.contains(code) ? u" (%1)"_s.arg(meanings[code]) : QString());
}

QStringList historyOf(const Suspect& suspect, const ContainerState& container)
{
    QString history
        = u"%1 has been restarted %2."_s.arg(capitalized(titleOf(container)), counted(container.restarts, u"time"_s));
    if (const std::optional<ContainerState::Exit>& exit = container.exit) {
        history += " It last ended with " + (wasOutOfMemory(container) ? u"OOMKilled"_s : describeExitCode(exit->code));
        if (exit->finished)
            history += u", %1 ago"_s.arg(suspect.ageOf(*exit->finished));
        if (exit->finished && exit->started && *exit->started > Time())
            history += ", after running for " + describeDuration(*exit->finished - *exit->started);
        history += u'.';
    }
    QStringList evidence{history};
    if (container.exit && !container.exit->message.isEmpty())
        evidence.append("It ended with the message " + quotation(container.exit->message));
    if (container.ready)
        evidence.append(u"It is Ready just now, but has not run for long enough to be trusted."_s);
    return evidence;
}

Diagnosis killedForMemory(const Suspect& suspect, const ContainerState& container)
{
    const std::optional<Quantity>& limit = container.memoryLimit;
    return {
        .verdict = Verdict::OutOfMemory,
        .cause
        = titleOf(container) + " runs out of memory" + (limit ? ", with a limit of " + limit->describe() : QString()),
        .evidence = historyOf(suspect, container),
        .advice = limit
            ? u"Raise its memory limit where the pod is declared, or lower what its settings let it use, such as its caches."_s
            : u"It has no memory limit, so node %1 itself ran out. Give it a memory request that covers what it uses, or move other pods away."_s
                  .arg(suspect.pod.node)};
}

/// Set if the kubelet ends it, and not the program itself.
std::optional<QString> fatalProbe(const Suspect& suspect, const ContainerState& container)
{
    const std::optional<ContainerState::Exit>& exit = container.exit;
    if (!exit || !QList{0, 137, 143}.contains(exit->code))
        return std::nullopt;
    // Events are thinned out, so the last one may be of an earlier run.
    return failedProbe(suspect, {"Liveness", "Startup"}, exit->finished.value_or(suspect.input.now) - 15min);
}

Diagnosis crashOf(const Suspect& suspect, const ContainerState& container)
{
    Diagnosis diagnosis{
        .verdict = Verdict::Crashing,
        .cause = titleOf(container) + " keeps crashing",
        .evidence = historyOf(suspect, container),
        .advice
        = u"Fix what its log complains of. If it began with a change of version or settings, look at that first. Deleting the pod is unlikely to help: it is restarted anyway."_s};
    const std::optional<QString> probe = fatalProbe(suspect, container);
    if (probe) {
        diagnosis.cause = u"the kubelet keeps killing %1, whose %2 probe fails"_s.arg(
            titleOf(container), probe->section(u' ', 0, 0).toLower());
        diagnosis.evidence.prepend("The kubelet says: " + quotation(*probe));
        diagnosis.advice
            = u"If it only needs longer to start or to answer, give the probe more time. Otherwise its log says why it hangs."_s;
    }
    constexpr qsizetype longestInSummary = 200;
    const QString gist = consultLog(suspect, container.name, container.phase != RunPhase::Terminated, diagnosis);
    if (!gist.isEmpty() && !probe)
        diagnosis.cause += " with " + quotation(gist, longestInSummary);
    return diagnosis;
}

QString adviceOnImage(const QString& words)
{
    const auto mentions = [&words](const QStringList& signs) {
        return std::ranges::any_of(signs,
                                   [&](const QString& sign) { return words.contains(sign, Qt::CaseInsensitive); });
    };
    if (mentions({"toomanyrequests", "rate limit"}))
        return u"The registry limits the rate of pulls. Log in to it with imagePullSecrets, or use a mirror."_s;
    if (mentions({"unauthorized", "denied", "forbidden", "no basic auth"}))
        return u"The registry refuses the pull. Check the repository's name, and the pod's imagePullSecrets."_s;
    if (mentions({"no such host", "timeout", "connection refused", "x509"}))
        return u"The node cannot reach the registry. Check its name, and the node's DNS, proxy and certificates."_s;
    if (mentions({"not found", "manifest unknown"}))
        return u"The registry has no such image. Correct the version or the image's name where the pod is declared."_s;
    return u"Check the image's name and version where the pod is declared, then the pod's imagePullSecrets."_s;
}

Diagnosis unpullable(const Suspect& suspect, const ContainerState& container)
{
    // While it backs off, only an event still has the registry's answer.
    QString words = container.waitingMessage;
    const Event* refusal = firstWhere(eventsAbout(suspect.input.snapshot, suspect.pod.ref()), [](const Event* event) {
        return event->message.startsWith("Failed to pull image"_L1);
    });
    if (refusal && (words.isEmpty() || container.waitingReason == "ImagePullBackOff"_L1))
        words = refusal->message;
    const Container* spec = firstWith(suspect.pod.containers, &Container::name, container.name);
    Diagnosis diagnosis{.verdict = Verdict::Image,
                        .cause = u"its image %1 cannot be pulled"_s.arg(spec ? spec->image : "for " + container.name),
                        .evidence
                        = {u"%1 waits with %2."_s.arg(capitalized(titleOf(container)), container.waitingReason)},
                        .advice = adviceOnImage(words)};
    if (!words.isEmpty())
        diagnosis.evidence.prepend("The kubelet says: " + quotation(words));
    return diagnosis;
}

Diagnosis misconfigured(const ContainerState& container, const QString& reason, const QString& words)
{
    const bool lacksObject = reason == "CreateContainerConfigError"_L1
        && (words.contains("not found"_L1) || words.contains("couldn't find key"_L1));
    const bool diskFull = words.contains("no space left on device"_L1, Qt::CaseInsensitive);
    return {
        .verdict = diskFull ? Verdict::DiskFull : Verdict::Config,
        .cause
        = titleOf(container) + " cannot be started" + (words.isEmpty() ? QString() : ": " + quotation(words, 300)),
        .evidence = {u"The kubelet reports %1."_s.arg(reason)},
        .advice = diskFull ? u"The node's own disk is full. Free space on it."_s
            : lacksObject
            ? u"Create what is missing in the pod's namespace, or correct the reference to it. The kubelet then tries again by itself."_s
            : u"Correct the container's command, mounts or security context where the pod is declared."_s};
}

} // namespace

std::optional<Diagnosis> cannotStart(const Suspect& suspect)
{
    static const QStringList ofImages{
        "ErrImagePull",      "ImagePullBackOff",    "InvalidImageName",         "ErrImageNeverPull",
        "ImageInspectError", "RegistryUnavailable", "SignatureValidationFailed"};
    static const QStringList ofSpecs{"CreateContainerConfigError", "CreateContainerError", "RunContainerError",
                                     "PostStartHookError",         "StartError",           "ContainerCannotRun"};
    for (const ContainerState& container : suspect.pod.troubled) {
        if (ofImages.contains(container.waitingReason))
            return unpullable(suspect, container);
        if (ofSpecs.contains(container.waitingReason))
            return misconfigured(container, container.waitingReason, container.waitingMessage);
        if (container.phase != RunPhase::Running && container.exit && ofSpecs.contains(container.exit->reason))
            return misconfigured(container, container.exit->reason, container.exit->message);
    }
    return std::nullopt;
}

std::optional<Diagnosis> crashing(const Suspect& suspect)
{
    for (const ContainerState& container : suspect.pod.troubled) {
        if (keepsCrashing(suspect, container))
            return wasOutOfMemory(container) ? killedForMemory(suspect, container) : crashOf(suspect, container);
    }
    return std::nullopt;
}

std::optional<Diagnosis> evicted(const Suspect& suspect)
{
    const Pod& pod = suspect.pod;
    if (pod.failure.isEmpty())
        return std::nullopt;
    const auto mentions
        = [&pod](const char* word) { return pod.failure.contains(QLatin1StringView(word), Qt::CaseInsensitive); };
    Diagnosis diagnosis{.verdict = Verdict::NotReady,
                        .cause = u"node %1 has ended it"_s.arg(pod.node),
                        .evidence = {"The kubelet says: " + quotation(pod.failure)},
                        .advice = u"Its controller should make it again. If the pod stays, delete it."_s};
    if (mentions("memory")) {
        diagnosis.verdict = Verdict::OutOfMemory;
        diagnosis.cause = u"node %1 ran short of memory, and ended it"_s.arg(pod.node);
        diagnosis.advice.prepend("Give it a memory request that covers what it uses. ");
    } else if (mentions("storage") || mentions("DiskPressure") || mentions("emptyDir")) {
        diagnosis.verdict = Verdict::DiskFull;
        diagnosis.cause = u"it was evicted from node %1 for lack of local disk space"_s.arg(pod.node);
        diagnosis.advice.prepend("Look for logs and temporary files that it writes outside its PVC. ");
    }
    if (const auto* node = suspect.input.snapshot.find<Node>({}, pod.node);
        node && !node->pressures.isEmpty() && suspect.input.snapshot.isKnown(Kind::Node, {}))
        diagnosis.node = node->ref();
    return diagnosis;
}

} // namespace tidewatch::member_down

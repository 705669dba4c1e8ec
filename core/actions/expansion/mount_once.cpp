#include "core/actions/expansion/target.h"
#include "core/base/text.h"
#include "core/mirror/records/event.h"
#include "core/mirror/records/reach.h"
#include "core/mirror/records/service.h"
#include "core/rules/expansion/helper_pod.h"

namespace tidewatch {
namespace expansion {
namespace {

Step removalStep(const Pod& helper)
{
    return {.title = u"Remove helper pod %1"_s.arg(helper.name),
            .write = {.verb = kube::Write::Verb::Delete, .target = helper.ref()},
            .done = [pod = helper.ref()](const Snapshot& mirror, Time) -> Progress {
                if (mirror.find(pod))
                    return {Progress::State::Waiting, u"Waiting for the pod to go."_s};
                return {Progress::State::Done, u"The pod is gone."_s};
            }};
}

Result<Plan> removalPlan(const PlanInput& input, const Pod& helper, const QString& claimName)
{
    const bool inUse = std::ranges::any_of(input.journal, [&](const JournalRun& run) {
        return run.running && run.request.action == Action::MountOnce && run.request.target.ns == helper.ns
            && run.request.target.name == claimName;
    });
    if (inUse)
        return refusal(u"A mount-once of PVC %1 is still running, and is using pod %2."_s.arg(claimName, helper.name),
                       u"Let it finish, or cancel it. It removes the pod either way."_s);
    return Plan{.title = u"Remove helper pod %1"_s.arg(helper.name),
                .reads = {Kind::Pod},
                .steps = {removalStep(helper)},
                .consequences
                = {u"An earlier mount-once left pod %1 behind. Removing it does not touch PVC %2 or its data."_s.arg(
                    helper.name, claimName)},
                .result = u"Helper pod %1 is gone."_s.arg(helper.name)};
}

/// Admission may rewrite a pod. `selectors` are those of the namespace's Services, by name.
std::optional<QString> objectionToAdmitted(const JsonView& pod, const QMap<QString, StringMap>& selectors)
{
    if (pod["spec"]["securityContext"]["fsGroup"])
        return u"Admission gives the helper an fsGroup, so mounting would change the owner of every file on the volume."_s;
    for (const JsonView& volume : pod["spec"]["volumes"].items()) {
        if (volume["persistentVolumeClaim"]["readOnly"].boolean())
            return u"Admission makes the helper's PVC read-only, so the node would not grow it."_s;
    }
    const StringMap labels = pod["metadata"]["labels"].textMap();
    for (const auto& [service, selector] : selectors.asKeyValueRange()) {
        StringMap merged = labels;
        merged.insert(selector);
        if (!selector.isEmpty() && merged == labels)
            return u"Admission gives the helper the labels that Service %1 selects."_s.arg(service);
    }
    return std::nullopt;
}

bool helperCures(Cause cause)
{
    return cause == Cause::NotMounted || cause == Cause::OwnerAwaitsResize;
}

/// The node of the pod that declares the claim, or else the only one that can have its disk. Empty where the scheduler
/// is to choose.
Result<QString> helperNode(const Snapshot& snapshot, const Diagnosis& diagnosis)
{
    QString name;
    if (diagnosis.cause == Cause::NotMounted) {
        const Pod& pod = *diagnosis.users.declaring.first();
        if (pod.node.isEmpty())
            return refusal(u"Pod %1 is not on a node yet, so there is no node for the helper."_s.arg(pod.name),
                           u"Try again when it has been scheduled."_s);
        name = pod.node;
    } else if (const auto* volume = snapshot.find<Volume>({}, diagnosis.claim->volumeName);
               volume && !volume->nodeAffinity.isEmpty() && snapshot.isKnown(Kind::Node, {})) {
        const QList<const Node*> nodes = nodesReaching(snapshot, *volume);
        if (nodes.isEmpty())
            return refusal(u"No node can reach PV %1, so none could mount the PVC."_s.arg(volume->name));
        name = nodes.size() == 1 ? nodes.first()->name : QString();
    }
    if (const Node* node = snapshot.find<Node>({}, name); node && !node->ready)
        return refusal(u"Node %1 is not Ready, so it would not mount the PVC."_s.arg(node->name),
                       u"Try again when the node is back."_s);
    return name;
}

Readiness stillUnmounted(const PlanInput& fresh, const QString& node)
{
    const Result<Target> target = findTarget(fresh);
    if (!target)
        return {Readiness::State::Stop, target.error().detail};
    if (target->diagnosis.stage() == Stage::Done)
        return {Readiness::State::Skip, u"The PVC has grown in the meantime."_s};
    if (!helperCures(target->diagnosis.cause))
        return {Readiness::State::Stop, u"The pods that use the PVC have changed."_s};
    const Result<QString> current = helperNode(fresh.snapshot, target->diagnosis);
    if (!current)
        return {Readiness::State::Stop, current.error().detail};
    if (*current != node)
        return {Readiness::State::Stop, u"The PVC would now be mounted on another node."_s};
    return {};
}

/// The helper's own fate says nothing once it has mounted the claim, but it may never get that far.
Progress mountProgress(const Snapshot& mirror, const ObjectRef& claim, Quantity size, const ObjectRef& helper)
{
    Progress progress = capacityReached(mirror, claim, size);
    const auto* pod = mirror.find<Pod>(helper);
    if (!pod || progress.state != Progress::State::Waiting)
        return progress;
    if (const auto why = pod->whyUnschedulable())
        progress.note += u" The helper cannot be scheduled: "_s + *why;
    else if (const QList<const Event*> warnings = eventsAbout(mirror, pod->ref()); !warnings.isEmpty())
        progress.note += u" The helper's event: \"%1\""_s.arg(warnings.first()->message);
    return progress;
}

Step mountStep(const PlanInput& input, const Target& target, const QString& node, const QString& image)
{
    const Claim& claim = target.claim();
    const ObjectRef helper{.kind = u"Pod"_s, .ns = claim.ns, .name = helperName(claim.name)};
    QMap<QString, StringMap> selectors;
    for (const Service* service : input.snapshot.all<Service>(claim.ns))
        selectors.insert(service->name, service->selector);
    return {
        .title = u"Mount PVC %1 from helper pod %2"_s.arg(claim.name, helper.name),
        .write = {.verb = kube::Write::Verb::Create,
                  .target = helper,
                  .object = helperManifest(claim, node, image, input.request.timeout)},
        .checkDryRun = [selectors](const JsonView& pod) { return objectionToAdmitted(pod, selectors); },
        .ready = [node](const PlanInput& fresh) { return stillUnmounted(fresh, node); },
        .done = [ref = claim.ref(), size = target.diagnosis.nodeTarget(),
                 helper](const Snapshot& mirror, Time) { return mountProgress(mirror, ref, size, helper); },
        .cleanup = Step::Cleanup{.title = u"Remove helper pod %1"_s.arg(helper.name),
                                 .write = {.verb = kube::Write::Verb::Delete, .target = helper}},
    };
}

} // namespace
} // namespace expansion

Result<Plan> planRemoveHelper(const PlanInput& input)
{
    const ObjectRef& target = input.request.target;
    const auto* pod = input.snapshot.find<Pod>(target);
    if (!pod && target.kind == "Pod") {
        Plan plan = alreadyDone(u"Pod %1 is already gone."_s.arg(target.name));
        plan.reads = {Kind::Pod};
        return plan;
    }
    const std::optional<QString> claimName = pod ? expansion::helperClaimName(*pod) : std::nullopt;
    if (!claimName)
        return refusal(u"%1 %2 is not a helper pod of Tidewatch's."_s.arg(target.kind, target.name));
    return expansion::removalPlan(input, *pod, *claimName);
}

Result<Plan> planMountOnce(const PlanInput& input)
{
    using namespace expansion;
    const Result<Target> target = findTarget(input);
    if (!target)
        return target.error();
    const Claim& claim = target->claim();
    const Diagnosis& diagnosis = target->diagnosis;

    Plan plan;
    if (const auto* leftover = input.snapshot.find<Pod>(claim.ns, helperName(claim.name));
        leftover && helperClaimName(*leftover)) {
        Result<Plan> removal = removalPlan(input, *leftover, claim.name);
        if (!removal || diagnosis.stage() == Stage::Done)
            return removal;
        plan = *removal;
    }
    if (diagnosis.stage() == Stage::Done)
        return alreadyGrown(*target);
    if (!helperCures(diagnosis.cause))
        return wrongVerdict(input, *target, Verdict::NotMounted);
    const Result<QString> node = helperNode(input.snapshot, diagnosis);
    if (!node)
        return node.error();

    const QString image = input.request.helperImage.isEmpty() ? QString(defaultHelperImage) : input.request.helperImage;
    Step mount = mountStep(input, *target, *node, image);
    mount.dependsOnEarlierSteps = !plan.steps.isEmpty();
    plan.steps.append(mount);
    plan.title = u"Mount PVC %1 once"_s.arg(claim.name);
    const bool declared = diagnosis.cause == Cause::NotMounted;
    plan.verdict = declared ? Verdict::NotMounted : Verdict::NoConsumer;
    plan.reads = target->reads + QList{Kind::Service};
    plan.consequences += {
        u"A helper pod mounts the PVC on %1, which makes the kubelet grow it from %2 to %3. %4"_s.arg(
            node->isEmpty() ? u"a node that the scheduler picks"_s : u"node "_s + *node,
            diagnosis.sizes.capacity.describe(), diagnosis.nodeTarget().describe(),
            declared ? u"Pod %1 keeps running."_s.arg(diagnosis.users.declaring.first()->name)
                     : u"The operator can then make the member's own pod."_s),
        u"The helper runs `true` from image %1, unprivileged. The volume grows even if that image cannot be pulled."_s
            .arg(image),
        u"The helper is removed when the PVC has grown, and also after a timeout or if you cancel."_s,
    };
    if (claim.volumeMode == VolumeMode::Filesystem)
        plan.consequences.append(
            u"Existing files are not changed. A disk that has never been mounted is formatted first."_s);
    plan.result = u"PVC %1 has grown to %2."_s.arg(claim.name, diagnosis.nodeTarget().describe());
    return plan;
}

} // namespace tidewatch

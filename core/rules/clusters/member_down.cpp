#include "core/rules/clusters/member_down.h"

#include "core/domain/operator.h"
#include "core/mirror/records/reach.h"
#include "core/rules/clusters/node_tenant.h"

#include <QHash>

#include <algorithm>

namespace tidewatch {
namespace {

using member_down::Diagnosis;
using member_down::Suspect;

/// The first that applies gives the verdict.
constexpr decltype(&member_down::lostNode) causesOfAbsence[]
    = {member_down::evicted,  member_down::unschedulable, member_down::cannotStart,
       member_down::crashing, member_down::unmounted,     member_down::unready};

using Posts = QMap<QString, std::shared_ptr<const Post>>;

/// By the name of the pod.
Posts postsIn(const PartReport& report)
{
    Posts posts;
    for (const std::shared_ptr<const ClusterSummary>& cluster : report.clusters) {
        for (const ComponentSummary& component : cluster->components) {
            for (const MemberSummary& member : component.members) {
                if (member.pod)
                    posts.insert(member.pod->name, std::make_shared<const Post>(Post{*cluster, component, member}));
            }
        }
    }
    return posts;
}

const Node* troubledNodeOf(const Snapshot& snapshot, const Pod& pod)
{
    const auto* node = snapshot.find<Node>({}, pod.node);
    return node && node->isInTrouble() && snapshot.isKnown(Kind::Node, {}) ? node : nullptr;
}

bool isMeantToRun(const Suspect& suspect)
{
    if (suspect.pod.phase == Pod::Phase::Succeeded)
        return false;
    if (!suspect.post)
        return suspect.pod.controller() && suspect.pod.controller()->kind == "StatefulSet"_L1;
    const ObjectPtr database = suspect.input.snapshot.find(suspect.post->cluster.object);
    return suspect.post->component.health != Health::Suspended && suspect.post->member.state != MemberState::Stopped
        && !(database && database->deleting);
}

std::optional<Diagnosis> diagnoseAbsence(const Suspect& suspect)
{
    if (std::optional<Diagnosis> lost = suspect.pod.isServing() ? std::nullopt : member_down::lostNode(suspect))
        return lost;
    // One that has handed its data over may fail as it likes.
    if (suspect.post && suspect.post->member.state == MemberState::Leaving && !suspect.post->member.drainingSince)
        return std::nullopt;
    if (suspect.pod.deleting)
        return member_down::unready(suspect);
    for (const auto cause : causesOfAbsence) {
        if (std::optional<Diagnosis> diagnosis = cause(suspect))
            return diagnosis;
    }
    return std::nullopt;
}

/// A member that is away from an earlier component of the same database, which is down.
std::optional<ObjectRef> podThatItWaitsFor(const Post& post)
{
    for (const ComponentSummary& component : post.cluster.components) {
        if (&component == &post.component)
            break;
        for (const MemberSummary& member : component.members) {
            if (component.health == Health::Down && member.state == MemberState::Away && member.pod)
                return member.pod;
        }
    }
    return std::nullopt;
}

Finding absenceFinding(const Suspect& suspect, const Diagnosis& diagnosis)
{
    Finding finding{.rule = Rule::MemberDown,
                    .verdict = diagnosis.verdict,
                    .severity = Severity::Warning,
                    .object = suspect.pod.ref(),
                    .summary = u"Pod %1 cannot serve: %2."_s.arg(suspect.pod.name, diagnosis.cause),
                    .evidence = diagnosis.evidence,
                    .advice = diagnosis.advice,
                    .related = diagnosis.related,
                    .detail = diagnosis.detail,
                    .steps = diagnosis.steps};
    if (diagnosis.node)
        finding.cause = {Rule::NodeTrouble, *diagnosis.node};
    else if (const auto pod
             = suspect.post && diagnosis.mayFollowOthers ? podThatItWaitsFor(*suspect.post) : std::nullopt)
        finding.cause = {Rule::MemberDown, *pod};
    return finding;
}

void noteTenant(const Suspect& suspect, const ObjectRef& node)
{
    const Pod& pod = suspect.pod;
    const auto tenant = std::make_shared<NodeTenant>();
    tenant->node = node;
    tenant->pod = pod.ref();
    tenant->owner = suspect.post ? suspect.post->cluster.object : pod.controllerRef();
    tenant->diskIsThere = std::ranges::any_of(volumesOf(suspect.input.snapshot, pod),
                                              [](const Volume* volume) { return !hostOf(*volume).isEmpty(); });
    suspect.report.details.append(tenant);
    suspect.report.informsCluster = true;
}

void examine(const Suspect& suspect, const Node* troubledNode)
{
    const std::optional<Diagnosis> diagnosis = diagnoseAbsence(suspect);
    if (diagnosis) {
        suspect.report.findings.append(absenceFinding(suspect, *diagnosis));
        suspect.report.recheckAt(suspect.input.now + 30s); // its evidence counts minutes
    }
    if (diagnosis && diagnosis->node)
        noteTenant(suspect, *diagnosis->node);
    else if (troubledNode)
        noteTenant(suspect, troubledNode->ref());
}

void findMembersDown(const RuleInput& input, PartReport& report)
{
    if (!input.snapshot.isKnown(Kind::Pod, input.ns))
        return;
    const bool allWell = std::ranges::none_of(report.clusters, [](const auto& one) { return one->needsAttention(); });
    std::optional<Posts> posts;
    for (const Pod* pod : input.snapshot.all<Pod>(input.ns)) {
        const Node* troubledNode = troubledNodeOf(input.snapshot, *pod);
        if (allWell && pod->isServing() && pod->troubled.isEmpty() && !troubledNode)
            continue;
        if (!posts)
            posts = postsIn(report);
        const std::shared_ptr<const Post> post = posts->value(pod->name);
        if (const Suspect suspect{input, report, *pod, post ? std::optional(*post) : std::nullopt};
            isMeantToRun(suspect))
            examine(suspect, troubledNode);
    }
    member_down::findPodsNotCreated(input, report);
}

/// The rules whose finding on a member's claim explains this verdict, the likeliest first.
QList<Rule> claimRulesBehind(Verdict verdict)
{
    if (verdict == Verdict::Unschedulable)
        return {Rule::StarvedClaim};
    return verdict == Verdict::DiskFull ? QList{Rule::StuckExpansion, Rule::DiskSpace} : QList<Rule>();
}

void linkMembersToTheirClaims(const RuleInput&, PartReport& report)
{
    QMultiHash<QString, Rule> rulesByClaim;
    for (const Finding& finding : std::as_const(report.findings)) {
        if (finding.object.kind == "PersistentVolumeClaim"_L1 && finding.severity > Severity::Info)
            rulesByClaim.insert(finding.object.name, finding.rule);
    }
    if (rulesByClaim.isEmpty())
        return;
    for (Finding& finding : report.findings) {
        for (const Rule rule : finding.rule == Rule::MemberDown ? claimRulesBehind(finding.verdict) : QList<Rule>()) {
            for (const ObjectRef& claim : std::as_const(finding.related)) {
                if (!finding.cause && rulesByClaim.contains(claim.name, rule))
                    finding.cause = {rule, claim};
            }
        }
    }
}

const DeclaredRule membersDown({.run = findMembersDown, .gives = {Rule::MemberDown}, .reads = {Kind::Pod}});
// A claim that starves is known only once the whole estate has been read.
const DeclaredRule membersBehindClaims({.run = linkMembersToTheirClaims,
                                        .gives = {Rule::MemberDown},
                                        .stage = RuleStage::Effects,
                                        .reach = RegisteredRule::Reach::Estate});

} // namespace

const Runbook* Suspect::runbook() const
{
    return post ? post->cluster.runBy->runbook() : nullptr;
}

bool Suspect::isOverdue(Time since, Duration grace) const
{
    // Long enough for a volume to be made, or a node to be added.
    constexpr Duration forAnyPod = 5min;
    constexpr Duration duringAChange = 10min;
    if (!post)
        return hasCome(since + std::max(grace, forAnyPod));
    if (post->member.state == MemberState::Away)
        return hasCome(since + grace);
    return hasCome(std::max(since, pod.created) + duringAChange);
}

} // namespace tidewatch

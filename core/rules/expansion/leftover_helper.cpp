#include "core/domain/rule.h"
#include "core/rules/expansion/helper_pod.h"

namespace tidewatch {

void findLeftoverHelpers(const RuleInput& input, PartReport& report)
{
    for (const Pod* pod : input.snapshot.all<Pod>(input.ns)) {
        const std::optional<QString> claimName = expansion::helperClaimName(*pod);
        if (!claimName || pod->deleting)
            continue;
        const auto* claim = input.snapshot.find<Claim>(input.ns, *claimName);
        const Time deadline = expansion::helperDeadline(*pod);
        const bool claimWaits
            = claim ? claim->capacity < claim->request : !input.snapshot.isKnown(Kind::Claim, input.ns);

        Finding finding{.rule = Rule::LeftoverHelper,
                        .verdict = Verdict::Abandoned,
                        .severity = Severity::Warning,
                        .object = pod->ref()};
        if (claimWaits && input.now < deadline) {
            finding.verdict = Verdict::InProgress;
            finding.severity = Severity::Info;
            finding.summary = u"Helper pod %1 is mounting PVC %2 for a mount-once."_s.arg(pod->name, *claimName);
            finding.advice = u"The fix removes it when it ends. If that fix is no longer running, remove the pod."_s;
            report.recheckAt(deadline);
        } else {
            finding.summary = u"Helper pod %1 was left behind by a mount-once of PVC %2."_s.arg(pod->name, *claimName);
            finding.advice = u"Remove it. It holds no data, and it can keep the PVC's own pod from being scheduled."_s;
        }
        finding.evidence = {u"Tidewatch created it on node %1 at %2."_s.arg(pod->node, formatTime(pod->created))};
        if (claim)
            finding.related = {claim->ref()};
        finding.offer(Action::RemoveHelper, u"Remove helper pod %1"_s.arg(pod->name));
        report.findings.append(finding);
    }
}

const DeclaredRule leftoverHelperRule({.run = findLeftoverHelpers,
                                       .gives = {Rule::LeftoverHelper},
                                       .reads = {Kind::Pod, Kind::Claim}});

} // namespace tidewatch

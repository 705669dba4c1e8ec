#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/domain/gate.h"
#include "core/domain/rule.h"
#include "core/rules/clusters/causes.h"

namespace tidewatch {
namespace {

QString describeStall(const ClusterSummary& database, const Gate& gate, Time now)
{
    const QString subject
        = (gate.component.isEmpty() ? QString() : gate.component + u" in "_s) + u"database "_s + database.object.name;
    const QString state = gate.since && now - *gate.since >= 1min
        ? u"has stood still for "_s + describeDuration(now - *gate.since)
        : u"cannot go on"_s;
    return u"The %1 of %2 %3: %4."_s.arg(toString(gate.change), subject, state, gate.clause);
}

Finding stallFinding(const ClusterSummary& database, const Gate& gate, Time now)
{
    Finding finding{.rule = Rule::StalledChange,
                    .verdict = gate.change,
                    .severity = gate.severity,
                    .object = database.object,
                    .summary = describeStall(database, gate, now),
                    .evidence = gate.evidence,
                    .advice = gate.advice,
                    .related = gate.related,
                    .steps = gate.steps};
    const QStringList waiting = textsOf(database.pending.changes, &PendingChange::clause);
    if (!waiting.isEmpty())
        finding.evidence.append(u"Still to be done: %1."_s.arg(waiting.join(u"; "_s)));
    if (gate.reset)
        finding.offer(Action::RestoreReplicas,
                      u"Put %1 back to %2"_s.arg(gate.component, counted(gate.reset->to, u"replica"_s)));
    return finding;
}

void findStalledChanges(const RuleInput& input, PartReport& report)
{
    for (const auto& database : std::as_const(report.clusters)) {
        const ObjectPtr resource = input.snapshot.find(database->object);
        const bool atRest = database->health == Health::Suspended
            || (database->health == Health::Healthy && database->pending.changes.isEmpty());
        if (atRest && !(resource && resource->deleting))
            continue;
        const QList<Gate> gates = gatesOf(input.snapshot, *database, input.now);
        if (!gates.isEmpty())
            report.recheckAt(input.now + 30s);
        const Gate* stalled = firstWhere(gates, [&](const Gate& gate) { return gate.stallsAt() <= input.now; });
        if (!stalled)
            continue;
        Finding finding = stallFinding(*database, *stalled, input.now);
        finding.cause = faultAmong(finding.related, report);
        for (const Gate& other : gates) {
            if (other.stallsAt() <= input.now && other.component != stalled->component)
                finding.evidence.append(describeStall(*database, other, input.now));
        }
        report.findings.append(finding);
    }
}

const DeclaredRule stalledChange({.run = findStalledChanges,
                                  .gives = {Rule::StalledChange},
                                  .reads = {Kind::Pod, Kind::StatefulSet, Kind::Claim},
                                  .topics = {Topic::Health},
                                  .stage = RuleStage::Effects});

} // namespace
} // namespace tidewatch

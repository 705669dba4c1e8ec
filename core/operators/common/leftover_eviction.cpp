#include "core/base/text.h"
#include "core/domain/cluster_summary.h"
#include "core/domain/rule.h"
#include "core/operators/common/pd_operator.h"

namespace tidewatch {
namespace {

QList<pd::Store> storesKeptIdle(const pd::Pd& pd, const QStringList& evicted)
{
    QList<pd::Store> stores;
    for (const QString& pod : pd.address().storePods) {
        const std::optional<pd::Store> store = pd.storeOf(pod);
        if (store && evicted.contains(store->id) && store->state == "Up"_L1 && store->leaders == 0
            && !pd.address().restartingPods.contains(pod))
            stores.append(*store);
    }
    return stores;
}

std::optional<Finding> judgeEvictions(const pd::Pd& pd, const ClusterSummary& database)
{
    const Answer<QStringList> evicted = pd.evictions();
    const QList<pd::Store> stores = evicted ? storesKeptIdle(pd, *evicted) : QList<pd::Store>();
    if (stores.isEmpty())
        return std::nullopt;
    Finding finding{.rule = Rule::LeftoverEviction,
                    .verdict = Verdict::Abandoned,
                    .severity = Severity::Warning,
                    .object = database.object,
                    .advice
                    = u"Unless someone did this on purpose, end the eviction in PD. Until then the other stores "
                      "carry its load, and a restart has fewer places to move leaders to."_s};
    QStringList names;
    for (const pd::Store& store : stores) {
        names.append(u"store %1 (%2)"_s.arg(store.id, store.pod()));
        finding.evidence.append(
            u"As of %1, PD's evict-leader-scheduler lists store %2, which is Up and leads none of its %3."_s.arg(
                formatTime(evicted.time), store.id, counted(store.regions, u"region"_s)));
        finding.related.append({u"Pod"_s, database.object.ns, store.pod()});
        finding.steps.append({u"Let store %1 take leaders again."_s.arg(store.id),
                              u"pd-ctl scheduler remove "_s + shellQuoted("evict-leader-scheduler-" + store.id)});
    }
    finding.summary
        = u"PD keeps %1 of %2 without leaders, and nothing explains it."_s.arg(listed(names, 3), database.object.name);
    finding.evidence.append(u"No upgrade, scale-in or restart of that pod is under way."_s);
    return finding;
}

void findLeftoverEvictions(const RuleInput& input, PartReport& report)
{
    if (!input.snapshot.hasAnswers(input.ns) || !input.snapshot.isKnown(Kind::Pod, input.ns))
        return;
    for (const Operator* candidate : input.snapshot.catalogue().operators()) {
        const auto* owner = dynamic_cast<const PdOperator*>(candidate);
        for (const auto& database : std::as_const(report.clusters)) {
            const auto address = owner ? owner->pdOf(input.snapshot, database->object) : std::nullopt;
            if (const auto finding = address ? judgeEvictions({input.snapshot, *address}, *database) : std::nullopt)
                report.findings.append(*finding);
        }
    }
}

const DeclaredRule
    leftoverEvictions({.run = findLeftoverEvictions, .gives = {Rule::LeftoverEviction}, .reads = {Kind::Pod}});

} // namespace
} // namespace tidewatch

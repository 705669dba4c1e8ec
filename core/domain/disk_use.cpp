#include "core/domain/disk_use.h"

#include "core/domain/operator.h"
#include "core/mirror/records/claim.h"
#include "core/mirror/records/pod.h"
#include "core/sources/kubelet.h"
#include "core/sources/prometheus.h"

namespace tidewatch {
namespace {

PastOf pastOfClaims(const QString& ns, QLatin1StringView figure)
{
    return {{.kind = u"Namespace"_s, .name = ns},
            u"kubelet_volume_stats_%1_bytes"_s.arg(figure),
            {{u"namespace"_s, ns}},
            {u"persistentvolumeclaim"_s}};
}

std::optional<DiskUse> useByKubelet(const Snapshot& snapshot, const Claim& claim)
{
    for (const Pod* pod : snapshot.lookUp<Pod>(claim.ns, Index::ClaimName, claim.name)) {
        if (std::optional<DiskUse> use = KubeletOf{pod->node, claim.ns}.useOf(snapshot, claim.name))
            return use;
    }
    return std::nullopt;
}

} // namespace

QList<Question> Operator::questions(const Snapshot&, const ObjectRef&, const std::optional<ServicePort>&) const
{
    return {};
}

std::optional<MemberLoad> Operator::memberLoad(const Snapshot&, const Pod&) const
{
    return std::nullopt;
}

std::optional<DiskFacts> Operator::diskFacts(const Snapshot&, const Claim&) const
{
    return std::nullopt;
}

DiskFacts diskFactsOf(const Snapshot& snapshot, const Claim& claim)
{
    if (!snapshot.hasAnswers(claim.ns))
        return {};
    DiskFacts facts = askOperators(&Operator::diskFacts, snapshot, claim).value_or(DiskFacts());
    if (const std::optional<DiskUse> use = useByKubelet(snapshot, claim))
        facts.readings.prepend(*use);
    if (!facts.history)
        facts.history = historyFrom(pastOfClaims(claim.ns, "capacity"_L1).in(snapshot, {claim.name}),
                                    pastOfClaims(claim.ns, "available"_L1).in(snapshot, {claim.name}));
    if (const std::optional<DiskUse> use = facts.history ? latestUse(*facts.history) : std::nullopt)
        facts.readings.append(*use);
    if (const Answer<DiskHistory> recalled = recalledUseOf(claim.ref()).in(snapshot);
        recalled && !facts.history && !recalled->samples.isEmpty())
        facts.history = *recalled;
    return facts;
}

TypedKey<DiskHistory> recalledUseOf(const ObjectRef& claim)
{
    static const Source timeline{.name = "timeline"};
    return {{&timeline, claim.ns, claim.name, claim.uid}};
}

KeptAnswerPtr recalledAnswer(const DiskHistory& history)
{
    auto answer = std::make_shared<KeptAnswer>();
    answer->status = {.state = Coverage::State::Live, .time = history.time};
    answer->value = std::make_shared<const DiskHistory>(history);
    return answer;
}

std::optional<MemberLoad> memberLoadOf(const Snapshot& snapshot, const QString& ns, const QString& pod)
{
    const Pod* found = snapshot.hasAnswers(ns) ? snapshot.find<Pod>(ns, pod) : nullptr;
    return found ? askOperators(&Operator::memberLoad, snapshot, *found) : std::nullopt;
}

QList<Question> pastUseQuestions(const QString& ns, const ServicePort& prometheus)
{
    return {pastOfClaims(ns, "capacity"_L1).question(prometheus),
            pastOfClaims(ns, "available"_L1).question(prometheus)};
}

} // namespace tidewatch

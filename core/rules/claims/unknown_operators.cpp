#include "core/domain/ordinal.h"
#include "core/domain/unknown_operator.h"
#include "core/mirror/records/workload.h"
#include "core/rules/claims/leftover.h"

#include <algorithm>

namespace tidewatch {
namespace {

/// Since when a StatefulSet has run in full without this claim, as far as can be told.
std::optional<Time> scaledInSince(const StatefulSet& set, const QString& claimName, Duration grace)
{
    const std::optional<int> ordinal = claimOrdinalIn(set, claimName);
    if (!ordinal || set.deleting || set.replicas == 0 || set.readyReplicas < set.replicas
        || set.existingReplicas > set.replicas || set.observedGeneration < set.generation
        || mayBeAmong(*ordinal, set.replicas, set.deleteSlots, set.firstOrdinal))
        return std::nullopt;
    if (grace == 0s)
        return Time();
    // Whoever wrote its templates also scales it.
    return set.claimTemplatesOwner ? set.claimTemplatesOwner->time : std::nullopt;
}

/// Each run of its words: "events-kafka" is one of data-events-kafka-0, and "slate" one of slate-1-wal.
QStringList partsOfName(const QString& name)
{
    const QStringList words = name.split(u'-');
    QStringList parts;
    for (qsizetype first = 0; first < words.size(); ++first) {
        for (qsizetype count = 1; first + count <= words.size(); ++count)
            parts.append(words.mid(first, count).join(u'-'));
    }
    // In TEMPLATE-SET-ORDINAL the first word, such as "data", is nobody's name.
    if (words.size() > 2 && ordinalAfter(name.section(u'-', 0, -2), name))
        parts.removeFirst();
    return parts;
}

bool hasLabelOfAnyProduct(const Claim* claim)
{
    return claim && std::ranges::any_of(claim->labels.keys(), [](const QString& key) { return key.contains(u'/'); });
}

} // namespace

void askUnknownOperators(Leftover& leftover, const Snapshot& snapshot, const ObjectRef& claim, Time now, Duration grace)
{
    constexpr Check::Id id = Check::Id::NoOperator;
    QList<Check>& checks = leftover.standing.checks;
    // An operator that pauses a database one member at a time looks the same for a while.
    const auto* set = snapshot.find<StatefulSet>(leftover.standing.owner.value_or(ObjectRef()));
    const std::optional<Time> since = set ? scaledInSince(*set, claim.name, grace) : std::nullopt;
    if (since && now >= *since + grace) {
        checks.append(Check::passed(id, u"StatefulSet %1 has scaled in, and is ready without it"_s.arg(set->name)));
        return;
    }

    leftover.surveys.append(Kind::Custom);
    // For a volume, this is the claim that took the name over.
    const auto* present = snapshot.find<Claim>(claim.ns, claim.name);
    std::optional<UnknownOperator> other = present ? unknownOperatorOf(snapshot, *present) : std::nullopt;
    if (!other) {
        QStringList names{claim.name};
        if (leftover.volume)
            names += leftover.volume->labels.values();
        // The volume has none of its claim's labels, but an operator names its claims after the database.
        if (!leftover.isClaim())
            names += partsOfName(claim.name);
        other = unknownOperatorNamed(snapshot, claim.ns, names);
    }
    if (!other) {
        checks.append(Check::passed(id, u"it is named and labelled after no custom resource"_s));
        return;
    }
    if (since)
        leftover.changesAt = *since + grace;
    if (!other->gap)
        checks.append(Check::failed(id, other->describe()));
    else if (other->gap->state != Coverage::State::NotInDump || hasLabelOfAnyProduct(present))
        checks.append(Check::unknown(id, other->describe()));
    // Otherwise it is from a recording in format 1, and has none of the labels by which an operator finds its claims.
}

} // namespace tidewatch

#include "core/rules/churn/churn.h"

#include <QHash>
#include <QSet>

#include <algorithm>

namespace tidewatch {
namespace {

constexpr int returnsOfAFight = 2;
// A controller answers within moments. A person who toggles a key does not.
constexpr Duration promptAnswer = 10s;

struct Move {
    qsizetype index;
    const Change* change;
    const FieldChange* field;
};

bool hasTwoSides(const QString& path, const QList<Move>& moves, bool stripped, bool passing)
{
    QHash<QString, int> movesByWriter;
    bool removerAnswered = false;
    for (qsizetype index = 0; index < moves.size(); ++index) {
        const Change& change = *moves[index].change;
        if (change.writer.isEmpty())
            continue;
        ++movesByWriter[change.writer];
        if (index > 0 && moves[index - 1].change->writer.isEmpty() && moves[index - 1].field->after.isEmpty()) {
            const Time removed = moves[index - 1].change->seen;
            const bool removedPromptly = index > 1 && removed - moves[index - 2].change->seen <= promptAnswer;
            removerAnswered |= stripped || removedPromptly || change.seen - removed <= promptAnswer;
        }
    }
    // Within a status, the one controller adds and drops fields all the time, so there both sides need a name.
    // A load balancer's address is meant to stay.
    const bool restless = (isStatusField(path) && !path.startsWith("status.loadBalancer."_L1)) || passing;
    // And a single write from outside is a request to that controller, as for a switchover.
    const auto sides = std::ranges::count_if(movesByWriter, [restless](int count) { return !restless || count > 1; });
    return sides >= 2 || (removerAnswered && !restless);
}

int countReturns(const QList<Move>& moves)
{
    QSet<QString> held{moves.first().field->before};
    int returns = 0;
    for (const Move& move : moves) {
        returns += held.contains(move.field->after) ? 1 : 0;
        held.insert(move.field->after);
    }
    return returns;
}

Time endOfFight(const QList<Move>& moves)
{
    QList<Time> times;
    for (const Move& move : moves)
        times.append(move.change->seen);
    return endOfRhythm(times);
}

} // namespace

Time endOfRhythm(const QList<Time>& times)
{
    constexpr qsizetype recentChanges = 8;
    constexpr Duration shortestTruce = 15s;
    Duration longestGap{};
    for (qsizetype index = std::max<qsizetype>(1, times.size() - recentChanges); index < times.size(); ++index)
        longestGap = std::max(longestGap, times[index] - times[index - 1]);
    return times.last() + std::max(shortestTruce, longestGap * 5 / 2);
}

bool isStatusField(const QString& path)
{
    return path == "status"_L1 || path.startsWith("status."_L1) || path.startsWith("status["_L1);
}

Fight findFight(const History& history, const QStringList& ignored, const QStringList& stripped,
                const QStringList& passing, Time now)
{
    QMap<QString, QList<Move>> movesByField;
    for (qsizetype index = 0; index < history.changes.size(); ++index) {
        const Change& change = history.changes.at(index);
        for (const FieldChange& field : change.fields) {
            if (now - change.seen <= churnMemory && !ignored.contains(field.path))
                movesByField[field.path].append({index, &change, &field});
        }
    }

    Fight fight;
    for (const auto [path, moves] : std::as_const(movesByField).asKeyValueRange()) {
        if (countReturns(moves) < returnsOfAFight
            || !hasTwoSides(path, moves, stripped.contains(path), passing.contains(path)))
            continue;
        if (endOfFight(moves) <= now) {
            std::ranges::transform(moves, std::back_inserter(fight.settled), &Move::index);
            continue;
        }
        Fight::Field field{.path = path};
        for (const Move& move : moves) {
            field.values.prepend(move.field->after);
            fight.changes.append(move.index);
        }
        field.values.removeDuplicates();
        fight.fields.append(field);
        fight.over = std::max(fight.over, endOfFight(moves));
    }

    std::ranges::sort(fight.changes);
    fight.changes.erase(std::unique(fight.changes.begin(), fight.changes.end()), fight.changes.end());
    return fight;
}

} // namespace tidewatch

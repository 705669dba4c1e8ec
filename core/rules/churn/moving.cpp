#include "core/rules/churn/churn.h"

#include <QRegularExpression>

namespace tidewatch {
namespace {

/// A person who mends a Service moves it once or twice.
constexpr qsizetype movesOfAHabit = 3;

bool isAddressField(const QString& path)
{
    static const QRegularExpression address(
        uR"(\A(spec\.(clusterIP|healthCheckNodePort|ports\[.*\]\.nodePort)|status\.loadBalancer\.ingress\[.*\]\.(ip|hostname))\z)"_s);
    return address.match(path).hasMatch();
}

} // namespace

Movement findMovement(const History& history, const QStringList& ignored, Time now)
{
    Movement movement;
    QMap<QString, QStringList> held; // by field, the oldest first
    QList<Time> times;
    qsizetype fresh = 0;
    for (qsizetype index = 0; index < history.changes.size(); ++index) {
        const Change& change = history.changes.at(index);
        if (now - change.seen > churnMemory)
            continue;
        const bool isFreshlyMade = !movement.changes.isEmpty() && history.changes.at(movement.changes.last()).remade;
        bool moved = false;
        bool isNew = false;
        for (const FieldChange& field : change.fields) {
            if (history.object.kind != "Service"_L1 || !isAddressField(field.path) || ignored.contains(field.path))
                continue;
            QStringList& values = held[field.path];
            if (values.isEmpty() && !field.before.isEmpty())
                values.append(field.before);
            if (field.after.isEmpty() || (!values.isEmpty() && values.last() == field.after))
                continue;
            // The load balancer of a Service that was made again belongs to that move.
            const bool counts = !values.isEmpty() && !(isStatusField(field.path) && isFreshlyMade);
            moved |= counts;
            isNew |= counts && !values.contains(field.after);
            values.append(field.after);
        }
        if (!change.remade && !moved)
            continue;
        movement.remade += change.remade ? 1 : 0;
        fresh += change.remade || isNew ? 1 : 0;
        movement.changes.append(index);
        times.append(change.seen);
    }
    if (times.size() < movesOfAHabit || endOfRhythm(times) <= now)
        return {};
    movement.over = endOfRhythm(times);
    movement.neverReturns = fresh >= movesOfAHabit;
    for (const auto [path, values] : std::as_const(held).asKeyValueRange()) {
        if (values.size() > 1)
            movement.fields.append({path, {values.rbegin(), values.rend()}});
    }
    return movement;
}

} // namespace tidewatch

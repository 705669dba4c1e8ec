#include "core/rules/services/comparison.h"
#include "tests/fuzz/fuzzers.h"

#include <QJsonDocument>
#include <QSet>

namespace tidewatch::fuzz {
namespace {

using namespace tidewatch::services;

Baseline baselineOf(const QJsonObject& desired, const QJsonObject& applied, size_t variant)
{
    const auto keys = Baseline::KeyRule(variant / 9 % 3);
    return {.source = Baseline::Source(variant % 3),
            .desired = Shape::of(desired),
            .lastApplied = applied.isEmpty() ? std::nullopt : std::optional(Shape::of(applied)),
            .specRule = Baseline::SpecRule(variant / 3 % 3),
            .labelRule = keys,
            .annotationRule = keys,
            .managers = {u"operator"_s}};
}

FieldDiffs faultsOf(const QJsonObject& live, const Baseline& baseline)
{
    const Shape shape = Shape::of(live);
    FieldDiffs rows = compareService(live, &baseline, refusedFields(shape.spec, baseline.nextWrite(shape).spec));
    for (qsizetype index = 0; index < rows.size(); ++index) {
        const FieldDiff& row = rows[index];
        require(index == 0 || rows[index - 1].field < row.field);
        require(!row.live.isUndefined() || !row.desired.isUndefined());
        require(!row.field.path().isEmpty() && !row.field.describe().isEmpty());
        require(!row.live.isUndefined() || displayValue(row.field, row.live).isEmpty());
        require(!isFault(row.difference) || row.live != row.desired);
    }
    rows.removeIf([](const FieldDiff& row) { return !isFault(row.difference); });
    return rows;
}

} // namespace

// The input is three lines of JSON: the live Service, the desired one, and the one last applied.
void diff(const QByteArray& bytes)
{
    const QByteArrayList lines = bytes.split('\n');
    const auto line = [&](qsizetype index) { return QJsonDocument::fromJson(lines.value(index)).object(); };
    const QJsonObject live = line(0);
    const QJsonObject desired = line(1);

    faultsOf(live, baselineOf(desired, line(2), size_t(bytes.size())));
    require(faultsOf(live, baselineOf(live, line(2), size_t(bytes.size()))).isEmpty());
    for (const FieldDiff& row : compareService(live, nullptr, {}))
        require(row.difference == Difference::None);

    const QJsonObject a = Shape::of(live).spec;
    const QJsonObject b = Shape::of(desired).spec;
    require(sameSpec(a, a) && sameSpec(a, b) == sameSpec(b, a) && refusedFields(a, a).isEmpty());
}

} // namespace tidewatch::fuzz

#include "core/rules/services/comparison.h"

#include "core/base/names.h"
#include "core/base/secrets.h"
#include "core/rules/services/writers.h"

#include <QJsonDocument>

#include <set>

namespace tidewatch::services {
namespace {

/// The annotation that the middle column is read from, which needs no row of its own.
Field recordOf(const Baseline& baseline)
{
    const bool ofKubectl = baseline.source == Baseline::Source::Kubectl;
    return {Field::Group::Annotation,
            ofKubectl ? u"kubectl.kubernetes.io/last-applied-configuration"_s : baseline.recordKey};
}

/// The server adds a second address and family by itself.
bool beginsWith(const QJsonArray& live, const QJsonArray& declared)
{
    return declared.size() <= live.size() && std::equal(declared.begin(), declared.end(), live.begin());
}

bool agreesWithLive(const FieldDiff& row, const QJsonValue& declared)
{
    const auto orDefault = [&](const QJsonValue& value) { return value.isUndefined() ? row.byDefault : value; };
    if (row.field.isWholePort())
        return declared.isUndefined() == row.live.isUndefined();
    if (declared.isArray() && isAllocated(row.field))
        return beginsWith(row.live.toArray(), declared.toArray());
    return orDefault(declared) == orDefault(row.live);
}

std::optional<Difference> serversOwn(const FieldDiff& row)
{
    if (!row.desired.isUndefined())
        return std::nullopt;
    if (!row.live.isUndefined() && row.live == row.byDefault)
        return Difference::Defaulted;
    return isAllocated(row.field) ? std::optional(Difference::Allocated) : std::nullopt;
}

/// Whether leaving the field out is itself a statement of what it should be.
bool omissionCounts(const Baseline& baseline, const Field& field)
{
    if (field.group == Field::Group::Selector)
        return baseline.wholeSelector;
    return !field.isMetadata() && baseline.specRule != Baseline::SpecRule::Partial;
}

/// Tells who moved: the owner's spec, or someone's hand.
Difference pendingOrEdited(const FieldDiff& row, const Baseline& baseline)
{
    const bool recorded = baseline.lastApplied && !(row.field.isMetadata() && baseline.isOperator());
    if (recorded) {
        const bool ownerMoved
            = !agreesWithLive({.field = row.field, .live = row.desired, .byDefault = row.byDefault}, row.lastApplied);
        return ownerMoved ? Difference::Pending : Difference::Edited;
    }
    if (row.field.isMetadata() && baseline.keyRuleFor(row.field) == Baseline::KeyRule::CreatesOnly)
        return Difference::Edited;
    // A removal names nobody, so a missing key or port is taken as one that the operator has yet to add.
    const bool missing = row.live.isUndefined() && (row.field.isMetadata() || row.field.isWholePort());
    return baseline.behind || missing || baseline.isOwnManager(row.owner.manager) ? Difference::Pending
                                                                                  : Difference::Edited;
}

Difference classify(const FieldDiff& row, const Baseline& baseline, const std::optional<KnownWriter>& writer)
{
    if (const auto own = serversOwn(row))
        return *own;
    if (agreesWithLive(row, row.desired))
        return row.field == baseline.unproven && baseline.idle.isEmpty() ? Difference::Pending : Difference::None;

    if (baseline.ceded.contains(row.field))
        return Difference::Undeclared;

    const bool declared = !row.desired.isUndefined();
    if (baseline.strips(row.field) && !row.live.isUndefined()) {
        // A key of the operator's own that is no longer declared goes once, and nobody puts it back.
        const bool own = baseline.isOwnManager(row.owner.manager);
        if (declared ? writer && !own : writer || !own)
            return Difference::Contested;
        if (!declared)
            return Difference::Pending;
    }
    if (writer && (!declared || (!baseline.isOperator() && writer->habit != KnownWriter::Habit::OnlyIfUnset)))
        return Difference::Controller;
    if (!declared && !omissionCounts(baseline, row.field) && row.lastApplied.isUndefined())
        return Difference::Undeclared;
    return pendingOrEdited(row, baseline);
}

/// A port on both sides is compared member by member, and a port on one side is one difference.
bool deservesRow(const Field& field, const Fields& desired, const Fields& live, bool hasBaseline)
{
    if (field.group != Field::Group::Port)
        return true;
    const bool onBothSides = live.contains(field.wholePort()) && (!hasBaseline || desired.contains(field.wholePort()));
    return field.isWholePort() != onBothSides;
}

} // namespace

QString toString(Difference difference)
{
    using enum Difference;
    static constexpr Named<Difference> names[]
        = {{None, "same"},        {Defaulted, "defaulted"},   {Allocated, "allocated"},
           {Controller, "added"}, {Undeclared, "undeclared"}, {Pending, "pending"},
           {Edited, "edited"},    {Contested, "contested"},   {Immutable, "immutable"}};
    return nameIn(names, difference);
}

bool operator==(const FieldDiff& a, const FieldDiff& b)
{
    return a.field == b.field && a.desired == b.desired && a.lastApplied == b.lastApplied && a.live == b.live
        && a.difference == b.difference && a.owner.manager == b.owner.manager && a.owner.time == b.owner.time;
}

FieldDiffs compareService(const QJsonObject& service, const Baseline* baseline, const QList<Field>& refused)
{
    const Shape shape = Shape::of(service);
    const Fields live = fieldsOf(shape);
    const Fields desired = baseline ? fieldsOf(baseline->desired) : Fields();
    const Fields applied = baseline && baseline->lastApplied ? fieldsOf(*baseline->lastApplied) : Fields();
    const Ownership ownership(service);

    std::set<Field> fields;
    for (const Fields* side : {&live, &desired}) {
        for (const auto& entry : *side)
            fields.insert(entry.first);
    }
    if (baseline)
        fields.erase(recordOf(*baseline));

    FieldDiffs diffs;
    for (const Field& field : fields) {
        if (!deservesRow(field, desired, live, baseline != nullptr))
            continue;
        FieldDiff row{.field = field,
                      .desired = valueOf(desired, field),
                      .lastApplied = valueOf(applied, field),
                      .live = valueOf(live, field),
                      .byDefault = defaultOf(field, shape.spec),
                      .owner = ownership.ownerOf(field)};
        // Equal values share their memory: there is a row for each field of each Service.
        for (QJsonValue* side : {&row.desired, &row.lastApplied}) {
            if (*side == row.live)
                *side = row.live;
        }
        const std::optional<KnownWriter> writer = knownWriterOf(field, row.owner.manager);
        if (writer)
            row.controller = writer->name;
        if (baseline)
            row.difference = refused.contains(field) ? Difference::Immutable : classify(row, *baseline, writer);
        diffs.append(row);
    }
    diffs.squeeze();
    return diffs;
}

bool isAsDeclared(const Shape& shape, const Baseline& baseline)
{
    const std::pair<Fields, Fields> sides = fieldsThatMayDiffer(shape, baseline.desired);
    const Fields& live = sides.first;
    const Fields& desired = sides.second;
    const Field record = recordOf(baseline);
    const auto isHarmless = [&](const auto& entry) {
        const Field& field = entry.first;
        if (field == record || !deservesRow(field, desired, live, true))
            return true;
        const FieldDiff row{.field = field,
                            .desired = valueOf(desired, field),
                            .live = valueOf(live, field),
                            .byDefault = defaultOf(field, shape.spec)};
        return serversOwn(row) || agreesWithLive(row, row.desired);
    };
    return !baseline.unproven && std::ranges::all_of(live, isHarmless)
        && std::ranges::all_of(desired,
                               [&](const auto& entry) { return live.contains(entry.first) || isHarmless(entry); });
}

FieldDiffs withDifference(const FieldDiffs& diffs, Difference difference)
{
    FieldDiffs matching;
    std::ranges::copy_if(diffs, std::back_inserter(matching),
                         [difference](const FieldDiff& row) { return row.difference == difference; });
    return matching;
}

QString displayValue(const Field& field, const QJsonValue& value)
{
    if (value.isUndefined())
        return {};
    if (field.isWholePort()) {
        const QJsonValue target = value["targetPort"_L1];
        const QString arrow = u"→ "_s + displayValue({}, target.isUndefined() ? QJsonValue(field.port) : target);
        return (value["name"_L1].toString() + u' ' + arrow).trimmed();
    }
    if (value.isString())
        return value.toString().isEmpty() ? u"\"\""_s : maskedAt(field.path(), value).toString();
    if (value.isArray()) {
        QStringList items;
        for (const QJsonValue item : value.toArray())
            items << displayValue({}, item);
        return items.join(", ");
    }
    const QByteArray wrapped = QJsonDocument(QJsonArray{value}).toJson(QJsonDocument::Compact);
    return QString::fromUtf8(wrapped.sliced(1, wrapped.size() - 2));
}

} // namespace tidewatch::services

#include "core/report/markup.h"
#include "core/rules/churn/churn.h"
#include "core/rules/claims/leftover.h"
#include "core/rules/expansion/volume_group.h"
#include "core/rules/services/service_diff.h"

namespace tidewatch::report {
namespace {

Text valueOrNone(const QString& value, bool isSet)
{
    return isSet ? Text{value.isEmpty() ? u"\"\""_s : value, Look::Code} : Text{u"not set"_s, Look::Muted};
}

void writeFieldDiff(Markup& markup, const Finding& finding, const services::ServiceDiff& diff)
{
    using services::Difference;
    QList<TableRow> rows;
    for (const services::FieldDiff& row : diff.fields) {
        if (std::ranges::count(finding.fields, row.field.path(), &FieldAtFault::path) == 0)
            continue;
        const auto value = [&row](const QJsonValue& side) {
            return valueOrNone(services::displayValue(row.field, side), !side.isUndefined());
        };
        const Look look = row.difference == Difference::Immutable ? Look::Critical
            : row.difference == Difference::Pending               ? Look::Info
                                                                  : Look::Warning;
        rows.append({Text{toString(row.difference), look}, Text{row.field.path(), Look::Code}, value(row.wanted()),
                     value(row.live), Text{row.owner.manager}});
    }
    if (!rows.isEmpty())
        markup.table({"Difference", "Field", "Desired", "Live", "Manager"}, rows);
}

QString writerName(const ChurnDetail& churn, qsizetype place)
{
    const Writer writer = churn.writers.value(place);
    return writer.inferred ? writer.name + " (inferred)" : writer.name;
}

void writeChurnGraph(Markup& markup, const ChurnDetail& churn, Time now)
{
    constexpr int spans = 40;
    const QList<Change>& changes = churn.history->changes;
    // Before the oldest change that is still kept, an empty graph would claim a calm that nobody saw.
    const bool allKept = churn.history->total == changes.size();
    const Time first = changes.first().seen;
    const Time from = allKept ? std::min(first, churn.coverage.watchedSince.value_or(first)) : first;
    const Duration length = std::max<Duration>(1s, std::max(now, changes.last().seen) - from);
    const auto spanOf = [&](Time time) { return std::clamp<qsizetype>((time - from) * spans / length, 0, spans - 1); };

    Timeline blank{.counts = QList<int>(spans), .unwatched = QList<bool>(spans)};
    for (const Coverage::Outage& outage : churn.coverage.outages) {
        const Time until = outage.until.value_or(now);
        for (qsizetype span = spanOf(outage.from); until > from && span <= spanOf(until); ++span)
            blank.unwatched[span] = true;
    }
    QList<Timeline> lanes(churn.writers.size(), blank);
    int tallest = 1;
    for (qsizetype place = 0; place < changes.size(); ++place)
        tallest = std::max(tallest, ++lanes[churn.writerOfChange[place]].counts[spanOf(changes[place].seen)]);

    QList<TableRow> rows;
    for (int place = 0; place < lanes.size(); ++place) {
        lanes[place].tallest = tallest;
        lanes[place].series = place;
        rows.append(
            {Text{writerName(churn, place)}, Text{QString::number(churn.writerOfChange.count(place))}, lanes[place]});
    }
    markup.table({"Writer", "Changes", u"The last %1, oldest first"_s.arg(describeDuration(length))}, rows);
    if (blank.unwatched.contains(true))
        markup.paragraph(
            {{u"The watch was interrupted in the shaded part, so changes there went unseen."_s, Look::Muted}});
}

void writeLatestChanges(Markup& markup, const Finding& finding, const ChurnDetail& churn)
{
    constexpr qsizetype mostRows = 4;
    const QList<Change>& changes = churn.history->changes;
    QList<TableRow> rows;
    for (qsizetype place = changes.size() - 1; place >= 0 && rows.size() < mostRows; --place) {
        for (const FieldChange& field : changes[place].fields) {
            if (rows.size() < mostRows && std::ranges::count(finding.fields, field.path, &FieldAtFault::path) > 0)
                rows.prepend({Text{formatTime(changes[place].seen).section(u'T', 1)},
                              Text{writerName(churn, churn.writerOfChange[place])}, Text{field.path, Look::Code},
                              valueOrNone(field.before, !field.before.isEmpty()),
                              valueOrNone(field.after, !field.after.isEmpty())});
        }
    }
    if (!rows.isEmpty())
        markup.table({"Seen", "Writer", "Field", "Before", "After"}, rows);
}

void writeSizeBars(Markup& markup, const expansion::ClaimProgress& progress)
{
    const expansion::Sizes& sizes = progress.sizes;
    const Quantity scale
        = std::max({sizes.goal(), sizes.capacity, sizes.volume.value_or(Quantity()), Quantity::fromBytes(1)});
    QList<TableRow> rows;
    const auto add = [&](const QString& title, std::optional<Quantity> size) {
        if (!size)
            return rows.append({Text{title}, Text{u"unknown"_s, Look::Muted}, Text{}, Text{}});
        const bool fallsShort = progress.stage != expansion::Stage::Done && *size < sizes.goal();
        rows.append({Text{title}, Text{size->describe(), Look::Strong},
                     SizeBar{double(size->bytes()) / double(scale.bytes()), fallsShort},
                     fallsShort ? Text{u"short"_s, Look::Warning} : Text{}});
    };
    if (sizes.wanted)
        add(u"Owner wants"_s, sizes.wanted);
    add(u"Request"_s, sizes.request);
    add(u"Volume"_s, sizes.volume);
    add(u"Capacity"_s, sizes.capacity);
    markup.table({"Stage", "Size", {}, {}}, rows);
}

Text badgeOf(Check::Answer answer)
{
    switch (answer) {
    case Check::Answer::Failed: return {u"failed"_s, Look::Critical};
    case Check::Answer::Unknown: return {u"unknown"_s, Look::Warning};
    case Check::Answer::Unproven: return {u"unproven"_s, Look::Warning};
    case Check::Answer::Passed: break;
    }
    return {u"passed"_s, Look::Good};
}

void writeChecklist(Markup& markup, QList<Check> checks)
{
    std::ranges::stable_sort(checks, {}, &Check::answer);
    QList<TableRow> rows;
    for (const Check& check : checks)
        rows.append({badgeOf(check.answer), Text{titleOf(check)}, Text{check.fact}});
    markup.table({"Result", "Check", "Fact"}, rows);
}

} // namespace

void writePicture(Markup& markup, const Finding& finding, Time now)
{
    if (const auto* diff = finding.detailAs<services::ServiceDiff>()) {
        writeFieldDiff(markup, finding, *diff);
    } else if (const auto* churn = finding.detailAs<ChurnDetail>()) {
        writeChurnGraph(markup, *churn, now);
        writeLatestChanges(markup, finding, *churn);
    } else if (const auto* leftover = finding.detailAs<Leftover>()) {
        writeChecklist(markup, leftover->standing.checks);
    } else if (const auto* group = finding.detailAs<expansion::VolumeGroup>()) {
        for (const expansion::ClaimProgress& progress : group->claims) {
            if (progress.claim == finding.object)
                writeSizeBars(markup, progress);
        }
    }
}

} // namespace tidewatch::report

#include "models/expansion/volume_table.h"

#include "core/base/text.h"
#include "core/domain/rule.h"

#include <algorithm>

namespace tidewatch {
namespace {

using expansion::Stage;

QString volumeGroupKey(const VolumeRow& row)
{
    if (!row.group)
        return row.object().ns + "/helpers";
    return row.group->ns + u'/' + (row.group->sizing ? row.group->sizing->key() : u"ownerless"_s);
}

QString volumeGroupTitle(const expansion::VolumeGroup& group)
{
    if (!group.sizing)
        return group.ns + " · other PVCs";
    const Sizing& sizing = *group.sizing;
    QStringList parts{group.ns + u'/' + sizing.cluster, sizing.component, sizing.variant};
    if (sizing.claimTemplate != sizing.component.toLower())
        parts.append(sizing.claimTemplate);
    return dotted(parts);
}

/// Claims that were never asked to grow are not done, so they count only where all have one goal.
std::optional<QString> growthNote(const expansion::VolumeGroup& group)
{
    QList<expansion::ClaimProgress> claims = group.claims;
    claims.removeIf([](const auto& claim) { return !claim.inService && claim.stage == Stage::Done; });
    qsizetype growing = 0;
    Quantity goal;
    for (const expansion::ClaimProgress& claim : std::as_const(claims)) {
        if (claim.stage != Stage::Done) {
            ++growing;
            goal = std::max(goal, claim.sizes.goal());
        }
    }
    if (growing == 0 && !group.operation)
        return std::nullopt;
    const bool leavesSomeOut = std::ranges::any_of(
        claims, [goal](const auto& claim) { return claim.stage == Stage::Done && claim.sizes.capacity < goal; });
    if (group.sizing && !leavesSomeOut)
        return u"%1 of %2 done"_s.arg(claims.size() - growing).arg(claims.size());
    QString note = u"%1 of %2 growing"_s.arg(growing).arg(claims.size());
    if (group.sizing && group.sizing->size && *group.sizing->size < goal)
        note += u" · %1 wants only %2"_s.arg(group.sizing->ownerTitle(), group.sizing->size->describe());
    return note;
}

/// An expansion that is too young for a verdict is not always moving.
QString youngStateOf(const VolumeRow& row)
{
    using expansion::Cause;
    switch (row.progress ? row.progress->cause : Cause::Settled) {
    case Cause::DiskFailing:
    case Cause::NodeFailing: return u"Retrying"_s;
    case Cause::Queued: return u"Queued"_s;
    case Cause::OwnerHeldUp:
    case Cause::ClassWithdrew:
    case Cause::PodNotStarted:
    case Cause::OwnerAwaitsResize:
    case Cause::NoPod: return u"Waiting"_s;
    default: return asWords(toString(Verdict::InProgress));
    }
}

Cell volumeHeading(const QList<VolumeRow>& rows)
{
    const VolumeRow& first = rows.first();
    if (!first.group)
        return Cell::strong(first.object().ns + " · helper pods");
    const auto& operation = first.group->operation;
    QString note = growthNote(*first.group).value_or(counted(rows.size(), u"PVC"_s));
    if (operation)
        note += u" · operation %1: %2"_s.arg(operation->object.name, operation->phase);
    return Cell::strong(volumeGroupTitle(*first.group), note);
}

Cell volumeSizeCell(const VolumeRow& row)
{
    if (!row.progress)
        return {};
    const expansion::Sizes& sizes = row.progress->sizes;
    const QString growth = row.progress->stage == Stage::Done ? QString() : " → " + sizes.goal().describe();
    return Cell::ranked(double(sizes.capacity.bytes()), sizes.capacity.describe() + growth);
}

/// Among equals, what fills first comes first.
Cell volumeStateCell(const VolumeRow& row)
{
    Cell cell = row.state();
    cell.rank = cell.rank.value_or(0) + (row.outlook ? row.outlook->urgency() / 100 : 0.5);
    return cell;
}

Cell volumeUseCell(const VolumeRow& row)
{
    if (!row.progress)
        return {};
    Cell cell = Cell::muted(u"unknown"_s);
    cell.rank = std::numeric_limits<double>::max();
    if (const disks::OutlookPtr& outlook = row.outlook) {
        cell = Cell::ranked(outlook->urgency(), u"%1%"_s.arg(qRound(outlook->share() * 100)));
        cell.note = outlook->fullAt ? u"full in "_s + disks::describeTimeLeft(*outlook->fullAt - outlook->use.time)
                                    : QString();
    }
    cell.drawn = row.progress->sizes.goal().bytes() - row.progress->sizes.capacity.bytes();
    return cell;
}

Cell volumeStagesCell(const VolumeRow& row)
{
    if (!row.progress || row.progress->stage == Stage::Done)
        return {};
    const int stage = int(row.progress->stage);
    return Cell::ranked(stage, QStringList{"the request", "the disk", "the file system"}.at(stage));
}

Cell volumeAgeCell(const VolumeRow& row)
{
    return row.progress && row.progress->since ? Cell::age(*row.progress->since) : Cell();
}

} // namespace

const ObjectRef& VolumeRow::object() const
{
    return finding ? finding->object : progress->claim;
}

Cell VolumeRow::state() const
{
    if (finding && finding->verdict == Verdict::InProgress)
        return Cell::badge(Tone::Busy, youngStateOf(*this));
    if (finding)
        return Cell::verdict(*finding);
    if (progress->stage != Stage::Done)
        return Cell::badge(Tone::Unknown, u"Unknown"_s);
    return progress->inService ? Cell::status(Tone::Good, u"Settled"_s) : Cell::status(Tone::Neutral, u"Scaled in"_s);
}

QList<VolumeRow> volumeRows(const PartReport& report)
{
    QList<VolumeRow> rows;
    QHash<QString, const Finding*> byClaim;
    for (const Finding& finding : report.findings) {
        if (finding.rule == Rule::StuckExpansion
            || (finding.rule == Rule::DiskSpace && !byClaim.contains(finding.object.name)))
            byClaim.insert(finding.object.name, &finding);
        else if (finding.rule == Rule::LeftoverHelper)
            rows.append({.finding = finding});
    }
    const auto outlooks = disks::outlooksIn(report);
    for (const auto& group : report.detailsOf<expansion::VolumeGroup>()) {
        for (const expansion::ClaimProgress& progress : group->claims) {
            const Finding* finding = byClaim.value(progress.claim.name);
            rows.append({group, &progress, finding ? std::optional(*finding) : std::nullopt,
                         outlooks.value(progress.claim.name)});
        }
    }
    return rows;
}

TableSpec<VolumeRow> volumeTable()
{
    using Fit = ColumnLayout::Fit;
    return {
        .key = [](const VolumeRow& row) { return row.object().kind + u'/' + row.object().path(); },
        .object = &VolumeRow::object,
        .columns = {
            {u"State"_s, volumeStateCell},
            {u"PVC"_s, [](const VolumeRow& row) { return Cell::strong(row.object().name); }, Fit::Rest},
            {u"Size"_s, volumeSizeCell, Fit::Contents, 140},
            {u"Used"_s, volumeUseCell, Fit::Contents, 270},
            {u"Waiting for"_s, volumeStagesCell, Fit::Contents, 140},
            {u"Since"_s, volumeAgeCell, Fit::Number},
        },
        .groupKey = volumeGroupKey,
        .heading = volumeHeading,
    };
}

} // namespace tidewatch

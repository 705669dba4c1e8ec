#include "models/claims/claims_model.h"

#include "core/base/text.h"

#include <algorithm>

namespace tidewatch {
namespace {

QString firstAndMore(const QList<ObjectRef>& objects)
{
    return objects.first().path() + (objects.size() > 1 ? u" and %1 more"_s.arg(objects.size() - 1) : QString());
}

Cell claimVerdictCell(const ClaimRow& row)
{
    Cell cell = Cell::badge(claimTone(row.finding), verdictInWords(row.finding.verdict));
    // What is in danger or waiting comes first, then what can be done about it.
    cell.rank = row.leftover() ? int(row.finding.verdict) * 2 + (row.waiting.isEmpty() ? 1 : 0) : 0;
    return cell;
}

Cell claimSizeCell(const ClaimRow& row)
{
    const Starvation* starvation = row.starvation();
    const Volume* volume = row.volume();
    if (!starvation && !volume)
        return {};
    const Quantity size = starvation ? starvation->request : volume->capacity;
    return Cell::ranked(double(size.bytes()), size.describe());
}

Cell claimClassCell(const ClaimRow& row)
{
    if (const Starvation* starvation = row.starvation())
        return {.text = starvation->storageClass};
    const Volume* volume = row.volume();
    return volume ? Cell{.text = volume->storageClass, .note = volume->pinnedNode()} : Cell();
}

Cell claimStoryCell(const ClaimRow& row)
{
    if (row.endangerment())
        return {.text = u"Deleted while bound to PVC "_s + row.finding.related.value(0).name};
    if (const Starvation* starvation = row.starvation()) {
        if (!starvation->shortage)
            return Cell::muted(u"Nothing shows that space is short"_s);
        return row.finding.related.isEmpty()
            ? Cell::muted(u"No leftover can be freed for it"_s)
            : Cell{.text = u"Could take the space of "_s + firstAndMore(row.finding.related)};
    }
    if (!row.waiting.isEmpty())
        return {.text = u"Its space would fit "_s + firstAndMore(row.waiting)};
    const Leftover& leftover = *row.leftover();
    if (!leftover.isClaim() && leftover.verdict != Verdict::Hold)
        return Cell::muted(u"Still has the data of deleted PVC "_s + row.finding.related.value(0).name);
    const Check* worst = leftover.worstCheck();
    return Cell::muted(worst ? capitalized(worst->fact) : u"Left by a scale-in; every check passed"_s);
}

Cell claimGroupHeading(const QList<ClaimRow>& members)
{
    const ClaimRow& first = members.first();
    const auto starved
        = std::ranges::count_if(members, [](const ClaimRow& row) { return row.starvation() != nullptr; });
    QStringList counts;
    if (starved > 0)
        counts.append(counted(starved, u"PVC"_s) + u" waiting"_s);
    const auto endangered
        = std::ranges::count_if(members, [](const ClaimRow& row) { return row.endangerment() != nullptr; });
    if (endangered > 0)
        counts.append(counted(endangered, u"volume"_s) + u" in danger"_s);
    if (const qsizetype leftovers = members.size() - starved - endangered; leftovers > 0)
        counts.append(counted(leftovers, u"leftover"_s));
    return Cell::strong(first.cluster.isEmpty() ? first.ns + u", in no cluster"_s : first.ns + u'/' + first.cluster,
                        counts.join(u", "));
}

TableSpec<ClaimRow> claimsTable()
{
    using Fit = ColumnLayout::Fit;
    return {
        .key = [](const ClaimRow& row) { return row.finding.id(); },
        .object = [](const ClaimRow& row) { return row.finding.object; },
        .columns = {{u"Verdict"_s, claimVerdictCell},
                    {u"PVC or PV"_s,
                     [](const ClaimRow& row) {
                         return Cell::strong(row.finding.object.name,
                                             row.finding.object.ns.isEmpty() ? u"volume"_s : QString());
                     }},
                    {u"Size"_s, claimSizeCell, Fit::Number},
                    {u"Class and node"_s, claimClassCell},
                    {u"Situation"_s, claimStoryCell, Fit::Rest}},
        .groupKey = [](const ClaimRow& row) { return row.ns + u'/' + row.cluster; },
        .heading = claimGroupHeading,
    };
}

} // namespace

const Volume* ClaimRow::volume() const
{
    if (const Leftover* left = leftover())
        return left->volume.get();
    const Endangerment* danger = endangerment();
    return danger ? danger->volume.get() : nullptr;
}

Tone claimTone(const Finding& finding)
{
    switch (finding.verdict) {
    case Verdict::Safe: return Tone::Good;
    case Verdict::Review: return Tone::Warning;
    case Verdict::Hold: return Tone::Paused;
    default: return toneOf(finding.severity);
    }
}

ClaimsModel::ClaimsModel(QObject* parent)
    : KeyedModel(claimsTable(), parent)
{
}

void ClaimsModel::setFindings(const QString& part, const QList<Finding>& findings)
{
    QList<ClaimRow> rows;
    for (const Finding& finding : findings) {
        if (const auto* leftover = finding.detailAs<Leftover>())
            rows.append({finding, part, leftover->standing.cluster});
        else if (const auto* starvation = finding.detailAs<Starvation>())
            rows.append({finding, part, starvation->cluster});
        else if (const auto* endangerment = finding.detailAs<Endangerment>())
            rows.append({finding, part, endangerment->cluster});
    }
    if (m_rows.remove(part) || !rows.isEmpty())
        m_changed.insert(part);
    if (!rows.isEmpty())
        m_rows.insert(part, rows);
}

bool ClaimsModel::commit()
{
    if (m_changed.isEmpty())
        return false;
    QHash<QString, QList<ObjectRef>> waitingByUid;
    for (const QList<ClaimRow>& rows : std::as_const(m_rows)) {
        for (const ClaimRow& row : rows) {
            for (const ObjectRef& leftover : row.starvation() ? row.finding.related : QList<ObjectRef>())
                waitingByUid[leftover.uid].append(row.finding.object);
        }
    }
    for (QList<ObjectRef>& waiting : waitingByUid)
        std::ranges::sort(waiting, {}, &ObjectRef::path);
    for (QList<ClaimRow>& rows : m_rows) {
        for (ClaimRow& row : rows) {
            const QList<ObjectRef> waiting = waitingByUid.value(row.finding.object.uid);
            if (std::exchange(row.waiting, waiting) != waiting)
                m_changed.insert(row.ns);
        }
    }
    for (const QString& part : std::exchange(m_changed, {}))
        replacePart(part, m_rows.value(part));
    return true;
}

QList<ClassSpace> ClaimsModel::spaceByClass() const
{
    QMap<QString, ClassSpace> classes;
    for (const QList<ClaimRow>& rows : m_rows) {
        for (const ClaimRow& row : rows) {
            if (const Starvation* starvation = row.starvation()) {
                classes[starvation->storageClass].wanted += starvation->request;
                ++classes[starvation->storageClass].starvedClaims;
            } else if (const Leftover* leftover = row.leftover(); leftover && leftover->volume) {
                ClassSpace& space = classes[leftover->volume->storageClass];
                Quantity& freeable = leftover->verdict == Verdict::Safe ? space.safe : space.review;
                (leftover->canBeFreed() ? freeable : space.held) += leftover->volume->capacity;
            }
        }
    }
    for (auto entry = classes.begin(); entry != classes.end(); ++entry)
        entry->storageClass = entry.key();
    QList<ClassSpace> spaces = classes.values();
    std::ranges::stable_sort(spaces, std::greater(), [](const ClassSpace& space) {
        return std::tuple(space.starvedClaims > 0, space.safe, space.review);
    });
    return spaces;
}

QList<Finding> safeCompanions(const Finding& claim, QList<Finding> findings)
{
    findings.removeIf([&](const Finding& other) {
        return claim.verdict != Verdict::Safe || other.verdict != Verdict::Safe
            || other.detailAs<Leftover>()->standing.cluster != claim.detailAs<Leftover>()->standing.cluster;
    });
    return findings;
}

} // namespace tidewatch

#include "core/report/storage.h"

#include "core/base/text.h"
#include "core/domain/cluster_summary.h"
#include "core/mirror/records/claim.h"
#include "core/report/report.h"
#include "core/rules/claims/leftover.h"

#include <QJsonArray>

#include <cmath>

namespace tidewatch {
namespace {

StoredVolume storedVolumeOf(const Claim& claim, const QString& cluster)
{
    return {.ns = claim.ns,
            .claim = claim.name,
            .volume = claim.volumeName,
            .cluster = cluster,
            .storageClass = claim.storageClass.value_or(QString()),
            .capacity = claim.capacity.value_or(Quantity()).bytes()};
}

QList<StoredVolume> volumesOfPart(const Snapshot& snapshot, const QString& ns, const PartReport& report)
{
    QMap<QString, StoredVolume> claims;
    for (const auto& cluster : report.clusters) {
        for (const ComponentSummary& component : cluster->components) {
            for (const MemberSummary& member : component.members) {
                for (const MemberClaim& named : member.claims) {
                    if (const auto* claim = snapshot.find<Claim>(named.object))
                        claims.insert(claim->name, storedVolumeOf(*claim, cluster->object.name));
                }
            }
        }
    }
    QList<StoredVolume> released;
    for (const Finding& finding : report.findings) {
        const auto* leftover = finding.detailAs<Leftover>();
        const auto* claim = snapshot.find<Claim>(finding.object);
        if (leftover && claim && finding.rule == Rule::OrphanedClaim) {
            if (!claims.contains(claim->name))
                claims.insert(claim->name, storedVolumeOf(*claim, leftover->standing.cluster));
            claims[claim->name].leftover = finding.verdict;
        } else if (leftover && leftover->volume && finding.rule == Rule::ReleasedVolume) {
            const Volume& volume = *leftover->volume;
            released.append({.ns = ns,
                             .claim = volume.claim.value_or(ObjectRef()).name,
                             .volume = volume.name,
                             .cluster = leftover->standing.cluster,
                             .storageClass = volume.storageClass,
                             .capacity = volume.capacity.bytes(),
                             .leftover = finding.verdict});
        }
    }
    const auto outlooks = disks::outlooksIn(report);
    for (StoredVolume& volume : claims)
        volume.outlook = outlooks.value(volume.claim);
    return claims.values() + released;
}

QList<std::pair<const char*, QJsonValue>> fieldsOf(const StoredVolume& volume)
{
    const disks::OutlookPtr& outlook = volume.outlook;
    return {{"context", volume.context},
            {"namespace", volume.ns},
            {"claim", volume.claim},
            {"cluster", volume.cluster},
            {"class", volume.storageClass},
            {"capacityBytes", volume.capacity},
            {"usedBytes", outlook ? QJsonValue(outlook->use.used) : QJsonValue()},
            {"fullAt", outlook && outlook->fullAt ? QJsonValue(formatTime(*outlook->fullAt)) : QJsonValue()},
            {"source", outlook ? outlook->use.source : QString()},
            {"leftover", volume.leftover ? toString(*volume.leftover) : QString()},
            {"availableBytes", outlook ? QJsonValue(outlook->use.available) : QJsonValue()},
            {"measuredAt", outlook ? QJsonValue(formatTime(outlook->use.time)) : QJsonValue()},
            {"volume", volume.volume}};
}

QString csvCell(const QJsonValue& value)
{
    if (value.isDouble())
        return QString::number(value.toInteger());
    QString text = printable(value.toString());
    // A spreadsheet would run these as a formula.
    if (const QString bare = text.trimmed(); !bare.isEmpty() && u"=+-@"_s.contains(bare.front()))
        text.prepend(u'\'');
    const bool needsQuotes = text.contains(u',') || text.contains(u'"') || text.contains(u';');
    return needsQuotes ? u'"' + text.replace(u'"', u"\"\""_s) + u'"' : text;
}

} // namespace

QList<StoredVolume> storedVolumes(const State& state)
{
    QList<StoredVolume> volumes;
    for (auto part = state.parts.cbegin(); part != state.parts.cend(); ++part)
        volumes += volumesOfPart(state.snapshot, part.key(), **part);
    for (StoredVolume& volume : volumes) {
        volume.context = state.connection.context;
        volume.source = volume.outlook ? volume.outlook->describeSource(state.now()) : QString();
    }
    return volumes;
}

void sortByUrgency(QList<StoredVolume>& volumes)
{
    std::ranges::stable_sort(volumes, {}, [](const StoredVolume& volume) {
        return volume.outlook ? volume.outlook->urgency() : std::numeric_limits<double>::max();
    });
}

StorageTotals totalsOf(const QList<StoredVolume>& volumes, const Prices& prices)
{
    StorageTotals totals;
    double cost = 0;
    for (const StoredVolume& volume : volumes) {
        totals.capacity += volume.capacity;
        if (!volume.isWaste())
            continue;
        totals.leftover += volume.capacity;
        cost += double(volume.capacity) / double(1 << 30) * prices.value(volume.storageClass);
        if (const QString name = volume.storageClass.isEmpty() ? u"(none)"_s : volume.storageClass;
            !prices.contains(volume.storageClass) && !totals.unpriced.contains(name))
            totals.unpriced.append(name);
    }
    if (!prices.isEmpty())
        totals.leftoverCost = std::round(cost * 1e6) / 1e6;
    return totals;
}

QString StorageTotals::describeCost() const
{
    if (!leftoverCost || leftover == 0)
        return {};
    return u"The leftovers cost %1 a month%2."_s.arg(
        QString::number(*leftoverCost, 'f', 2),
        unpriced.isEmpty() ? QString() : u", not counting class %1, which has no price"_s.arg(listed(unpriced)));
}

QString describe(const StorageTotals& totals)
{
    return QString(u"%1 in all, of which %2 is left over. "_s.arg(
                       disks::describeBytes(double(totals.capacity)),
                       totals.leftover ? disks::describeBytes(double(totals.leftover)) : u"nothing"_s)
                   + totals.describeCost())
        .trimmed();
}

QJsonObject toJson(const QList<StoredVolume>& volumes, const StorageTotals& totals)
{
    QJsonArray rows;
    for (const StoredVolume& volume : volumes) {
        QJsonObject row;
        for (const auto& [name, value] : fieldsOf(volume))
            row.insert(QLatin1StringView(name), value);
        rows.append(row);
    }
    return {{"schema", reportSchema},
            {"volumes", rows},
            {"totals",
             QJsonObject{{"capacityBytes", totals.capacity},
                         {"leftoverBytes", totals.leftover},
                         {"leftoverCost", totals.leftoverCost ? QJsonValue(*totals.leftoverCost) : QJsonValue()}}}};
}

QString toCsv(const QList<StoredVolume>& volumes)
{
    QStringList names;
    for (const auto& field : fieldsOf({}))
        names.append(QLatin1StringView(field.first));
    QString csv = names.join(u',') + u'\n';
    for (const StoredVolume& volume : volumes) {
        QStringList cells;
        for (const auto& field : fieldsOf(volume))
            cells.append(csvCell(field.second));
        csv += cells.join(u',') + u'\n';
    }
    return csv;
}

QList<QStringList> inWords(const QList<StoredVolume>& volumes, bool withContext)
{
    QList<QStringList> rows{
        {"Context", "Namespace", "PVC", "Database", "Class", "Capacity", "Used", "Full on", "Leftover", "Source"}};
    for (const StoredVolume& volume : volumes) {
        const disks::OutlookPtr& outlook = volume.outlook;
        rows.append({volume.context, volume.ns, volume.claim, volume.cluster, volume.storageClass,
                     disks::describeBytes(double(volume.capacity)), outlook ? outlook->describeUse() : u"unknown"_s,
                     outlook && outlook->fullAt ? formatTime(*outlook->fullAt).section(u'T', 0, 0) : QString(),
                     volume.leftover ? toString(*volume.leftover) : QString(), volume.source});
    }
    for (QStringList& row : rows)
        row = row.mid(withContext ? 0 : 1);
    return rows;
}

} // namespace tidewatch

#include "core/rules/disks/outlook.h"

#include "core/base/text.h"
#include "core/domain/rule.h"

namespace tidewatch::disks {

double Outlook::inodeShare() const
{
    return use.inodes && use.inodes->total > 0 ? 1 - double(use.inodes->free) / double(use.inodes->total) : 0;
}

std::optional<Verdict> Outlook::verdict() const
{
    constexpr double rounding = 1e-6;
    const double worst = std::max(share(), inodeShare()) + rounding;
    if (worst >= fullShare)
        return Verdict::Full;
    if (worst >= lowShare || share() >= use.lowSpaceRatio.value_or(lowShare))
        return Verdict::Low;
    return fullAt && *fullAt - use.time <= 7 * 24h ? std::optional(Verdict::Filling) : std::nullopt;
}

double Outlook::urgency() const
{
    // A disk that is nearly full stands among those that fill within days, with or without a trend.
    const double days = fullAt ? double((*fullAt - use.time).count()) / double(Duration(24h).count()) : 1000;
    const double free = 1 - std::max(share(), inodeShare());
    return std::min(days, free <= 0.2 ? free * 10 : 30 + free);
}

QString Outlook::describeUse() const
{
    return u"%1 (%2%)"_s.arg(describeBytes(double(use.used))).arg(qRound(share() * 100));
}

QString Outlook::describeSource(Time now) const
{
    const QString source = use.source == "kubelet"_L1 ? u"the kubelet"_s
        : use.source.size() <= 3                      ? use.source.toUpper()
                                                      : capitalized(use.source);
    return now - use.time < 1s ? source + ", just now" : u"%1, %2 ago"_s.arg(source, describeDuration(now - use.time));
}

QHash<QString, OutlookPtr> outlooksIn(const PartReport& report)
{
    QHash<QString, OutlookPtr> byClaim;
    for (const OutlookPtr& outlook : report.detailsOf<Outlook>())
        byClaim.insert(outlook->claim.name, outlook);
    return byClaim;
}

QString describeTimeLeft(Duration left)
{
    return describeDuration(left > 36h ? Duration(std::chrono::round<std::chrono::days>(left)) : left);
}

QString describeBytes(double bytes)
{
    const QStringList units{" bytes", "Ki", "Mi", "Gi", "Ti", "Pi"};
    qsizetype unit = 0;
    for (; bytes >= 1024 && unit + 1 < units.size(); ++unit)
        bytes /= 1024;
    return QString::number(bytes, 'f', 1).remove(".0"_L1) + units[unit];
}

} // namespace tidewatch::disks

#include "core/base/text.h"
#include "core/domain/disk_use.h"
#include "core/domain/operator.h"
#include "core/domain/rule.h"
#include "core/rules/disks/outlook.h"
#include "core/rules/expansion/expansion.h"

#include <cmath>

namespace tidewatch::disks {
namespace {

constexpr Duration furthestForecast = 365 * 24h;
constexpr double gibibyte = 1 << 30;

using Ceiling = std::optional<SizeControl::Ceiling>;

/// A database that is told to use less than its disk is full at that limit.
DiskUse useWithin(const DiskFacts& facts, const Ceiling& ceiling)
{
    DiskUse use = facts.readings.first();
    for (const DiskUse& reading : facts.readings) {
        if (reading.lowSpaceRatio)
            use.lowSpaceRatio = reading.lowSpaceRatio;
    }
    if (!ceiling || ceiling->size.bytes() <= 0 || ceiling->size.bytes() >= use.capacity)
        return use;
    // On a shared disk, only the database knows how much of what is used counts against its limit.
    for (const DiskUse& reading : facts.readings) {
        if (reading.capacity < use.capacity && double(reading.capacity) <= double(ceiling->size.bytes()) * 1.01)
            return reading;
    }
    use.capacity = ceiling->size.bytes();
    use.available = std::clamp<qint64>(use.capacity - use.used, 0, use.available);
    return use;
}

std::shared_ptr<Outlook> outlookOf(const Claim& claim, const DiskFacts& facts, const Ceiling& ceiling)
{
    auto outlook = std::make_shared<Outlook>();
    outlook->claim = claim.ref();
    outlook->use = useWithin(facts, ceiling);
    outlook->history = facts.history;
    if (facts.history && outlook->use.time - facts.history->samples.last().time < shortestHistory)
        outlook->trend = steadyGrowth(facts.history->samples);
    if (outlook->trend) {
        const double left
            = double(outlook->use.available) / outlook->trend->bytesPerDay * double(Duration(24h).count());
        if (left < double(furthestForecast.count()))
            outlook->fullAt = outlook->use.time + Duration(qint64(left));
    }
    return outlook;
}

QString percent(double share)
{
    return QString::number(qRound(share * 100)) + u'%';
}

QString summaryOf(const Outlook& outlook, Time now)
{
    if (outlook.inodeShare() >= lowShare && outlook.inodeShare() > outlook.share())
        return u"PVC %1 has used %2 of its inodes, and can hold no new file without one."_s.arg(
            outlook.claim.name, percent(outlook.inodeShare()));
    const QString state = u"PVC %1 is %2 full, with %3 left"_s.arg(outlook.claim.name, percent(outlook.share()),
                                                                   describeBytes(double(outlook.use.available)));
    if (!outlook.fullAt || *outlook.fullAt <= now)
        return state + u'.';
    const Duration left = *outlook.fullAt - now;
    return u"%1, and fills in about %2, on %3."_s.arg(state, describeTimeLeft(left),
                                                      formatTime(*outlook.fullAt).section(u'T', 0, 0));
}

QStringList evidenceOn(const Outlook& outlook, Time now)
{
    const DiskUse& use = outlook.use;
    QStringList lines{u"%1 of %2 is used and %3 is available (from %4)."_s.arg(
        describeBytes(double(use.used)), describeBytes(double(use.capacity)), describeBytes(double(use.available)),
        outlook.describeSource(now))};
    if (outlook.inodeShare() >= lowShare)
        lines.append(u"%1 of %2 inodes are free."_s.arg(use.inodes->free).arg(use.inodes->total));
    if (outlook.trend) {
        lines.append(u"Use has grown steadily by %1 a day over the last %2 (from %3)."_s.arg(
            describeBytes(outlook.trend->bytesPerDay), describeDuration(outlook.trend->over + 1h),
            outlook.history->source == "timeline"_L1 ? u"the timeline"_s : capitalized(outlook.history->source)));
    }
    if (use.lowSpaceRatio && outlook.share() >= *use.lowSpaceRatio)
        lines.append(u"From %1 on, the database moves no more data to this member."_s.arg(percent(*use.lowSpaceRatio)));
    return lines;
}

/// In whole Gi, to two digits.
Quantity roundedUp(double bytes)
{
    const double step = gibibyte * std::pow(10, std::max(0.0, std::floor(std::log10(bytes / gibibyte)) - 1));
    return Quantity::fromBytes(qint64(std::ceil(bytes / step) * step));
}

void proposeSize(const Outlook& outlook, const Claim& claim, const Ceiling& ceiling, Finding& finding)
{
    constexpr double comfortableShare = 0.6;
    constexpr double daysToCover = 14;
    // A volume never shrinks, so one burst must not buy a huge one.
    constexpr double mostTimes = 4;
    const auto present = double(claim.capacity.value_or(claim.request).bytes());
    const double share = std::max(outlook.share(), outlook.inodeShare());
    const double growth = outlook.trend ? outlook.trend->bytesPerDay * daysToCover : 0;
    const double wanted = std::max(present * share / comfortableShare, (present * outlook.share() + growth) / lowShare);
    const Quantity size = roundedUp(std::clamp(wanted, present * 1.2, present * mostTimes));
    finding.advice = u"Grow it to %1, of which today's data takes %2."_s.arg(
        size.toString(), percent(present * share / double(size.bytes())));
    if (outlook.trend) {
        const double days = (double(size.bytes()) * lowShare - present * outlook.share()) / outlook.trend->bytesPerDay;
        finding.advice += u" At this pace it then stays under 80% for %1."_s.arg(
            describeDuration(std::chrono::hours(qint64(std::min(days, 365.0) * 24))));
    }
    const bool capped = ceiling && ceiling->size < size;
    if (capped)
        finding.advice += u" Raise %1 too: the database uses no more than that."_s.arg(ceiling->field);
    finding.offer(Action::SetSize, "Grow it to " + size.toString(), capped ? QList{consent::risk} : QList<Consent>())
        .request.size
        = size;
}

void advise(const Snapshot& snapshot, const Claim& claim, const DiskFacts& facts, const Outlook& outlook,
            const Ceiling& ceiling, Finding& finding)
{
    const Quantity capacity = claim.capacity.value_or(claim.request);
    const auto fileSystem = double(facts.readings.first().capacity);
    const std::optional<Sizing> sizing = askOperators(&Operator::sizing, snapshot, claim);
    const bool operatorGrowsIt = sizing && sizing->rollout != Sizing::Rollout::Never && sizing->size;
    const Quantity goal = std::max(claim.request, operatorGrowsIt ? *sizing->size : Quantity());
    if (sizing)
        finding.related.append(sizing->owner);
    const QString otherwise = u"add members to spread the data, or delete data through the database"_s;

    if (ceiling && double(ceiling->size.bytes()) < std::max(fileSystem, double(capacity.bytes())) * 0.9) {
        finding.advice = u"The database uses no more than the %1 in %2, so a larger disk would not help. Raise that "
                         "limit, which restarts its pods."_s.arg(ceiling->size.describe(), ceiling->field);
    } else if (goal > capacity) {
        finding.advice
            = u"It is already being grown to %1. If that stalls, Expansions says why."_s.arg(goal.describe());
    } else if (fileSystem > double(capacity.bytes()) * 1.25) {
        finding.advice
            = u"The PVC asks for %1, but shares a disk of %2 with whatever else is on it, so a larger request "
              "adds no space. Free space on that disk, %3."_s.arg(capacity.describe(), describeBytes(fileSystem),
                                                                  otherwise);
    } else if (const std::optional<QString> objection = expansion::classObjection(snapshot, claim)) {
        finding.advice = u"It cannot grow: %1. If its driver can grow volumes, set allowVolumeExpansion on the "
                         "StorageClass. Otherwise %2."_s.arg(*objection, otherwise);
    } else if (fileSystem < double(capacity.bytes()) * 0.8 && outlook.use.capacity == qint64(fileSystem)) {
        finding.advice
            = u"The PVC has %1 by now. These figures can take two minutes to follow."_s.arg(capacity.describe());
    } else {
        proposeSize(outlook, claim, ceiling, finding);
    }
}

void findDisksFilling(const RuleInput& input, PartReport& report)
{
    if (!input.snapshot.hasAnswers(input.ns))
        return;
    for (const Claim* claim : input.snapshot.all<Claim>(input.ns)) {
        const DiskFacts facts = diskFactsOf(input.snapshot, *claim);
        if (facts.readings.isEmpty())
            continue;
        const Ceiling ceiling
            = askOperators(&Operator::sizeControl, input.snapshot, *claim).value_or(SizeControl()).ceiling;
        const OutlookPtr outlook = outlookOf(*claim, facts, ceiling);
        report.details.append(outlook);
        const std::optional<Verdict> verdict = outlook->verdict();
        if (!verdict)
            continue;
        Finding finding{.rule = Rule::DiskSpace,
                        .verdict = *verdict,
                        .severity = verdict == Verdict::Full ? Severity::Critical : Severity::Warning,
                        .object = claim->ref(),
                        .summary = summaryOf(*outlook, input.now),
                        .evidence = evidenceOn(*outlook, input.now),
                        .detail = outlook};
        advise(input.snapshot, *claim, facts, *outlook, ceiling, finding);
        report.findings.append(finding);
        report.recheckAt(input.now + 10s); // it says how old its figures are
    }
}

const DeclaredRule diskSpace({.run = findDisksFilling, .gives = {Rule::DiskSpace}, .reads = {Kind::Claim, Kind::Pod}});

} // namespace
} // namespace tidewatch::disks

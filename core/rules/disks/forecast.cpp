#include "core/rules/disks/forecast.h"

#include <algorithm>
#include <array>

namespace tidewatch::disks {
namespace {

using Sample = DiskHistory::Sample;

// Unlike the share in use, this runs on through an expansion.
qint64 takenIn(const Sample& sample)
{
    return sample.capacity - sample.available;
}

double inDays(Duration span)
{
    return span / std::chrono::duration<double>(24h);
}

/// The lowest points of equal spans leave compaction's teeth out, and the median of the slopes between them a single
/// step, such as an import or what a restart frees.
std::optional<Trend> growthOver(const QList<Sample>& samples, Duration longest)
{
    constexpr size_t spans = 6;
    const Time end = samples.last().time;
    const Time start = std::ranges::lower_bound(samples, end - longest, {}, &Sample::time)->time;
    // A source's steps rarely fit its range exactly.
    if (end - start < shortestHistory - 1h)
        return std::nullopt;

    std::array<const Sample*, spans> troughs{};
    qint64 earlyPeak = 0;
    qint64 largestDrop = 0;
    qint64 before = 0;
    for (const Sample& sample : samples) {
        if (sample.time < start + (end - start) / 3)
            earlyPeak = std::max(earlyPeak, takenIn(sample));
        if (sample.time < start)
            continue;
        largestDrop = std::max(largestDrop, std::exchange(before, takenIn(sample)) - takenIn(sample));
        const Sample*& trough
            = troughs[std::min(spans - 1, size_t((sample.time - start) * qint64(spans) / (end - start)))];
        if (!trough || takenIn(sample) < takenIn(*trough))
            trough = &sample;
    }
    if (std::ranges::count(troughs, nullptr) > 0 || takenIn(*troughs.back()) <= earlyPeak)
        return std::nullopt;

    std::array<double, spans - 1> slopes{};
    std::array<double, spans - 1> rises{};
    for (size_t span = 1; span < spans; ++span) {
        rises[span - 1] = double(takenIn(*troughs[span]) - takenIn(*troughs[span - 1]));
        slopes[span - 1] = rises[span - 1] / inDays(troughs[span]->time - troughs[span - 1]->time);
    }
    const double latest = slopes.back();
    std::ranges::sort(slopes);
    const double median = slopes[slopes.size() / 2];
    const bool steady = median > 0 && latest > median / 3 && slopes[1] > median / 3;
    // A few long teeth and a step or two can line up as if they were growth.
    std::ranges::sort(rises);
    const bool dwarfsTeeth = rises[rises.size() / 2] * spans > 4 * double(largestDrop);
    return steady && dwarfsTeeth ? std::optional(Trend{median, end - start}) : std::nullopt;
}

} // namespace

std::optional<Trend> steadyGrowth(const QList<Sample>& samples)
{
    if (samples.isEmpty())
        return std::nullopt;
    const std::optional<Trend> week = growthOver(samples, 7 * 24h);
    const std::optional<Trend> lately = growthOver(samples, 2 * 24h);
    // The longer view is the more exact one, unless the pace has changed.
    return lately && (!week || lately->bytesPerDay > 2 * week->bytesPerDay) ? lately : week;
}

} // namespace tidewatch::disks

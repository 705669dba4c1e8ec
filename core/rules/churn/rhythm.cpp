#include "core/rules/churn/churn.h"

#include <numeric>

namespace tidewatch {
namespace {

template <typename T>
T medianOf(QList<T> values)
{
    std::ranges::sort(values);
    return values.at(values.size() / 2);
}

} // namespace

QString describeRhythm(const QList<Time>& times)
{
    constexpr qsizetype mostRecent = 40;
    QList<Duration> gaps;
    for (qsizetype index = std::max<qsizetype>(1, times.size() - mostRecent); index < times.size(); ++index)
        gaps.append(times[index] - times[index - 1]);
    if (gaps.size() < 2)
        return {};

    // Changes that are far closer together than the long gaps are one burst. One pause must not set that scale.
    QList<Duration> sorted = gaps;
    std::ranges::sort(sorted);
    const Duration burstGap = sorted.at(sorted.size() - (sorted.size() > 5 ? 2 : 1)) / 4;
    QList<Duration> periods;
    QList<Duration> spacings;
    QList<int> sizes{1};
    Duration sinceBurstBegan{};
    for (const Duration gap : std::as_const(gaps)) {
        sinceBurstBegan += gap;
        if (gap <= burstGap) {
            spacings.append(gap);
            ++sizes.last();
        } else {
            periods.append(std::exchange(sinceBurstBegan, {}));
            sizes.append(1);
        }
    }

    const auto isUsual = [usual = periods.isEmpty() ? 0ms : medianOf(periods)](Duration period) {
        return std::chrono::abs(period - usual) <= usual / 4;
    };
    if (periods.isEmpty() || std::ranges::count_if(periods, isUsual) * 3 < periods.size() * 2)
        return "irregularly, on average every "
            + describeDuration(std::accumulate(gaps.begin(), gaps.end(), 0ms) / gaps.size());
    const QString every = "every " + describeDuration(medianOf(periods));
    const int size = medianOf(sizes);
    if (size == 1)
        return every;
    return u"%1, %2 apart, %3"_s.arg(size == 2 ? u"twice"_s : u"%1 times"_s.arg(size),
                                     describeDuration(std::max(1ms, medianOf(spacings))), every);
}

} // namespace tidewatch

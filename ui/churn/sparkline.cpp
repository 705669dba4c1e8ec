#include "ui/churn/sparkline.h"

#include "ui/widgets/theme.h"

#include <QPainter>

namespace tidewatch {

void paintSparkline(QPainter& painter, const QRect& box, const ChurnRow& row, Time now)
{
    constexpr Duration bucket = 3s;
    constexpr int buckets = 40;
    std::array<int, buckets> counts{};
    // Buckets keep to the clock, so that bars slide along instead of changing shape.
    const qint64 newest = now.time_since_epoch() / bucket;
    for (const Change& change : row.detail->history->changes) {
        const qint64 age = std::max<qint64>(0, newest - change.seen.time_since_epoch() / bucket);
        if (age < buckets)
            ++counts[size_t(buckets - 1 - age)];
    }

    constexpr double height = 16;
    const double base = box.center().y() + height / 2;
    const double step = double(box.width()) / buckets;
    const int tallest = std::max(3, std::ranges::max(counts));
    painter.fillRect(QRectF(box.left(), base, box.width(), 1), colors().outline);
    for (int index = 0; index < buckets; ++index) {
        const double bar = height * counts[size_t(index)] / tallest;
        painter.fillRect(
            QRectF(qRound(box.left() + index * step), base - bar, std::max(1.0, std::floor(step) - 1), bar),
            row.finding ? colorOf(row.tone()) : colors().muted);
    }
}

} // namespace tidewatch

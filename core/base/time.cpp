#include "core/base/time.h"

#include "core/base/text.h"

#include <QDateTime>
#include <QRegularExpression>

#include <QTimeZone>
#include <array>

namespace tidewatch {
namespace {

struct DurationUnit {
    QLatin1StringView suffix;
    Duration length;
};
constexpr std::array<DurationUnit, 5> durationUnits{
    {{"d"_L1, 24h}, {"h"_L1, 1h}, {"m"_L1, 1min}, {"s"_L1, 1s}, {"ms"_L1, 1ms}}};

} // namespace

Time localNow()
{
    return std::chrono::time_point_cast<Duration>(std::chrono::system_clock::now());
}

std::optional<Time> parseTime(std::string_view text)
{
    return parseTime(QString::fromLatin1(text.data(), qsizetype(text.size())));
}

std::optional<Time> parseTime(const QString& text)
{
    const QDateTime parsed = QDateTime::fromString(text, Qt::ISODateWithMs);
    // Without an offset the text would be read in this machine's zone, which says nothing about the cluster's.
    if (!parsed.isValid() || parsed.timeSpec() == Qt::LocalTime)
        return std::nullopt;
    return Time(Duration(parsed.toMSecsSinceEpoch()));
}

QString formatTime(Time time)
{
    return QDateTime::fromMSecsSinceEpoch(time.time_since_epoch().count(), QTimeZone::utc())
        .toUTC()
        .toString(Qt::ISODate);
}

std::optional<Duration> parseDuration(QStringView text)
{
    if (text == u"0")
        return 0ms;
    static const QRegularExpression term(uR"(\G([0-9]{1,6}(?:\.[0-9]{1,6})?)(ms|[dhms]))"_s);
    constexpr qsizetype longestText = 40;
    if (text.isEmpty() || text.size() > longestText)
        return std::nullopt;

    Duration total{};
    qsizetype consumed = 0;
    for (const QRegularExpressionMatch& match : term.globalMatch(text.toString())) {
        for (const DurationUnit& unit : durationUnits) {
            if (match.capturedView(2) == unit.suffix)
                total += std::chrono::round<Duration>(match.capturedView(1).toDouble() * unit.length);
        }
        consumed = match.capturedEnd();
    }
    return consumed == text.size() ? std::optional(total) : std::nullopt;
}

QString formatDuration(Duration duration)
{
    QString text;
    for (const DurationUnit& unit : durationUnits) {
        if (duration >= unit.length)
            text += QString::number(duration / unit.length) + unit.suffix;
        duration %= unit.length;
    }
    return text.isEmpty() ? u"0"_s : text;
}

QString describeDuration(Duration duration)
{
    if (duration <= 0ms)
        return u"0 s"_s;
    if (duration < 1s)
        return u"%1 ms"_s.arg(duration.count());
    if (duration < 2min)
        return u"%1 s"_s.arg(std::chrono::round<std::chrono::seconds>(duration).count());
    if (duration < 2h)
        return counted(duration / 1min, u"minute"_s);
    if (duration < 48h)
        return counted(duration / 1h, u"hour"_s);
    return counted(duration / 24h, u"day"_s);
}

QString shortDuration(Duration duration)
{
    for (const DurationUnit& unit : durationUnits) {
        if (duration >= unit.length && unit.length >= 1s)
            return QString::number(duration / unit.length) + unit.suffix;
    }
    return u"0s"_s;
}

} // namespace tidewatch

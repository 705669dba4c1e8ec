#include "core/base/cron.h"

#include <QMap>
#include <QRegularExpression>

namespace tidewatch {

std::optional<Cron> Cron::parse(const QString& text)
{
    static const QMap<QString, QString> named{
        {"@yearly", "0 0 1 1 *"}, {"@annually", "0 0 1 1 *"}, {"@monthly", "0 0 1 * *"}, {"@weekly", "0 0 * * 0"},
        {"@daily", "0 0 * * *"},  {"@midnight", "0 0 * * *"}, {"@hourly", "0 * * * *"}};
    Cron cron;
    if (const auto every = "@every "_L1; text.startsWith(every)) {
        cron.m_every = parseDuration(text.sliced(every.size()));
        return cron.m_every && !text.contains(u'd') ? std::optional(cron) : std::nullopt;
    }
    const QStringList words = named.value(text, text).simplified().split(u' ');
    if (words.size() != 5)
        return std::nullopt;
    const auto minutes = parseField(words[0], 0, 59);
    const auto hours = parseField(words[1], 0, 23);
    const auto days = parseField(words[2], 1, 31);
    const auto months = parseField(words[3], 1, 12, u"jan feb mar apr may jun jul aug sep oct nov dec"_s.split(u' '));
    const auto weekdays = parseField(words[4], 0, 6, u"sun mon tue wed thu fri sat"_s.split(u' '));
    if (!minutes || !hours || !days || !months || !weekdays)
        return std::nullopt;
    std::tie(cron.m_minutes, cron.m_hours, cron.m_days, cron.m_months, cron.m_weekdays)
        = std::tie(*minutes, *hours, *days, *months, *weekdays);
    return cron;
}

std::optional<Cron::Field> Cron::parseField(const QString& text, int lowest, int highest, const QStringList& names)
{
    static const QRegularExpression range(uR"(\A(?:[*?]|(\w+)(?:-(\w+))?)(?:/(\d{1,9}))?\z)"_s);
    const auto numberOf = [&](const QString& word) {
        bool isNumber = false;
        const int number = word.toInt(&isNumber);
        return isNumber ? number : names.contains(word.toLower()) ? lowest + int(names.indexOf(word.toLower())) : -1;
    };
    Field field;
    for (const QString& item : text.split(u',', Qt::SkipEmptyParts)) {
        const QRegularExpressionMatch match = range.match(item);
        const bool starred = !match.hasCaptured(1);
        const int first = starred ? lowest : numberOf(match.captured(1));
        const int last = match.hasCaptured(2) ? numberOf(match.captured(2))
            : starred || match.hasCaptured(3) ? highest
                                              : first;
        const int step = match.hasCaptured(3) ? match.captured(3).toInt() : 1;
        if (!match.hasMatch() || first < lowest || last > highest || first > last || step == 0)
            return std::nullopt;
        for (int value = first; value <= last; value += step)
            field.values.set(size_t(value));
        field.starred |= starred;
    }
    return field;
}

bool Cron::runsOn(std::chrono::sys_days day) const
{
    const std::chrono::year_month_day date(day);
    const bool byDate = m_days.values[unsigned(date.day())];
    const bool byWeekday = m_weekdays.values[std::chrono::weekday(day).c_encoding()];
    // Where both are restricted, either is enough.
    return m_months.values[unsigned(date.month())]
        && (m_days.starred || m_weekdays.starred ? byDate && byWeekday : byDate || byWeekday);
}

std::optional<Time> Cron::next(Time time) const
{
    using namespace std::chrono;
    if (m_every)
        return time + std::max<Duration>(*m_every, 1s);
    const sys_days today = floor<days>(time);
    for (sys_days day = today; day < today + days(5 * 366); day += days(1)) {
        for (size_t minute = runsOn(day) ? 0 : 24 * 60; minute < size_t(24 * 60); ++minute) {
            const Time candidate = day + minutes(minute);
            if (m_hours.values[minute / 60] && m_minutes.values[minute % 60] && candidate > time)
                return candidate;
        }
    }
    return std::nullopt;
}

} // namespace tidewatch

#pragma once

#include "core/base/time.h"

#include <QStringList>

#include <bitset>

namespace tidewatch {

/// A schedule of five fields, or one such as `@daily` or `@every 6h`, as the Go library robfig/cron 1 reads it.
class Cron {
public:
    static std::optional<Cron> parse(const QString& text);
    /// The first time after `time`, in UTC. Empty if there is none within five years, as for 30 February.
    std::optional<Time> next(Time time) const;

private:
    struct Field {
        std::bitset<60> values;
        bool starred = false;
    };
    static std::optional<Field> parseField(const QString& text, int lowest, int highest, const QStringList& names = {});
    bool runsOn(std::chrono::sys_days day) const;

    Field m_minutes;
    Field m_hours;
    Field m_days;
    Field m_months;
    Field m_weekdays;
    std::optional<Duration> m_every;
};

} // namespace tidewatch

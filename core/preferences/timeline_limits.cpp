#include "core/preferences/timeline_limits.h"

#include <QSettings>
#include <QStandardPaths>

namespace tidewatch {

QString timelineLimitsPath()
{
    return QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) + "/tidewatch/timeline.ini";
}

Result<TimelineLimits> loadTimelineLimits(const QString& path)
{
    constexpr int most = TimelineLimits::most;
    const QSettings file(path, QSettings::IniFormat);
    const auto unusable = [&](const QString& cause) {
        return Error{Error::Kind::Input, u"reading "_s + path, cause, u"Until it is fixed, no timeline is kept."_s};
    };
    const QStringList keys = file.allKeys();
    if (file.status() != QSettings::NoError)
        return unusable(u"it cannot be read as lines of key=value"_s);
    if (file.value("version").toInt() > TimelineLimits::formatVersion)
        return unusable(u"a newer Tidewatch wrote it"_s);

    TimelineLimits limits;
    for (const QString& key : keys) {
        const QString text = file.value(key).toString();
        const int number = text.toInt();
        const bool isAmount = number > 0 && number <= most;
        if (key == "enabled"_L1 && (text == "true"_L1 || text == "false"_L1))
            limits.enabled = text == "true"_L1;
        else if (key == "days"_L1 && isAmount)
            limits.days = number;
        else if (key == "mebibytes"_L1 && isAmount)
            limits.mebibytes = number;
        else if (key != "version"_L1)
            return unusable(
                u"\"%1=%2\" is not enabled=true or false, or days= or mebibytes= a number from 1 to %3"_s.arg(
                    key, text, QString::number(most)));
    }
    return limits;
}

Result<> saveTimelineLimits(const TimelineLimits& limits, const QString& path)
{
    QSettings file(path, QSettings::IniFormat);
    if (file.value("version").toInt() > TimelineLimits::formatVersion)
        return Error{Error::Kind::Input, u"saving "_s + path, u"a newer Tidewatch wrote it"_s};
    file.clear();
    file.setValue("version", TimelineLimits::formatVersion);
    file.setValue("enabled", limits.enabled);
    file.setValue("days", limits.days);
    file.setValue("mebibytes", limits.mebibytes);
    file.sync();
    if (file.status() == QSettings::AccessError)
        return Error{Error::Kind::Input, u"saving "_s + path, u"the file cannot be written"_s};
    return {};
}

} // namespace tidewatch

#include "ui/kit/settings.h"

#include "core/base/names.h"

#include <QFileInfo>
#include <QSettings>
#include <QStandardPaths>

namespace tidewatch {
namespace {

constexpr Named<ThemeChoice> themeNames[]
    = {{ThemeChoice::System, "system"}, {ThemeChoice::Light, "light"}, {ThemeChoice::Dark, "dark"}};

Error unusableSettings(const QString& path, const QString& cause)
{
    return {Error::Kind::Input, u"reading "_s + path, cause,
            u"Fix or remove the file. Until then, changes to the settings are not saved."_s};
}

QList<Mute> readMutes(QSettings& file)
{
    constexpr int mostMutes = 10'000;
    QList<Mute> mutes;
    const int size = std::min(file.beginReadArray("mutes"), mostMutes);
    for (int index = 0; index < size; ++index) {
        file.setArrayIndex(index);
        const auto text = [&](const char* key) { return file.value(key).toString(); };
        if (!text("name").isEmpty())
            mutes.append({{text("kind"), text("namespace"), text("name"), {}, text("group")}, text("field")});
    }
    file.endArray();
    return mutes;
}

void writeMutes(QSettings& file, const QList<Mute>& mutes)
{
    file.remove("mutes");
    file.beginWriteArray("mutes");
    for (int index = 0; index < mutes.size(); ++index) {
        const Mute& mute = mutes[index];
        file.setArrayIndex(index);
        file.setValue("group", mute.object.group);
        file.setValue("kind", mute.object.kind);
        file.setValue("namespace", mute.object.ns);
        file.setValue("name", mute.object.name);
        file.setValue("field", mute.field);
    }
    file.endArray();
}

} // namespace

QString settingsPath()
{
    return QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) + "/tidewatch/settings.ini";
}

Result<Settings> loadSettings(const QString& path)
{
    if (QFileInfo(path).size() == 0)
        return Settings();
    QSettings file(path, QSettings::IniFormat);
    if (file.status() == QSettings::AccessError)
        return unusableSettings(path, u"it cannot be opened"_s);
    if (file.value("version").toInt() > Settings::formatVersion)
        return unusableSettings(path, u"a newer Tidewatch wrote it"_s);
    // QSettings skips a damaged line, and a long grace period must not fall back to the default unnoticed.
    for (const QString& key : {u"version"_s, u"grace"_s}) {
        if (!file.contains(key))
            return unusableSettings(path, u"it has no line \"%1=\""_s.arg(key));
    }

    Settings settings;
    const QString grace = file.value("grace").toString();
    const std::optional<Duration> parsedGrace = parseDuration(grace);
    if (!parsedGrace)
        return unusableSettings(path, u"grace is \"%1\", which is not a duration such as 90s, 5m or 1h"_s.arg(grace));

    settings.theme = valueIn(themeNames, file.value("theme").toString()).value_or(ThemeChoice::System);
    settings.rules = {*parsedGrace, file.value("helmBaselines").toString() == "true"_L1, readMutes(file)};
    settings.helperImage = file.value("helperImage").toString();
    settings.otherResources = file.value("otherResources").toStringList();
    settings.otherResources.removeAll(QString());
    settings.extraPath = file.value("extraPath").toString();
    settings.geometry = QByteArray::fromBase64(file.value("geometry").toByteArray());
    settings.notifies = file.value("notify").toString() == "true"_L1;
    const Result<Prices> prices = parsePrices(file.value("prices").toStringList());
    if (!prices)
        return unusableSettings(path, prices.error().detail);
    settings.prices = *prices;
    return settings;
}

Result<> saveSettings(const Settings& settings, const QString& path)
{
    if (const Result<Settings> present = loadSettings(path); !present)
        return present.error();

    QSettings file(path, QSettings::IniFormat);
    file.setValue("version", Settings::formatVersion);
    file.setValue("theme", nameIn(themeNames, settings.theme));
    file.setValue("grace", formatDuration(settings.rules.grace));
    file.setValue("helmBaselines", settings.rules.helmBaselines);
    file.setValue("helperImage", settings.helperImage);
    file.setValue("otherResources", settings.otherResources.isEmpty() ? QVariant(QString()) : settings.otherResources);
    file.setValue("extraPath", settings.extraPath);
    file.setValue("geometry", QString::fromLatin1(settings.geometry.toBase64()));
    if (settings.notifies)
        file.setValue("notify", true);
    else
        file.remove("notify");
    if (settings.prices.isEmpty())
        file.remove("prices");
    else
        file.setValue("prices", asTexts(settings.prices));
    writeMutes(file, settings.rules.mutes);
    file.sync();
    if (file.status() == QSettings::AccessError)
        return Error{Error::Kind::Input, u"saving "_s + path, u"the file cannot be written"_s};
    return {};
}

} // namespace tidewatch

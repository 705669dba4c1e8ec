#include "tests/support/files.h"
#include "tests/window/driver.h"
#include "ui/widgets/theme.h"

#include <cmath>

namespace tidewatch::testing {

class SettingsTest : public QObject {
    Q_OBJECT

    static QByteArray sample()
    {
        return fileContent(QStringLiteral(TIDEWATCH_SOURCE_DIR "/tests/window/settings-v1.ini"));
    }

    static bool store(const QByteArray& content) { return storeFile(settingsPath(), content); }

    static Settings sampleSettings()
    {
        const Mute mute{{"Service", "shop", "db-tidb"}, u"metadata.annotations[example.com/seen]"_s};
        return {ThemeChoice::Dark,
                {90min, true, {mute}},
                u"registry.example.com/pause:3.10"_s,
                {"configmaps", "widgets.example.com"},
                u"/opt/cloud/bin"_s,
                "\1\2\3"};
    }

    /// As WCAG defines it.
    static double contrast(const QColor& a, const QColor& b)
    {
        const auto luminance = [](const QColor& color) {
            const auto linear = [](double value) {
                return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
            };
            return 0.2126 * linear(color.redF()) + 0.7152 * linear(color.greenF()) + 0.0722 * linear(color.blueF())
                + 0.05;
        };
        return std::max(luminance(a) / luminance(b), luminance(b) / luminance(a));
    }

private slots:
    void init() { QFile::remove(settingsPath()); }

    void readsVersionOne_data()
    {
        QTest::addColumn<QByteArray>("content");
        QTest::newRow("as written") << sample();
        QTest::newRow("saved on Windows") << QByteArray("\xef\xbb\xbf" + sample().replace("\n", "\r\n"));
    }

    void readsVersionOne()
    {
        QFETCH(QByteArray, content);
        QVERIFY(store(content));
        const Result<Settings> loaded = loadSettings();
        QVERIFY(loaded && *loaded == sampleSettings());
    }

    void writesVersionOne()
    {
        QVERIFY(saveSettings(sampleSettings()));
        QCOMPARE(fileContent(settingsPath()), sample());
    }

    void anUnusableFileIsReportedAndLeftAlone_data()
    {
        QTest::addColumn<QByteArray>("content");
        QTest::addColumn<QString>("cause");
        QTest::newRow("newer") << QByteArray("[General]\nversion=2\n") << "a newer Tidewatch";
        QTest::newRow("bad grace") << QByteArray("[General]\nversion=1\ngrace=an hour\n") << "not a duration";
        QTest::newRow("not INI") << QByteArray("[General\nwhat is this\n") << "no line \"version=\"";
        QTest::newRow("damaged grace") << sample().replace("grace=", "grace ") << "no line \"grace=\"";
    }

    void anUnusableFileIsReportedAndLeftAlone()
    {
        QFETCH(QByteArray, content);
        QFETCH(QString, cause);
        QVERIFY(store(content));
        WindowDriver driver({});
        QVERIFY(driver.waitForText(cause));
        driver.window().changeSettings(sampleSettings());
        QVERIFY(driver.window().close());
        QCOMPARE(fileContent(settingsPath()), content);
    }

    void theDialogChecksAppliesAndSaves()
    {
        QVERIFY(store(sample()));
        WindowDriver driver({});
        QVERIFY(driver.click(u"go:settings"_s));
        driver.screenshot(u"settings"_s);
        QVERIFY(driver.type(u"grace"_s, u"soon"_s) && driver.click(u"save"_s));
        QVERIFY(driver.text().contains(u"must be a duration"_s));

        QVERIFY(driver.type(u"grace"_s, u"5m"_s) && driver.click(u"unmute"_s) && driver.choose(u"theme"_s, u"Light"_s));
        QVERIFY(driver.click(u"save"_s));
        const RuleSettings expected{5min, true, {}};
        QVERIFY(driver.window().session()->options().rules == expected);
        QVERIFY(loadSettings()->rules == expected);
        QCOMPARE(colors().surface, QColor(Qt::white));
    }

    void aFlagHoldsForOneRunOnly()
    {
        WindowOptions options{.grace = 0s};
        options.session.rules.helmBaselines = true;
        WindowDriver driver({}, options);
        QVERIFY(driver.window().session()->options().rules == (RuleSettings{0s, true, {}}));

        Settings changed = driver.window().settings();
        changed.helperImage = u"pause"_s;
        driver.window().changeSettings(changed);
        QCOMPARE(loadSettings()->helperImage, u"pause"_s);
        QVERIFY(loadSettings()->rules == RuleSettings());
    }

    void textIsReadableInBothThemes()
    {
        for (const ThemeChoice theme : {ThemeChoice::Dark, ThemeChoice::Light}) {
            applyTheme(theme);
            const ThemeColors& c = colors();
            for (const QColor& ink : {c.text, c.muted, c.accent, c.good, c.warning, c.critical}) {
                for (const QColor& ground : {c.canvas, c.surface, c.sunken, c.hover, c.selection})
                    QVERIFY2(contrast(ink, ground) >= 4.5, qPrintable(ink.name() + " on " + ground.name()));
            }
            for (const Tone tone : {Tone::Critical, Tone::Warning, Tone::Info, Tone::Good, Tone::Neutral})
                QVERIFY(contrast(colorOf(tone), tintOf(tone)) >= 4.5);
        }
    }
};

TIDEWATCH_TEST(SettingsTest)

} // namespace tidewatch::testing

#include "settings_test.moc"

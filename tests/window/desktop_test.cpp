#include "tests/sandbox/sandbox.h"
#include "tests/support/files.h"
#include "tests/window/driver.h"
#include "tests/window/stub_page.h"
#include "ui/window/desktop.h"

#include <QDBusConnection>
#include <QProcess>
#include <QStandardPaths>
#include <QTemporaryDir>

namespace tidewatch::testing {

class FakeNotifications : public QObject {
    Q_OBJECT
    Q_CLASSINFO("D-Bus Interface", "org.freedesktop.Notifications")
public:
    QStringList shown;

public slots:
    uint Notify(const QString&, uint, const QString&, const QString& title, const QString& body,
                const QStringList&, // NOLINT(readability-identifier-naming)
                const QVariantMap&, int)
    {
        shown.append(title + u'\n' + body);
        return uint(shown.size());
    }
};

class FakePortal : public QObject {
    Q_OBJECT
    Q_CLASSINFO("D-Bus Interface", "org.freedesktop.portal.Settings")
public:
    uint scheme = 0;

public slots:
    QDBusVariant Read(const QString&, const QString&) const // NOLINT(readability-identifier-naming)
    {
        return QDBusVariant(QVariant::fromValue(QDBusVariant(scheme)));
    }

signals:
    void SettingChanged(const QString& group, const QString& key,
                        const QDBusVariant& value); // NOLINT(readability-identifier-naming)
};

// On a real bus of the test's own, where the two classes above play the desktop.
class DesktopTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_folder;
    QProcess m_bus;
    FakeNotifications m_notifications;
    FakePortal m_portal;

    static bool isDark() { return colors().surface.lightness() < 128; }

private slots:
    void initTestCase()
    {
        const QString daemon = QStandardPaths::findExecutable(u"dbus-daemon"_s);
        if (daemon.isEmpty())
            QSKIP("NOT TESTED: dbus-daemon is not installed.");
        const QString config = m_folder.filePath(u"bus.conf"_s);
        QVERIFY(storeFile(config,
                          "<busconfig><listen>unix:dir=" + m_folder.path().toUtf8()
                              + "</listen><policy context='default'><allow send_destination='*'/>"
                                "<allow receive_sender='*'/><allow own='*'/></policy></busconfig>"));
        m_bus.start(daemon, {"--nofork", "--print-address", "--config-file", config});
        QVERIFY(m_bus.waitForReadyRead(120'000));
        const QByteArray address = m_bus.readLine().trimmed();
        qputenv("DBUS_SESSION_BUS_ADDRESS", address);

        QDBusConnection bus = QDBusConnection::connectToBus(QString::fromUtf8(address), u"desktop"_s);
        const auto all = QDBusConnection::ExportAllContents;
        QVERIFY(bus.registerObject("/org/freedesktop/Notifications", &m_notifications, all)
                && bus.registerObject("/org/freedesktop/portal/desktop", &m_portal, all));
        QVERIFY(bus.registerService("org.freedesktop.Notifications")
                && bus.registerService("org.freedesktop.portal.Desktop"));
    }

    void cleanupTestCase()
    {
        qunsetenv("DBUS_SESSION_BUS_ADDRESS");
        QDBusConnection::disconnectFromBus(u"desktop"_s);
        m_bus.kill();
        m_bus.waitForFinished();
    }

    void init()
    {
        QFile::remove(settingsPath());
        m_notifications.shown.clear();
    }

    void theThemeFollowsTheDesktopUnlessOneIsChosen()
    {
        m_portal.scheme = 1;
        WindowDriver driver({});
        QVERIFY(driver.waitUntil(isDark));
        emit m_portal.SettingChanged("org.freedesktop.appearance", "color-scheme", QDBusVariant(0U));
        QVERIFY(driver.waitUntil([] { return !isDark(); }));
        QVERIFY(driver.click(u"go:settings"_s) && driver.choose(u"theme"_s, u"Dark"_s) && driver.click(u"save"_s));
        QVERIFY(isDark());
    }

    void textStaysText()
    {
        Desktop desktop;
        desktop.notify(u"a\x1b[2J"_s, u"<a href=x>b</a> & c"_s);
        TIDEWATCH_EVENTUALLY(!m_notifications.shown.isEmpty());
        QVERIFY(!m_notifications.shown.first().contains(u'\x1b'));
        QVERIFY(m_notifications.shown.first().endsWith(u"\n&lt;a href=x&gt;b&lt;/a&gt; &amp; c"_s));
    }

    void onlyNewsIsAnnouncedAndOnlyOnRequest()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        sandbox::Sandbox sandbox;
        TIDEWATCH_VERIFY_OK(sandbox.start({.scenes = {"leftover-claims"}, .crds = sandbox::Crds::OnlyTidb}));
        WindowDriver unasked(sandbox.kubeconfig(), {}, stubPages());
        WindowDriver driver(sandbox.kubeconfig());
        QVERIFY(driver.click(u"go:settings"_s) && driver.click(u"notify"_s) && driver.click(u"save"_s));
        QVERIFY(loadSettings()->notifies && driver.waitUntilLive() && unasked.waitUntilLive());
        QVERIFY(allFindings(driver.window().state().parts).first().severity == Severity::Critical);

        TIDEWATCH_VERIFY_OK(sandbox.play({"blocked-service"}));
        QVERIFY(driver.goTo("services") && driver.selectRow("carts-tidb", "Blocked"));
        QCOMPARE(driver.fix(Action::UnmanageService, "carts-tidb"), "done");
        const QStringList& shown = m_notifications.shown;
        TIDEWATCH_EVENTUALLY(!shown.isEmpty() && shown.last().startsWith("Done · sandbox\n"));
        QCOMPARE(shown.filter("Done · sandbox").size(), 1);
        QCOMPARE(shown.filter("checkout/carts-tidb: ").size(), 1);
        // The scene writes a running database's status before its pods exist, so that may be announced as down too.
        QCOMPARE(shown.filter(" in sandbox\ncheckout/carts").size(), shown.size() - 1);
        QCOMPARE(shown.filter("reports/"), QStringList());
    }
};

TIDEWATCH_TEST(DesktopTest)

} // namespace tidewatch::testing

#include "desktop_test.moc"

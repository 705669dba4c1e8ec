#include "tests/support/files.h"
#include "tests/window/driver.h"
#include "tests/window/kubeconfigs.h"
#include "tests/window/stub_page.h"

#include <QTcpServer>
#include <QTcpSocket>

namespace tidewatch::testing {

class ConnectionTest : public QObject {
    Q_OBJECT

    sandbox::Sandbox m_sandbox;

    QString kubeconfigOf(const QList<TestContext>& contexts) const { return writeKubeconfig(m_sandbox, contexts); }

    TestContext admin(const QString& name, const QString& ns) const
    {
        return {name, m_sandbox.server(), {{"token", m_sandbox.token()}}, ns};
    }

    static QStringList namesIn(const WindowDriver& driver)
    {
        QStringList names;
        for (const QString& row : driver.rows())
            names.append(row.section(u" | "_s, 1, 1));
        return names;
    }

    static bool showsOnly(const WindowDriver& driver, const QStringList& names)
    {
        return driver.waitUntil([&] { return namesIn(driver) == names; }, names.join(u' '));
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start());
        TIDEWATCH_VERIFY_OK(
            m_sandbox.create(fixtures::Estate{fixtures::service("east", "orders"), fixtures::service("east", "stock"),
                                              fixtures::service("west", "ledger")}));
    }

    void withoutAKubeconfigItSaysHowToGetOneAndTheJournalStillOpens()
    {
        WindowDriver driver({});
        QVERIFY(driver.click(u"go:journal"_s));
        QVERIFY(driver.waitForText(u"No fix has been confirmed yet"_s));
        WindowDriver stubbed({}, {}, stubPages());
        QVERIFY(stubbed.waitForText(u"No kubeconfig found"_s));
        QVERIFY(stubbed.text().contains(u"Open a kubeconfig"_s));
        stubbed.screenshot(u"no-kubeconfig"_s);
    }

    void aBrokenKubeconfigIsNamedAndCanBeMended()
    {
        const QString path = m_sandbox.filePath(u"config.json"_s);
        QVERIFY(storeFile(path, "clusters: [\n"));
        WindowDriver driver(path, {}, stubPages());
        QVERIFY(driver.waitForText(u"The kubeconfig cannot be used"_s));
        QVERIFY(driver.text().contains(path));
        driver.screenshot(u"broken-kubeconfig"_s);

        QCOMPARE(kubeconfigOf({admin("mended", "west")}), path);
        QVERIFY(driver.click(u"retry"_s));
        QVERIFY(showsOnly(driver, {"ledger"}));
    }

    void anUnreachableServerIsNamedAndAnotherContextCanBePicked()
    {
        QTcpServer hangsUp;
        QVERIFY(hangsUp.listen(QHostAddress::LocalHost));
        connect(&hangsUp, &QTcpServer::newConnection, this, [&] { hangsUp.nextPendingConnection()->abort(); });
        const QString server = u"https://127.0.0.1:%1"_s.arg(hangsUp.serverPort());

        WindowDriver driver(kubeconfigOf({{"gone", server, {{"token", "x"}}, {}}, admin("up", "west")}), {},
                            stubPages());
        QVERIFY(driver.waitForText("Cannot reach " + server));
        driver.screenshot(u"unreachable"_s);
        QVERIFY(driver.choose(u"contexts"_s, u"up"_s));
        QVERIFY(showsOnly(driver, {"ledger"}));
    }

    void aRefusedLoginSaysSoWithoutTheToken()
    {
        WindowDriver driver(kubeconfigOf({{"prod", m_sandbox.server(), {{"token", "expired-secret"}}, {}}}), {},
                            stubPages());
        QVERIFY(driver.waitForText(u"Could not log in to prod"_s));
        QVERIFY(!driver.text().contains(u"expired-secret"_s));
        driver.screenshot(u"login-refused"_s);
    }

    void aLoginPluginIsHeardAndCanBeCancelled()
    {
        const QJsonObject user = loginScript("echo 'Enter the code <b>WDJB</b> in your browser' >&2; exec sleep 600");
        WindowDriver driver(kubeconfigOf({{"sso", m_sandbox.server(), user, {}}}), {}, stubPages());
        QVERIFY(driver.waitForText(u"Enter the code <b>WDJB</b>"_s));
        driver.screenshot(u"login-plugin"_s);
        QVERIFY(driver.click(u"cancelLogin"_s));
        QVERIFY(driver.waitForText(u"You cancelled the connection"_s));
        QVERIFY(!driver.window().session());
    }

    void aLaterLoginCanBeCancelledAndRetriedWithoutLosingTheRows()
    {
        // Each token lasts a few seconds, and while the file exists the next one takes the user.
        const QString waits = m_sandbox.filePath(u"login-waits"_s);
        const QString script = uR"sh(if [ -e '%1' ]; then echo 'Enter WDJB' >&2; exec sleep 600; fi
            printf '{"apiVersion": "client.authentication.k8s.io/v1beta1", "kind": "ExecCredential", "status":
                {"token": "%2", "expirationTimestamp": "%s"}}' "$(date -u -d '5 seconds' +%FT%TZ)")sh"_s;
        WindowDriver driver(
            kubeconfigOf({{"sso", m_sandbox.server(), loginScript(script.arg(waits, m_sandbox.token())), "west"}}), {},
            stubPages());
        QVERIFY(showsOnly(driver, {"ledger"}) && storeFile(waits, {}));
        Session* session = driver.window().session();
        bool answered = false;
        const auto read = [&] {
            session->readObject({"Service", "west", "ledger"}, &driver.window(),
                                [&](const Result<QJsonObject>& object) { answered = bool(object); });
        };
        TIDEWATCH_EVENTUALLY((read(), driver.text().contains(u"Enter WDJB"_s)));
        driver.screenshot(u"login-again"_s);

        QVERIFY(driver.click(u"loginButton"_s) && driver.waitForText(u"You are not logged in to sso"_s));
        QVERIFY(QFile::remove(waits) && driver.click(u"loggedOutButton"_s));
        answered = false;
        TIDEWATCH_EVENTUALLY((read(), answered));
        QVERIFY(driver.waitUntilLive() && !driver.find(u"loggedOut"_s) && !driver.find(u"login"_s));
        QCOMPARE(driver.window().session(), session);
    }

    void anotherContextLeavesNothingOfTheFirst()
    {
        WindowDriver driver(kubeconfigOf({admin("one", "east"), admin("two", "west")}), {}, stubPages());
        QVERIFY(showsOnly(driver, {"orders", "stock"}));
        QVERIFY(driver.choose(u"contexts"_s, u"two"_s));
        QCOMPARE(driver.rows(), QStringList());
        QVERIFY(showsOnly(driver, {"ledger"}));
        QVERIFY(driver.window().windowTitle().startsWith(u"two"_s));
    }

    void aTokenFromTheCommandLineStaysWithItsContext()
    {
        WindowOptions options;
        options.session.connection.token = m_sandbox.token();
        const QJsonObject wrong{{"token", "wrong"}};
        WindowDriver driver(
            kubeconfigOf({{"one", m_sandbox.server(), wrong, "west"}, {"two", m_sandbox.server(), wrong, "west"}}),
            options, stubPages());
        QVERIFY(showsOnly(driver, {"ledger"}));
        QVERIFY(driver.choose(u"contexts"_s, u"two"_s));
        QCOMPARE(driver.window().session()->options().connection.token, QString());
        QVERIFY(driver.choose(u"contexts"_s, u"one"_s));
        QVERIFY(showsOnly(driver, {"ledger"}));
    }

    void aNewCurrentContextInTheFileDoesNotMoveTheWindow()
    {
        WindowDriver driver(kubeconfigOf({admin("one", "east"), admin("two", "west")}), {}, stubPages());
        QVERIFY(driver.waitUntilLive());
        kubeconfigOf({admin("two", "west"), admin("one", "east")});
        QVERIFY(driver.choose(u"namespaces"_s, u"All namespaces"_s));
        QVERIFY(showsOnly(driver, {"kubernetes", "ledger", "orders", "stock"}));
        QCOMPARE(driver.window().state().connection.context, u"one"_s);

        QVERIFY(driver.choose(u"namespaces"_s, u"west"_s));
        QVERIFY(showsOnly(driver, {"ledger"}));
    }

    void theKeyboardFiltersAndTurnsPages()
    {
        WindowDriver driver(kubeconfigOf({admin("one", "east")}), {}, stubPages());
        QVERIFY(showsOnly(driver, {"orders", "stock"}));
        driver.press(Qt::Key_Slash);
        driver.press(Qt::Key_K);
        QCOMPARE(namesIn(driver), QStringList{"stock"});
        driver.press(Qt::Key_2);
        QVERIFY(driver.text().contains(u"Nothing matches “k2”"_s));
        driver.press(Qt::Key_Escape);
        QCOMPARE(namesIn(driver), (QStringList{"orders", "stock"}));
        driver.press(Qt::Key_2);
        QCOMPARE(driver.window().currentPage()->objectName(), u"journal"_s);
    }

    void aForbiddenListIsAGapAndNotGoodNews()
    {
        const sandbox::Login login
            = m_sandbox.addUser(u"pods-only"_s, {sandbox::allow({"list", "watch"}, {"pods"})}, {"east"});
        WindowOptions options;
        options.session.namespaces = {u"east"_s};
        WindowDriver driver(login.kubeconfig, options, stubPages());
        QVERIFY(driver.waitForText(u"services in east may not be listed"_s));
        QVERIFY(driver.text().contains(u"Nothing found in what could be read"_s));
        driver.screenshot(u"forbidden"_s);
    }

    void readOnlyTurnsFixesOffAndSaysWhy()
    {
        WindowDriver driver(kubeconfigOf({admin("one", "east")}), {}, stubPages());
        QVERIFY(driver.selectRow(u"stock"_s));
        QVERIFY(driver.find(u"restore-fields"_s)->isEnabled());
        QVERIFY(driver.click(u"readOnly"_s));
        QVERIFY(driver.window().session()->options().readOnly);
        QVERIFY(!driver.find(u"restore-fields"_s)->isEnabled());
        QVERIFY(driver.text().contains(u"Read-only mode is on."_s));
        driver.screenshot(u"read-only"_s);

        QVERIFY(driver.choose(u"namespaces"_s, u"All namespaces"_s));
        QVERIFY(driver.window().session()->options().readOnly);
    }

    void readOnlyFromTheCommandLineCannotBeSwitchedOff()
    {
        WindowOptions options;
        options.session.readOnly = true;
        WindowDriver driver(m_sandbox.kubeconfig(), options, stubPages());
        QVERIFY(driver.waitUntilLive());
        QTest::mouseClick(driver.find(u"readOnly"_s), Qt::LeftButton);
        QVERIFY(driver.window().session()->options().readOnly);
        driver.window().reviewFix({Action::RestoreFields, {"Service", "east", "stock"}});
        QVERIFY(!driver.dialog());
    }

    // Last, since it ends the server.
    void aLostServerLeavesTheRowsAndTurnsFixesOff()
    {
        WindowDriver driver(kubeconfigOf({admin("one", "east")}), {}, stubPages());
        QVERIFY(driver.selectRow(u"stock"_s));
        m_sandbox.stop();
        QVERIFY(driver.waitForText(u"What you see may be out of date"_s));
        QCOMPARE(namesIn(driver), (QStringList{"orders", "stock"}));
        QVERIFY(!driver.find(u"restore-fields"_s)->isEnabled());
        driver.screenshot(u"stale"_s);
    }
};

TIDEWATCH_TEST(ConnectionTest)

} // namespace tidewatch::testing

#include "connection_test.moc"

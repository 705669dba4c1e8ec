#include "tests/fixtures/tidb.h"
#include "tests/support/files.h"
#include "tests/window/driver.h"
#include "tests/window/kubeconfigs.h"
#include "ui/window/window_memory.h"

#include <QProcess>
#include <QTcpServer>
#include <QTcpSocket>

namespace tidewatch::testing {

// Two contexts lead to one control plane, each with a user and a namespace of its own, so its audit log tells them
// apart. Both have a cluster `db` with a retired claim of the same name.
class FleetTest : public QObject {
    Q_OBJECT

    const QString m_claim = u"tikv-db-tikv-3"_s;
    sandbox::Sandbox m_sandbox;
    sandbox::Login m_east;
    sandbox::Login m_west;
    QTcpServer m_silent;
    QTcpServer m_hangsUp;

    TestContext east() const { return {"east", m_sandbox.server(), {{"token", m_east.token}}, "shop"}; }
    TestContext west() const { return {"west", m_sandbox.server(), {{"token", m_west.token}}, "billing"}; }
    static TestContext behind(const QString& name, const QTcpServer& server)
    {
        return {name, u"https://127.0.0.1:%1"_s.arg(server.serverPort()), {{"token", "x"}}, {}};
    }
    QString bothContexts() const { return writeKubeconfig(m_sandbox, {east(), west(), behind("unpicked", m_silent)}); }
    static WindowOptions opening(const QStringList& contexts) { return {.contexts = contexts}; }
    static bool openClaim(WindowDriver& driver, const QString& context)
    {
        return driver.click(u"go:problems"_s) && driver.selectRow(u"Safe to delete"_s, context);
    }
    bool sentNothing(const sandbox::Login& login)
    {
        const sandbox::AuditedWrites writes = m_sandbox.auditedWrites(login.user);
        return writes.real.isEmpty() && writes.dryRuns.isEmpty();
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start({.controllers = true}));
        TIDEWATCH_VERIFY_OK(m_sandbox.create(fixtures::infrastructure() + fixtures::tidbOperator()));
        for (const QString ns : {"shop", "billing"})
            TIDEWATCH_VERIFY_OK(
                m_sandbox.create(fixtures::tidbCluster({.ns = ns, .pd = 1, .tidb = 1, .retiredTikv = {3}})));
        m_east = m_sandbox.addUser("east", {sandbox::allow({"*"}, {"*"})});
        m_west = m_sandbox.addUser("west", {sandbox::allow({"*"}, {"*"})});
        QVERIFY(m_silent.listen(QHostAddress::LocalHost) && m_hangsUp.listen(QHostAddress::LocalHost));
        connect(&m_hangsUp, &QTcpServer::newConnection, this, [this] { m_hangsUp.nextPendingConnection()->abort(); });
    }

    void init()
    {
        QFile::remove(contextMarksPath());
        QFile::remove(windowMemoryPath());
        qunsetenv("KUBECONFIG");
        m_sandbox.audit().forget();
    }

    void onlyTheTickedContextsAreOpened()
    {
        WindowDriver driver(bothContexts());
        QVERIFY(driver.waitUntilLive() && !driver.find(u"go:fleet"_s));
        const Session* first = driver.window().session();
        QVERIFY(driver.choose(u"contexts"_s, u"Choose contexts…"_s) && driver.click(u"open:west"_s));
        QVERIFY(driver.choose(u"color:west"_s, u"Red"_s) && driver.click(u"readOnly:west"_s));
        QCOMPARE(driver.inaccessibleControls(), QStringList());
        driver.screenshot(u"fleet-picker"_s);
        QVERIFY(m_sandbox.audit().events(m_west.user).isEmpty());

        QVERIFY(driver.click(u"apply"_s) && driver.waitForText(u"2 contexts, all live"_s));
        QCOMPARE(driver.window().session(), first);
        QVERIFY(driver.rows().first().startsWith(u"Safe"_s) && driver.click(u"go:fleet"_s));
        QVERIFY(driver.selectRow(u"Healthy"_s, u"west | db | TidbCluster | billing"_s));
        QVERIFY(driver.selectRow(u"Healthy"_s, u"east | db | TidbCluster | shop"_s));
        QCOMPARE(driver.rows().size(), 2);
        QVERIFY(*loadContextMarks() == (ContextMarks{{"west", {true, ContextColor::Red}}}));
        QVERIFY(!m_silent.hasPendingConnections());

        QVERIFY(driver.click(u"chooseContexts"_s) && driver.click(u"open:east"_s) && driver.click(u"apply"_s));
        QVERIFY(driver.selectRow(m_claim, u"billing"_s) && !driver.find(u"go:fleet"_s));
        QCOMPARE(driver.rows().size(), 1);
    }

    void aProblemIsReadWithoutMovingTheFocusAndFixedInItsOwnContext()
    {
        WindowDriver driver(bothContexts(), opening({"east", "west"}));
        QVERIFY(openClaim(driver, u"west"_s) && driver.waitForText(u"billing/%1 in west"_s.arg(m_claim)));
        QCOMPARE(driver.window().link().name(), u"east"_s);

        driver.press(Qt::Key_Return);
        QVERIFY(driver.waitForPlan() && driver.waitForText(u"--context west"_s));
        QVERIFY(sentNothing(m_east));
        QCOMPARE(m_sandbox.auditedWrites(m_west.user).summaries(), QStringList());
        driver.press(Qt::Key_Escape);

        QVERIFY(openClaim(driver, u"east"_s) && driver.click(u"link:db"_s));
        QCOMPARE(driver.page(), u"clusters"_s);
        QVERIFY(driver.currentRow().contains(u"| db | shop |"_s));
    }

    void theFocusMovesAtOnceAndMixesNoRows()
    {
        WindowDriver driver(bothContexts(), opening({"east", "west"}));
        QVERIFY(driver.waitForText(u"2 contexts, all live"_s) && driver.goTo("claims"));
        for (const QString ns : {"billing", "shop", "billing"}) {
            driver.press(Qt::Key_C);
            QCOMPARE(driver.rows().size(), 1);
            QVERIFY2(driver.text().contains(ns + u'/' + m_claim), qPrintable(driver.text()));
            QVERIFY(!driver.text().contains(ns == "shop" ? "billing" : "shop"));
        }
        QVERIFY(driver.window().windowTitle().startsWith(u"west"_s));
    }

    void jumpingReachesAnObjectOfAnotherContext()
    {
        WindowDriver driver(bothContexts(), opening({"east", "west"}));
        QVERIFY(driver.waitForText(u"2 contexts, all live"_s));
        const std::tuple<QString, QString, QString> jumps[] = {
            {"tikv-3 west", "claims", "billing/" + m_claim},
            {"shop/db-tidb service", "services", "shop/db-tidb"},
            {"pd-db-pd-0 billing", "expansions", "billing/pd-db-pd-0"},
            {"db-tikv-1 pod east", "clusters", "shop/db"},
        };
        for (const auto& [words, page, shown] : jumps) {
            driver.press(Qt::Key_K, Qt::ControlModifier);
            QVERIFY(driver.type(u"jump"_s, words));
            driver.press(Qt::Key_Return);
            QCOMPARE(driver.window().currentPage()->objectName(), page);
            QVERIFY(driver.waitForText(shown));
        }
    }

    void identityFlagsStayWithTheirContext()
    {
        WindowOptions options;
        options.session.connection.token = m_sandbox.token();
        options.session.connection.server = m_sandbox.server();
        options.session.connection.insecureSkipTlsVerify = true;
        WindowDriver driver(bothContexts(), options);
        QVERIFY(driver.pickFromMenu(u"Choose contexts…"_s) && driver.click(u"open:west"_s) && driver.click(u"apply"_s));
        QVERIFY(driver.waitForText(u"2 contexts, all live"_s));
        QVERIFY(m_sandbox.audit().events(m_east.user).isEmpty());
        QVERIFY(!m_sandbox.audit().events(m_west.user).isEmpty());
        for (const fixtures::Manifest& event : m_sandbox.audit().events(sandbox::productUser))
            QVERIFY(event.text("objectRef.namespace") != "billing");
        const kube::ConnectionOptions& other = driver.window().fleet().find("west")->session()->options().connection;
        QVERIFY(other.token.isEmpty() && other.server.isEmpty() && !other.insecureSkipTlsVerify);
    }

    void aMarkedContextOffersNoFix()
    {
        QVERIFY(changeContextMarks({{"west", {true}}}));
        WindowDriver driver(bothContexts(), opening({"east", "west"}));
        QVERIFY(openClaim(driver, u"west"_s) && driver.waitForText(u"This context is marked read-only."_s));
        QVERIFY(!driver.find(u"delete-claim"_s)->isEnabled() && !driver.find(u"readOnly"_s)->isEnabled());
        QVERIFY(openClaim(driver, u"east"_s) && driver.waitForText(u"read-only under another name"_s));
        QVERIFY(!driver.find(u"delete-claim"_s)->isEnabled());
        QVERIFY(sentNothing(m_west) && sentNothing(m_east));

        QVERIFY(driver.pickFromMenu(u"Choose contexts…"_s) && driver.click(u"readOnly:west"_s)
                && driver.click(u"apply"_s));
        QVERIFY(openClaim(driver, u"east"_s) && driver.review(Action::DeleteClaim));
        QVERIFY(driver.dialog()->stage() == FixDialog::Stage::Review);

        // As another window would, between the review and the confirmation.
        QVERIFY(changeContextMarks({{"east", {true}}}) && driver.confirm(m_claim));
        QCOMPARE(driver.waitForOutcome(), u"refused"_s);
        QVERIFY(driver.text().contains(u"Context east is marked read-only"_s));
        QCOMPARE(m_sandbox.auditedWrites(m_east.user).summaries(), QStringList());
    }

    void damagedMarksTurnFixesOffEverywhere()
    {
        QVERIFY(storeFile(contextMarksPath(), "{"));
        WindowDriver driver(bothContexts(), opening({"east", "west"}));
        QVERIFY(driver.waitForText(u"it is not JSON"_s) && openClaim(driver, u"east"_s));
        QVERIFY(!driver.find(u"delete-claim"_s)->isEnabled());
        QVERIFY(sentNothing(m_east) && sentNothing(m_west));
    }

    void pickedContextsAreOpenedAgainUnlessAFlagChooses()
    {
        qputenv("KUBECONFIG", bothContexts().toLocal8Bit());
        const auto resumed = [] { return WindowDriver({}, {.resumesContexts = true}).window().fleet().names(); };
        {
            WindowDriver driver({});
            QVERIFY(driver.pickFromMenu(u"Choose contexts…"_s) && driver.click(u"open:west"_s));
            QVERIFY(driver.click(u"apply"_s) && driver.choose(u"contexts"_s, u"west"_s) && driver.window().close());
        }
        QCOMPARE(resumed(), (QStringList{"west", "east"}));

        for (const QStringList& flags : {QStringList{"--context", "east"}, {"--kubeconfig", bothContexts()}}) {
            m_sandbox.audit().forget();
            QProcess program;
            program.start(TIDEWATCH_BIN_DIR "/tidewatch", flags);
            TIDEWATCH_EVENTUALLY(std::ranges::any_of(m_sandbox.audit().events(m_east.user),
                                                     [](const auto& event) { return event.text("verb") == "watch"; }));
            program.terminate();
            QVERIFY(program.waitForFinished(120'000));
            for (const fixtures::Manifest& event : m_sandbox.audit().events(m_west.user))
                QVERIFY(event.text("stage") != "ResponseStarted");
        }
        QCOMPARE(resumed(), (QStringList{"west", "east"}));

        // With one left, kubectl's new current context wins.
        writeKubeconfig(m_sandbox, {behind("new", m_hangsUp), west()});
        QCOMPARE(resumed(), QStringList{"new"});
    }

    void aTroubledContextHoldsUpNoOther()
    {
        TestContext insecure = west();
        insecure.insecure = true;
        const TestContext login{"sso", m_sandbox.server(), loginScript("echo 'Enter WDJB' >&2; exec sleep 600"), {}};
        WindowDriver driver(
            writeKubeconfig(m_sandbox, {behind("slow", m_silent), behind("gone", m_hangsUp), login, east(), insecure}),
            opening({"slow", "gone", "sso", "east", "west"}));
        QVERIFY(driver.selectRow(u"Safe to delete"_s, u"east"_s) && driver.selectRow(u"Safe to delete"_s, u"west"_s));
        QVERIFY(driver.waitForText(u"gone: Unreachable."_s));
        driver.screenshot(u"problems-troubled"_s);
        QVERIFY(driver.click(u"go:fleet"_s));
        for (const QString state : {"Slow | slow", "Unreachable | gone", "Waiting for a login | sso", "Live | east",
                                    "Insecure", "3 of 5 contexts not fully read"})
            QVERIFY(driver.waitForText(state));
        driver.screenshot(u"fleet-troubled"_s);
        QVERIFY(driver.choose(u"contexts"_s, u"sso"_s) && driver.waitForText(u"Enter WDJB"_s));
    }

    // Last, since it deletes a claim. With no provisioner to remove the volume, the fix never ends by itself.
    void aPlanStaysWithItsContextWhenTheFocusMoves()
    {
        QVERIFY(changeContextMarks({{"west", {false, ContextColor::Red}}}));
        WindowDriver driver(bothContexts(), opening({"east", "west"}));
        QVERIFY(openClaim(driver, u"west"_s) && driver.review(Action::DeleteClaim) && driver.click(u"releaseVolume"_s));
        QVERIFY(driver.waitForText(u"--context west"_s));
        QVERIFY(driver.find(u"contextChip"_s)->styleSheet().contains(u"#d03434"_s));
        driver.screenshot(u"fleet-plan"_s);
        QVERIFY(driver.confirm(m_claim));
        driver.press(Qt::Key_Escape);
        QVERIFY(driver.choose(u"contexts"_s, u"east"_s) && driver.waitForText(u"Running · west"_s));
        QVERIFY(openClaim(driver, u"east"_s));
        QVERIFY(driver.text().contains(u"Another fix is running."_s));
        driver.press(Qt::Key_T, Qt::ControlModifier);
        QVERIFY(!driver.find(u"apply"_s));

        TIDEWATCH_EVENTUALLY(m_sandbox.auditedWrites(m_west.user).real.size() >= 2);
        QCOMPARE(m_sandbox.auditedWrites(m_west.user).summaries().first(),
                 "delete persistentvolumeclaims billing/" + m_claim);
        QCOMPARE(m_sandbox.auditedWrites(m_east.user).summaries(), QStringList());
    }
};

TIDEWATCH_TEST(FleetTest)

} // namespace tidewatch::testing

#include "fleet_test.moc"

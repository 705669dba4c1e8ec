#include "core/session/fix.h"
#include "core/session/session.h"
#include "tests/sandbox/sandbox.h"
#include "tests/services/cases.h"
#include "tests/support/plugin.h"

#include <QJsonArray>

namespace tidewatch::testing {
namespace {

/// What a Service fix sets off and how it is taken back, on a real server where no operator runs.
class ReleasedChangesTest : public QObject {
    Q_OBJECT

    sandbox::Sandbox m_sandbox;

    PluginRun fix(const QString& ns, const QStringList& flags, const QString& name = "db-tidb")
    {
        return runPlugin(m_sandbox.kubeconfig(),
                         QStringList{"fix", "svc/" + name, "-n", ns, "--confirm", name, "-o", "json"} + flags);
    }

    Manifest liveCluster(const QString& ns) { return m_sandbox.api().get("TidbCluster", ns, "db"); }

    /// `change` is made to the TidbCluster while the plan is on the screen.
    Outcome unmanageAfter(const QString& ns, const Manifest& change)
    {
        Session session({.connection = {.kubeconfig = m_sandbox.kubeconfig()}, .namespaces = {ns}, .probes = false});
        Fix fix(session, {.action = Action::UnmanageService, .target = {"Service", ns, "db-tidb"}});
        std::optional<Outcome> outcome;
        connect(&fix, &Fix::planned, &fix, [&] {
            m_sandbox.api().patch(liveCluster(ns), change).orThrow();
            fix.confirm("db-tidb");
        });
        connect(&fix, &Fix::finished, &fix, [&](const Outcome& last) { outcome = last; });
        sandbox::await("the outcome", [&] { return outcome.has_value(); });
        return outcome.value_or(Outcome());
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start({.crds = sandbox::Crds::OnlyTidb}));
        TIDEWATCH_VERIFY_OK(m_sandbox.create(fixtures::infrastructure()));
    }

    void init() { m_sandbox.audit().forget(); }

    void whatCannotBeUndoneIsListedAndMustBeNamed()
    {
        TIDEWATCH_VERIFY_OK(m_sandbox.create(backloggedCluster("backlog").removeAll("Node").removeAll("StorageClass")));
        const Manifest scan = runPlugin(m_sandbox.kubeconfig(), {"scan", "-n", "backlog", "-o", "json"}).json();
        QStringList types;
        for (const Manifest& change : scan.items("clusters[0].pendingChanges"))
            types << change.text("type") + u' ' + change.text("waitsFor.name");
        QCOMPARE(types, QStringList({"scale-out db-tidb", "version db-tidb", "destruction db-tidb", "growth db-tidb"}));

        const PluginRun unnamed = fix("backlog", {});
        QVERIFY2(unnamed.exitCode == 3 && unnamed.err.contains("--action declare-in-cluster"), unnamed.transcript());
        QCOMPARE(unnamed.json()["irreversible"].toArray().size(), 3);
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());

        const PluginRun shown = fix("backlog", {"--action", "declare-in-cluster", "--dry-run"});
        QVERIFY2(shown.exitCode == 0 && shown.err.contains("--release-volume"), shown.transcript());
        const PluginRun unchosen = fix("backlog", {"--action", "declare-in-cluster"});
        QVERIFY2(unchosen.exitCode == 3 && unchosen.json()["message"].toString().contains("add --release-volume"),
                 unchosen.transcript());
        QCOMPARE(unchosen.json()["irreversible"].toArray().size(), 3);
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());

        const PluginRun named = fix("backlog", {"--action", "declare-in-cluster", "--release-volume"});
        QVERIFY2(named.exitCode == 0, named.transcript());
        QCOMPARE(m_sandbox.auditedWrites().summaries(), {"patch tidbclusters backlog/db"});
    }

    void aRestartMustBeNamedToo()
    {
        Estate estate = blockedCluster("v1.6.1", "restarts");
        estate.edit("TidbCluster", "db").set("spec.tidb.limits.memory", "8Gi");
        TIDEWATCH_VERIFY_OK(m_sandbox.create(estate));
        QCOMPARE(fix("restarts", {}).exitCode, 3);
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());
    }

    void aChangeToWhatWaitsCancelsThePlan()
    {
        TIDEWATCH_VERIFY_OK(m_sandbox.create(blockedCluster("v1.6.1", "moving")));
        for (const Manifest& change :
             {Manifest().set("spec.tidb.version", "v9.0.0"), Manifest().set("spec.tidb.config", "token-limit = 10")}) {
            const Outcome outcome = unmanageAfter("moving", change);
            QVERIFY2(outcome.kind == Outcome::Kind::Refused && outcome.message.contains("would be different"),
                     qPrintable(outcome.message));
        }
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());
        QCOMPARE(toString(unmanageAfter("moving", Manifest().set("status.tikv.stores.101.leaderCount", 7)).kind),
                 "done");
    }

    void unmanagingIsTakenBackByItsPrintedCommand()
    {
        TIDEWATCH_VERIFY_OK(m_sandbox.create(blockedCluster("v1.5.2", "undone")));
        const QJsonValue block = liveCluster("undone").at("spec.tidb.service");
        QCOMPARE(fix("undone", {"--action", "manage-service"}).exitCode, 3);

        const PluginRun removed = fix("undone", {"--action", "unmanage-service"});
        QVERIFY2(removed.exitCode == 0, removed.transcript());
        const QString command = removed.json()["undo"].toString();
        QVERIFY(removed.err.split(u'\n').contains("    " + command));
        const QStringList undo = QProcess::splitCommand(command).mid(2) + QStringList{"--confirm", "db-tidb"};

        const auto declare = [&](const QJsonValue& value) {
            m_sandbox.api().patch(liveCluster("undone"), Manifest().set("spec.tidb.service", value)).orThrow();
        };
        declare(QJsonObject{{"type", "NodePort"}});
        QCOMPARE(runPlugin(m_sandbox.kubeconfig(), undo).exitCode, 3);
        declare(QJsonValue::Null);

        m_sandbox.audit().forget();
        for (const char* expected : {"will again refuse", "already manages"}) {
            const PluginRun back = runPlugin(m_sandbox.kubeconfig(), undo);
            QVERIFY2(back.exitCode == 0 && back.out.contains(expected), back.transcript());
            QCOMPARE(m_sandbox.auditedWrites().summaries(), {"patch tidbclusters undone/db"});
        }
        QCOMPARE(liveCluster("undone").at("spec.tidb.service"), block);
    }

    void markupInAnAnnotationFailsNoFix()
    {
        const QString url = u"https://grafana.example/d/db?from=1&to=2#<panel>\u2028"_s;
        Estate estate = blockedCluster("v1.6.1", "links");
        estate.edit("TidbCluster", "db").set("spec.tidb.service.annotations.dashboard", url);
        estate += withKubectlRecord(declaredDns("links").annotate("dashboard", url)).annotate("dashboard", url + "&x");
        TIDEWATCH_VERIFY_OK(m_sandbox.create(estate));
        for (const auto& [action, name] :
             {std::pair("declare-in-cluster", "db-tidb"), std::pair("unmanage-service", "db-tidb"),
              std::pair("restore-fields", "dns")}) {
            const PluginRun run = fix("links", {"--action", action, "--dry-run"}, name);
            QVERIFY2(run.json()["outcome"] == "dry-run-passed", run.transcript());
        }
    }
};

} // namespace

TIDEWATCH_TEST(ReleasedChangesTest)

} // namespace tidewatch::testing

#include "released_test.moc"

#include "tests/support/plugin.h"
#include "tests/support/suite.h"

#include <QJsonArray>
#include <QTcpServer>
#include <QTemporaryDir>

using namespace tidewatch;

class TestUsage : public QObject {
    Q_OBJECT
private slots:
    void mistakes_data()
    {
        QTest::addColumn<QString>("cause");
        const auto row = [](const char* arguments, const char* cause) { QTest::newRow(arguments) << cause; };
        row("sacn", "no command \"sacn\"");
        row("scan --nonsense", "nonsense");
        row("scan extra", "takes no arguments");
        row("scan -o yaml", "-o takes table, json, markdown or html");
        row("journal -o html", "-o takes table or json");
        row("scan --context a --context b --from dump.json", "cannot go with several contexts");
        row("scan --timeout 5", "--timeout takes a duration");
        row("fix svc/a --context a --context b", "fix takes one context, not a and b");
        row("--context a journal --context b", "journal takes one context");
        row("scan --context a --context=", "One --context is empty");
        row("scan --context a --context b --token t", "--token is about one server or identity");
        row("scan --context a --context b -s https://127.0.0.1:1", "--server is about one server or identity");
        row("scan --context a --context b --as ada", "--as is about one server or identity");
        row("scan --watch-for 5", "such as 90s");
        row("scan --grace soon", "--grace takes a duration");
        row("scan --fail-on severe", "info, warning or critical");
        row("scan -n a,b", "Repeat -n");
        row("scan --dry-run", "dry-run");
        row("fix", "takes svc|pvc");
        row("fix db-tidb", "svc/NAME");
        row("fix pvc/", "svc/NAME");
        row("fix secret/x", "svc/NAME");
        row("fix node/x", "svc/NAME");
        row("fix tc/a tc/b --action delete-claim", "one database");
        row("fix pvc/a --action nuke", "no action \"nuke\"");
        row("fix pvc/a --action set-size", "needs --size");
        row("fix pvc/a --action set-size --size 1GB", "--size takes a quantity");
        row("fix pvc/a pvc/b", "take several objects");
        row("audit", "takes FILE");
        row("audit no-such-file", "no-such-file");
        row("scan", "kubeconfig");
        row("--kubeconfig no-such-file scan", "no-such-file");
    }
    void mistakes()
    {
        QFETCH(QString, cause);
        const auto run = testing::runPlugin({}, QString(QTest::currentDataTag()).split(u' '));
        QVERIFY2(run.exitCode == 2 && run.err.contains(cause) && run.out.isEmpty(), run.transcript());
    }

    void helpHasExamples()
    {
        for (const QString command : {"", "scan", "fix", "audit", "journal"}) {
            const auto run = testing::runPlugin({}, QString(command + " --help").split(u' ', Qt::SkipEmptyParts));
            QVERIFY2(run.exitCode == 0 && run.out.contains("Examples:")
                         && run.out.contains("  kubectl tidewatch " + command),
                     run.transcript());
        }
        QCOMPARE(testing::runPlugin({}, {"--version"}).out, "kubectl-tidewatch " TIDEWATCH_VERSION "\n");
    }

    void anUnreachableServerIsNamed()
    {
        QTcpServer closed;
        QVERIFY(closed.listen(QHostAddress::LocalHost));
        const QString address = u"127.0.0.1:%1"_s.arg(closed.serverPort());
        closed.close();
        const auto run = testing::runPlugin({}, {"scan", "--server", "https://" + address, "--token", "hunter2"});
        QVERIFY2(run.exitCode == 2 && run.err.contains(address) && !run.err.contains("hunter2"), run.transcript());
    }

    void theJournalSaysHowToFinishAndToUndo()
    {
        QCOMPARE(testing::runPlugin({}, {"journal", "-o", "json"}).json().value("runs"), QJsonArray());

        const QTemporaryDir state;
        QVERIFY(QDir(state.path()).mkdir("tidewatch"));
        QVERIFY(QFile::copy(TIDEWATCH_SOURCE_DIR "/tests/actions/samples/journal-1.jsonl",
                            state.filePath("tidewatch/journal.jsonl")));
        qputenv("XDG_STATE_HOME", state.path().toLocal8Bit());
        const auto table = testing::runPlugin({}, {"journal"});
        const QJsonArray runs = testing::runPlugin({}, {"journal", "-ojson"}).json().value("runs").toArray();
        qunsetenv("XDG_STATE_HOME");

        QVERIFY2(table.out.contains("kubectl tidewatch fix pvc/data-0 -n shop --action set-size --accept-risk --size "
                                    "200Gi --timeout 1m30s --context prod"),
                 table.transcript());
        QCOMPARE(runs.at(0)["undo"],
                 "kubectl tidewatch fix pv/disk-3 -A --action restore-claim --context prod "
                 "--cluster-id https://127.0.0.1:6443 --uid v3");
        QCOMPARE(runs.at(1)["status"], "interrupted");
    }
};

TIDEWATCH_TEST(TestUsage)
#include "usage_test.moc"

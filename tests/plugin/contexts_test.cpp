#include "tests/fixtures/tidb.h"
#include "tests/sandbox/sandbox.h"
#include "tests/support/plugin.h"
#include "tests/support/suite.h"

#include <QTcpServer>

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

using namespace tidewatch;
using fixtures::Manifest;

namespace {

// Its arguments are a folder, its own name, the token, and what it does before it answers.
constexpr char loginScript[] = R"(cd "$1" || exit 1
case $4 in
ask)
    true </dev/tty || exit 1
    mkdir terminal || echo "$2" >>fights
    echo "Password for $2:" >/dev/tty
    read -r password </dev/tty
    rmdir terminal
    ;;
wait-for-browser) echo "Open the browser" >&2; exec sleep 600 ;;
esac
echo '{"kind":"ExecCredential","apiVersion":"client.authentication.k8s.io/v1","status":{"token":"'"$3"'"}}'
)";

} // namespace

/// One scan of several contexts. They are namespaces of one real server, and servers that never answer.
class TestContexts : public QObject {
    Q_OBJECT
private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start({.crds = sandbox::Crds::OnlyTidb}));
        fixtures::Estate estate = fixtures::infrastructure() + fixtures::tidbCluster({.ns = "calm"});
        for (const QString ns : {"east", "west"})
            estate += fixtures::tidbCluster({.ns = ns, .pd = 1, .tikv = 1, .tidb = 1, .retiredTikv = {1}});
        TIDEWATCH_VERIFY_OK(m_sandbox.create(estate));

        QVERIFY(m_silent.listen(QHostAddress::LocalHost));
        QTcpServer closed;
        QVERIFY(closed.listen(QHostAddress::LocalHost));
        const Manifest token = Manifest().set("token", m_sandbox.token());
        addContext("eu", "east", token);
        addContext("us 1", "west", token);
        addContext("calm", "calm", token);
        addContext("silent", {}, {}, u"http://127.0.0.1:%1"_s.arg(m_silent.serverPort()));
        addContext("closed", {}, {}, u"http://127.0.0.1:%1"_s.arg(closed.serverPort()));
        addContext("always", "calm", login("always", "Always", "ask"));
        addContext("prompt", "calm", login("prompt", "IfAvailable", "ask"));
        addContext("quick", "calm", login("quick", "IfAvailable", "answer"));
        addContext("browser", "calm", login("browser", "IfAvailable", "wait-for-browser"));
        save("login.sh", loginScript);
        save("fleet", m_config.bytes());
    }

    void everythingNamesItsContext()
    {
        const auto run = scan({"us 1", "eu", "eu"}, "-o json");
        const Manifest report(run.json());
        QVERIFY2(run.exitCode == 0 && report.flag("complete"), run.transcript());
        QCOMPARE(column(report, "contexts", "name"), (QStringList{"us 1", "eu"}));
        QCOMPARE(column(report, "contexts", "namespaces[0]"), (QStringList{"west", "east"}));
        QCOMPARE(column(report, "clusters", "context"), (QStringList{"eu", "us 1"}));
        QCOMPARE(column(report, "findings", "context"), (QStringList{"eu", "us 1"}));
        QCOMPARE(column(report, "findings", "object.namespace"), (QStringList{"east", "west"}));
    }

    void eachCommandNamesItsOwnContext()
    {
        for (const QString output : {"table", "markdown", "html"}) {
            const auto run = scan({"eu", "us 1"}, "-o " + output);
            const QStringList commands = run.out.split(u'\n').filter("--action delete-claim");
            QVERIFY2(commands.size() >= 2, run.transcript());
            for (const QString& command : commands)
                QVERIFY2(command.contains(command.contains("-n east") ? "--context eu" : "--context 'us 1'"),
                         qPrintable(command));
        }
    }

    void theTableGainsAColumnOnlyWithSeveral()
    {
        const auto header = [this](const QStringList& contexts) {
            return scan(contexts).out.split(u'\n').filter("NAMESPACE").value(0).simplified();
        };
        QCOMPARE(header({"eu", "eu"}), "NAMESPACE CLUSTER OPERATOR VERSION HEALTH READY STORAGE AGE FINDINGS");
        QCOMPARE(header({"eu", "calm"}), "CONTEXT " + header({"eu"}));
    }

    void aContextThatCannotBeReadIsAGap()
    {
        const auto run = scan({"silent", "closed", "browser", "misspelt", "eu"}, "-o json");
        const Manifest report(run.json());
        QVERIFY2(run.exitCode == 0 && report.at("complete") == false, run.transcript());
        QCOMPARE(column(report, "gaps", "context"), (QStringList{"silent", "closed", "browser", "misspelt"}));
        QCOMPARE(column(report, "gaps", "reason"), QStringList(4, "missing"));
        QVERIFY2(report.text("gaps[0].message").contains("within 30 s"), run.transcript());
        QCOMPARE(column(report, "findings", "context"), QStringList{"eu"});
        QVERIFY(run.err.contains("browser: Open the browser"));
    }

    void exitCodes()
    {
        QCOMPARE(scan({"calm", "quick"}, "--fail-on info").exitCode, 0);
        QCOMPARE(scan({"calm", "eu"}, "--fail-on info").exitCode, 1);
        QCOMPARE(scan({"calm", "closed"}, "--fail-on critical").exitCode, 1);
        QCOMPARE(scan({"silent"}, "--timeout 100ms").exitCode, 2);
        const auto none = scan({"closed", "misspelt"}, "-o json");
        QVERIFY2(none.exitCode == 2 && none.out.isEmpty(), none.transcript());
        QVERIFY(none.err.contains("error: closed: ") && none.err.contains("error: misspelt: "));
    }

    void loginsTakeTurnsAtTheTerminal()
    {
        QFile terminal;
        const int master = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
        QVERIFY(grantpt(master) == 0 && unlockpt(master) == 0);
        QVERIFY(terminal.open(master, QIODevice::ReadWrite | QIODevice::Unbuffered, QFile::AutoCloseHandle));
        QProcess process;
        process.setStandardInputFile(ptsname(master));
        process.setChildProcessModifier([] {
            setsid();
            ioctl(STDIN_FILENO, TIOCSCTTY, 0);
        });
        process.start(TIDEWATCH_BIN_DIR "/kubectl-tidewatch",
                      {"scan", "-ojson", "--kubeconfig", m_sandbox.filePath("fleet"), "--timeout=0", "--context=always",
                       "--context=prompt", "--context=quick"});

        QByteArray shown;
        for (const int prompts : {1, 2}) {
            TIDEWATCH_EVENTUALLY((shown += terminal.readAll()).count("Password for") >= prompts);
            // Time for a second login to barge in, if it could.
            QTest::qWait(1000);
            terminal.write("secret\n");
        }
        const auto run = testing::finishPlugin(process);
        QVERIFY(!QFile::exists(m_sandbox.filePath("fights")));
        QVERIFY2(Manifest(run.json()).flag("complete"), run.transcript());
        QVERIFY(run.err.contains("Logging in to always.") && run.err.contains("Logging in to prompt."));
        QVERIFY(!run.err.contains("Logging in to quick."));
    }

private:
    void save(const QString& name, const QByteArray& content) const
    {
        QFile file(m_sandbox.filePath(name));
        QVERIFY(file.open(QIODevice::WriteOnly) && file.write(content) > 0);
    }

    Manifest login(const QString& name, const QString& mode, const QString& habit) const
    {
        return QJsonObject{{"exec",
                            QJsonObject{{"apiVersion", "client.authentication.k8s.io/v1"},
                                        {"interactiveMode", mode},
                                        {"command", "sh"},
                                        {"args",
                                         QJsonArray{m_sandbox.filePath("login.sh"), m_sandbox.filePath("."), name,
                                                    m_sandbox.token(), habit}}}}};
    }

    void addContext(const QString& name, const QString& ns, const Manifest& user, const QString& server = {})
    {
        const auto add = [&](const QString& kind, const QJsonObject& entry) {
            m_config.append(kind + u's', QJsonObject{{"name", name}, {kind, entry}});
        };
        add("cluster",
            {{"server", server.isEmpty() ? m_sandbox.server() : server},
             {"certificate-authority", m_sandbox.caFile()}});
        add("user", user.json());
        add("context", {{"cluster", name}, {"user", name}, {"namespace", ns}});
    }

    testing::PluginRun scan(const QStringList& contexts, const QString& flags = {}) const
    {
        QStringList arguments = QStringList{"scan"} + flags.split(u' ', Qt::SkipEmptyParts);
        for (const QString& context : contexts)
            arguments << "--context" << context;
        return testing::runPlugin(m_sandbox.filePath("fleet"), arguments);
    }

    static QStringList column(const Manifest& report, const QString& list, const QString& field)
    {
        QStringList values;
        for (const Manifest& item : report.items(list))
            values.append(item.text(field));
        return values;
    }

    sandbox::Sandbox m_sandbox;
    QTcpServer m_silent;
    Manifest m_config;
};

TIDEWATCH_TEST(TestContexts)
#include "contexts_test.moc"

#include "tests/support/plugin.h"
#include "tests/support/suite.h"

#include <QTemporaryDir>

using namespace tidewatch;

/// The man page, the completions and the reference, against what --help says.
class TestManual : public QObject {
    Q_OBJECT
private slots:
    void initTestCase()
    {
        QFile file(kubeconfig());
        QVERIFY(file.open(QIODevice::WriteOnly));
        file.write("contexts: [{name: prod-eu, context: {}}, {name: prod-us, context: {}}, {name: test, context: {}}]");
    }

    void everyFlagIsEverywhere()
    {
        QFile file(TIDEWATCH_SOURCE_DIR "/docs/commands.md");
        QVERIFY(file.open(QIODevice::ReadOnly));
        const QString reference = QString::fromUtf8(file.readAll());
        const QString manPage = testing::runPlugin({}, {"__man-page"}).out.replace("\\-", "-");
        const QStringList commands = candidates({""});
        QVERIFY(commands.contains("scan"));
        for (const QString& command : commands.first(commands.size() - 1)) {
            QVERIFY2(manPage.contains(".SS " + command) && reference.contains("kubectl-tidewatch " + command),
                     qPrintable(command));
            const QString help = testing::runPlugin({}, {command, "--help"}).out;
            const QStringList completed = candidates({command, "-"});
            qsizetype flags = 0;
            for (const auto& match : QRegularExpression(R"(\n  (?:-\w, )?(--[\w-]+))").globalMatch(help)) {
                const QString flag = match.captured(1);
                QVERIFY2(completed.contains(flag) && manPage.contains(flag + "\\fR"), qPrintable(flag));
                QVERIFY2(reference.contains(flag), qPrintable("docs/commands.md lacks " + flag));
                ++flags;
            }
            QCOMPARE(flags, completed.size() - 1);
        }
    }

    void withNoCommandItSaysWhereToStart()
    {
        const auto run = testing::runPlugin({}, {});
        QCOMPARE(run.exitCode, 2);
        for (const QString command : {"scan", "explain", "fix"})
            QVERIFY2(run.err.contains("  kubectl tidewatch " + command), run.transcript());
    }

    void completions_data()
    {
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* typed, const char* expected) { QTest::newRow(typed) << expected; };
        row("sc", "scan :4");
        row("-n scan jo", "journal :4");
        row("scan ", ":4");
        row("scan --wat", "--watch-for :4");
        row("fix --wat", ":4");
        row("scan -o ", "html json markdown table :4");
        row("journal --output ", "json table :4");
        row("scan --fail-on=w", "warning :4");
        row("fix pvc/a --action re",
            "recover-failover release-volume remove-helper restart-pod restore-claim restore-fields restore-replicas "
            ":4");
        row("scan --context prod", "prod-eu prod-us :4");
        row("scan --kubeconfig no-such-file --context ", ":4");
        row("scan --kubeconfig ", ":0");
        row("audit ", ":0");
    }
    void completions()
    {
        QFETCH(QString, expected);
        QCOMPARE(candidates(QString(QTest::currentDataTag()).split(u' ')).join(u' '), expected);
    }

    void kubectlCompletesThePlugin()
    {
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert("PATH",
                           QStringList{TIDEWATCH_BIN_DIR, TIDEWATCH_SOURCE_DIR "/packaging/completions",
                                       environment.value("KUBEBUILDER_ASSETS"), environment.value("PATH")}
                               .join(u':'));
        environment.insert("KUBECONFIG", kubeconfig());
        QProcess shell;
        shell.setProcessEnvironment(environment);
        shell.start("sh", {"-c", "kubectl __complete tidewatch scan --fail-on cr"});
        const auto run = testing::finishPlugin(shell);
        if (constexpr int notFound = 127; run.exitCode == notFound && qgetenv("CI") != "true")
            QSKIP("kubectl is not installed.");
        QCOMPARE(run.out, "critical\n:4\n");
    }

private:
    QString kubeconfig() const { return m_folder.filePath("config"); }

    QStringList candidates(const QStringList& words) const
    {
        QStringList lines
            = testing::runPlugin(kubeconfig(), QStringList{"__complete"} + words).out.split(u'\n', Qt::SkipEmptyParts);
        for (QString& line : lines)
            line = line.section(u'\t', 0, 0);
        return lines;
    }

    QTemporaryDir m_folder;
};

TIDEWATCH_TEST(TestManual)
#include "manual_test.moc"

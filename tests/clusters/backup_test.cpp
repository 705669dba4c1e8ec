#include "core/base/cron.h"
#include "core/operators/common/backup_records.h"
#include "tests/clusters/change_cases.h"
#include "tests/support/replays.h"
#include "tests/support/snapshots.h"
#include "tests/support/suite.h"

namespace tidewatch::testing::changes {

using namespace fixtures;

class BackupTest : public QObject {
    Q_OBJECT

    static void row(const char* name, const Estate& estate, const QString& expected)
    {
        addRow(name, transcriptOf(findingsOn(Rule::Backup, estate)), expected);
    }

    /// It has gone through each of `phases`.
    static Manifest backup(const QString& name, std::chrono::seconds age, const QStringList& phases,
                           const QString& schedule = {})
    {
        Manifest object("pingcap.com/v1alpha1", "Backup", "shop", name);
        object.set("metadata.creationTimestamp", ago(age)).set("spec.br.cluster", "db");
        for (const QString& phase : phases)
            object.set("status.phase", phase)
                .append("status.conditions", condition(phase, true, ago(age), phase + "Reason", "said of " + phase));
        if (phases.contains("Complete"))
            object.set("status.timeCompleted", ago(age - 5min));
        return schedule.isEmpty() ? object : object.label("tidb.pingcap.com/backup-schedule", schedule);
    }

    static Manifest run(const QString& name, std::chrono::seconds age, const QString& phase)
    {
        return backup(name, age, {"Scheduled", phase}, "nightly");
    }

    static Manifest schedule(const QString& last = {}, const QString& cron = "@every 24h")
    {
        return Manifest("pingcap.com/v1alpha1", "BackupSchedule", "shop", "nightly")
            .set("spec.schedule", cron)
            .set("status.lastBackup", last);
    }

    static Manifest log(const QString& phase, Duration lag)
    {
        const qint64 timestamp = (fixturesNow() - lag).time_since_epoch().count() << 18;
        return backup("log", 100h, {phase})
            .set("spec.backupMode", "log")
            .set("status.logCheckpointTs", QString::number(timestamp));
    }

private slots:
    void verdicts_data()
    {
        addColumns();
        row("invalid", backup("once", 3h, {"Invalid"}),
            "once failed warning: Backup once of database db is invalid, and never ran (InvalidReason) | No complete "
            "backup is left");
        row("the phase names the condition", backup("once", 3h, {"Scheduled", "Running", "Failed"}),
            "said of Failed | logs --tail=50 -l tidb.pingcap.com/backup=once");
        row("of operator 2", backup("once", 3h, {"Failed"}).set("apiVersion", "br.pingcap.com/v1alpha1"),
            "failed | backup.br.pingcap.com/once");
        row("to be retried", backup("once", 3h, {"RetryFailed"}), "quiet");
        row("complete after a failure", backup("once", 3h, {"Failed", "Complete"}), "quiet");
        row("a later one is complete", {backup("once", 3h, {"Failed"}), backup("again", 1h, {"Complete"})}, "quiet");
        row("of another database",
            {backup("once", 3h, {"Failed"}), backup("again", 1h, {"Complete"}).set("spec.br.cluster", "other")},
            "once failed");
        row("of another schedule", {run("a", 3h, "Failed"), backup("b", 1h, {"Complete"}, "weekly")}, "a failed");
        row("several in a row", {run("a", 30h, "Failed"), run("b", 6h, "Failed")}, "b failed | !a failed");
        row("just made", backup("once", 5min, {"Scheduled"}), "quiet");
        row("its job never starts", backup("once", 3h, {"Scheduled"}), "overdue | has not started after 3 hours");
        row("on schedule", {schedule("a"), run("a", 23h, "Complete")}, "quiet");
        row("one run was missed", {schedule("a"), run("a", 40h, "Complete")}, "quiet");
        row("two were", {schedule("a"), run("a", 50h, "Complete")},
            "nightly overdue warning | has made no Backup since");
        row("creation is not success",
            {schedule("b").set("status.lastBackupTime", ago(1h)), run("a", 73h, "Complete"), run("b", 1h, "Failed")},
            "nightly overdue | 3 days | caused by backup b");
        row("a log backup does not count",
            {schedule(), log("Running", 2min).label("tidb.pingcap.com/backup-schedule", "nightly")}, "nightly overdue");
        row("an unfinished one stops it",
            {schedule("b"), run("a", 99h, "Complete"), run("b", 75h, "Running").set("spec.cleanPolicy", "Delete")},
            "while b is unfinished | deletes what it has written");
        row("one that failed early does too", {schedule("b"), backup("b", 75h, {"Failed"}, "nightly")},
            "failed before its job was made | delete backup.pingcap.com/b");
        row("only one is kept", {schedule("b"), run("b", 5min, "Running")}, "quiet");
        row("a new schedule", schedule().set("metadata.creationTimestamp", ago(30h)), "quiet");
        row("paused", schedule().set("spec.pause", true), "overdue info | It is paused");
        row("weekly", {schedule("a", "0 3 * * 0"), run("a", 150h, "Complete")}, "quiet");
        row("a bad cron", schedule({}, "0 0 3 * * *").set("metadata.creationTimestamp", ago(1min)), "never runs");
        row("a log backup records", log("Running", 3min), "quiet");
        row("it has stalled", log("Running", 5h), "log overdue | recorded nothing for 5 hours");
        row("it was paused by an error", log("Paused", 5h), "log failed | records nothing");
        row("it was paused on purpose", log("Paused", 5h).set("spec.logSubcommand", "log-pause"), "quiet");
    }
    void verdicts() { checkRow(); }

    void unreadBackupsAreNotMissing()
    {
        const Snapshot snapshot
            = withGap(snapshotOfEstate({schedule("a"), run("a", 2h, "Complete")}), TidbBackup::kind);
        QCOMPARE(transcriptOf(findingsOf(Rule::Backup, snapshot, fixturesNow())), "quiet");
        QVERIFY(snapshot.gaps().isEmpty());
    }

    void aRecordingSaysTheSame()
    {
        QCOMPARE(lossInRecording({schedule("b", "0 3 * * *"), run("a", 99h, "Complete"), run("b", 75h, "Failed"),
                                  log("Running", 5h)}),
                 "");
    }

    void cron_data()
    {
        QTest::addColumn<QString>("next");
        // From Saturday, 1 March 2025, at noon.
        const QList<std::pair<const char*, const char*>> rows{{"* * * * *", "2025-03-01T12:01:00Z"},
                                                              {"0 12 * * *", "2025-03-02T12:00:00Z"},
                                                              {"*/20 * * * ?", "2025-03-01T12:20:00Z"},
                                                              {"5/50 13,12 * * *", "2025-03-01T12:05:00Z"},
                                                              {"30 2 * * MON-fri", "2025-03-03T02:30:00Z"},
                                                              {"0 0 15 * 2", "2025-03-04T00:00:00Z"},
                                                              {"0 0 */2 * 2", "2025-03-11T00:00:00Z"},
                                                              {"0 0 29 feb *", "2028-02-29T00:00:00Z"},
                                                              {"@weekly", "2025-03-02T00:00:00Z"},
                                                              {"@every 1h30m", "2025-03-01T13:30:00Z"},
                                                              {"0 0 30 2 *", "never"},
                                                              {"0 0 * * 7", "bad"},
                                                              {"60 * * * *", "bad"},
                                                              {"*/0 * * * *", "bad"},
                                                              {"5-1 * * * *", "bad"},
                                                              {"0 0 L * *", "bad"},
                                                              {"@every 1d", "bad"},
                                                              {"CRON_TZ=UTC 0 0 * * *", "bad"}};
        for (const auto& [text, next] : rows)
            QTest::newRow(text) << next;
    }

    void cron()
    {
        QFETCH(QString, next);
        const std::optional<Cron> cron = Cron::parse(QTest::currentDataTag());
        const std::optional<Time> time
            = cron ? cron->next(parseTime(u"2025-03-01T12:00:00Z"_s).value_or(Time())) : std::nullopt;
        QCOMPARE(time ? formatTime(*time) : cron ? u"never"_s : u"bad"_s, next);
    }
};

TIDEWATCH_TEST(BackupTest)

} // namespace tidewatch::testing::changes

#include "backup_test.moc"

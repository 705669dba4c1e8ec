#include "core/base/cron.h"
#include "core/base/lists.h"
#include "core/domain/cluster_summary.h"
#include "core/domain/gate.h"
#include "core/domain/kubectl.h"
#include "core/domain/rule.h"
#include "core/operators/common/backup_records.h"

#include <algorithm>

namespace tidewatch {
namespace {

/// The newest first.
using Backups = QList<const TidbBackup*>;

/// A log backup's checkpoint usually lags by a few minutes.
constexpr Duration longestLag = 30min;
constexpr Duration longestStart = 1h;

Finding backupFinding(const Object& object, Verdict verdict, const QString& summary)
{
    return {.rule = Rule::Backup,
            .verdict = verdict,
            .severity = Severity::Warning,
            .object = object.ref(),
            .summary = summary};
}

QString nameOf(const TidbBackup& backup)
{
    return (backup.isLog ? u"Log backup "_s : u"Backup "_s) + backup.name
        + (backup.cluster.isEmpty() ? QString() : u" of database "_s + backup.cluster);
}

/// Whether `later` does what `backup` was for. A schedule may be the only one that writes to its bucket.
bool takesOver(const TidbBackup& later, const TidbBackup& backup)
{
    const bool sameJob = backup.schedule().isEmpty() ? !backup.cluster.isEmpty() && later.cluster == backup.cluster
                                                     : later.schedule() == backup.schedule();
    return sameJob && later.isLog == backup.isLog && later.created > backup.created;
}

QString describeLastGood(const Backups& backups, Time now)
{
    const TidbBackup* good = firstWhere(backups, &TidbBackup::isGood);
    if (!good)
        return u"No complete backup is left."_s;
    return u"The last complete backup is %1, which is %2 old."_s.arg(
        good->name, describeDuration(now - good->completed.value_or(good->created)));
}

ManualStep stepToReadJob(const TidbBackup& backup, const QString& text, const QStringList& verb)
{
    return {text, kubectl(backup.ns, verb + QStringList{"-l", "tidb.pingcap.com/backup=" + backup.name})};
}

Finding failureOf(const TidbBackup& backup, const Backups& all, Time now)
{
    const Condition* condition = findCondition(backup.conditions, backup.phase);
    const bool invalid = backup.phase == "Invalid"_L1;
    const QString state = invalid ? u"is invalid, and never ran"_s
        : backup.hasFailed()      ? u"has failed"_s
                                  : u"is %1, and records nothing"_s.arg(backup.phase);
    const QString reason = condition && !condition->reason.isEmpty() ? u" (%1)"_s.arg(condition->reason) : QString();
    Finding finding = backupFinding(backup, Verdict::Failed, u"%1 %2%3."_s.arg(nameOf(backup), state, reason));
    if (condition && !condition->message.isEmpty())
        finding.evidence.append(u"The operator says \"%1\"."_s.arg(condition->message.trimmed()));
    if (!backup.isLog && !backup.cluster.isEmpty()) {
        const auto isOfDatabase = [&](const TidbBackup* other) { return other->cluster == backup.cluster; };
        finding.evidence.append(describeLastGood(allWhere(all, isOfDatabase), now));
    }
    if (backup.isLog)
        finding.advice
            = u"Fix the cause soon, and start or resume it: the changes that it has missed are kept only for a time."_s;
    else if (backup.schedule().isEmpty())
        finding.advice = u"The operator does not try again. Fix the cause, and create a new Backup."_s;
    else
        finding.advice = u"Fix the cause, or correct the template of BackupSchedule %1, before its next run."_s.arg(
            backup.schedule());
    finding.steps = {stepToDescribe(u"Read its conditions and events."_s, backup.ref())};
    if (!invalid)
        finding.steps.append(
            stepToReadJob(backup, u"Read the log of its job, if that is still there."_s, {"logs", "--tail=50"}));
    return finding;
}

std::optional<Finding> judgeBackup(const TidbBackup& backup, const Backups& all, Time now, PartReport& report)
{
    if (backup.deleting || backup.isHalted || backup.isGood())
        return std::nullopt;
    // Of several that failed in a row, the newest speaks for all.
    if (std::ranges::any_of(all, [&](const TidbBackup* later) {
            return (later->isGood() || later->hasFailed() || later->isLog) && !later->deleting
                && takesOver(*later, backup);
        }))
        return std::nullopt;
    if (backup.hasFailed() || backup.phase == "Paused"_L1 || backup.phase == "Stopped"_L1)
        return failureOf(backup, all, now);

    const bool lags = backup.isLog && backup.phase == "Running"_L1 && backup.checkpoint;
    if (!lags && (backup.isLog || !(backup.phase.isEmpty() || backup.phase == "Scheduled"_L1)))
        return std::nullopt;
    const Time since = lags ? backup.checkpoint.value_or(now) : backup.created;
    // A log backup may be told to begin in the past, and then has to catch up.
    if (!report.hasCome(std::max(since, backup.created) + (lags ? longestLag : longestStart), now))
        return std::nullopt;
    Finding finding = backupFinding(
        backup, Verdict::Overdue,
        (lags ? u"%1 says that it runs, but has recorded nothing for %2."_s : u"%1 has not started after %2."_s)
            .arg(nameOf(backup), describeDuration(now - since)));
    if (lags) {
        finding.evidence = {u"Its checkpoint is at %1, so no restore can go beyond that."_s.arg(formatTime(since))};
        finding.advice
            = u"Check that every TiKV store is up and can write to the backup's storage, and that the operator, which reports the checkpoint, is running."_s;
    } else {
        finding.advice = u"Find out why the pod of its job does not run. If there is none, read the operator's log."_s;
        finding.steps = {stepToReadJob(backup, u"Read the pod's events."_s, {"describe", "pods"})};
    }
    return finding;
}

/// When a second run has come since `time`. The operator's time zone is not known, so a whole day's runs must have.
std::optional<Time> twoRunsAfter(const Cron& cron, Time time)
{
    QList<Time> runs;
    for (std::optional<Time> run = cron.next(time);
         run && runs.size() < 64 && (runs.size() < 2 || runs.last() < time + 48h); run = cron.next(*run))
        runs.append(*run);
    if (runs.size() < 2)
        return runs.isEmpty() ? std::nullopt : std::optional(runs.first());
    Duration longestGap{};
    for (qsizetype index = 1; index < runs.size(); ++index)
        longestGap = std::max(longestGap, runs[index] - runs[index - 1]);
    return std::max(runs[1], time + std::min<Duration>(longestGap, 24h)) + 10min;
}

/// Since when a backup has been owed.
Time lastCoveredAt(const TidbBackupSchedule& schedule, const Backups& own)
{
    if (const TidbBackup* good = firstWhere(own, &TidbBackup::isGood))
        return good->completed.value_or(good->created);
    // With maxBackups at 1, the good one is deleted as the next begins.
    return own.size() == 1 && !own.first()->hasFailed() ? own.first()->created : schedule.created;
}

void explainSilence(Finding& finding, const TidbBackupSchedule& schedule, const Backups& own)
{
    const TidbBackup* last = firstWith(own, &TidbBackup::name, schedule.lastBackup);
    if (schedule.paused) {
        finding.severity = Severity::Info;
        finding.advice = u"It is paused. Resume it, unless that is meant to last."_s;
        finding.steps
            = {{u"Resume it."_s,
                kubectl(schedule.ns,
                        {"patch", kubectlName(schedule.ref()), "--type=merge", "-p", R"({"spec":{"pause":false}})"})}};
        return;
    }
    if (!last || last->isGood()) {
        finding.advice = u"It has made no Backup since. Check that the operator is running, and read its log."_s;
        return;
    }
    finding.related = {last->ref()};
    if (last->phase == "Failed"_L1 && findCondition(last->conditions, u"Scheduled"_s)) {
        finding.evidence.append(u"Failed backups count towards maxBackups, so they can push the last good one out."_s);
        finding.advice = u"Fix what made Backup %1 fail."_s.arg(last->name);
        return;
    }
    finding.evidence.append(u"It makes no Backup while %1 is unfinished%2."_s.arg(
        last->name,
        last->phase == "Invalid"_L1 ? u", as an invalid one is to an operator before 1.6.2"_s
            : last->hasFailed()     ? u", as one is that failed before its job was made"_s
                                    : QString()));
    finding.advice = last->hasFailed()
        ? u"Correct the schedule's template, and delete Backup %1."_s.arg(last->name)
        : u"See whether Backup %1 still makes progress, and delete it if not."_s.arg(last->name);
    finding.steps
        = {stepToDescribe(u"Read its conditions and events."_s, last->ref()),
           {last->deletesData ? u"Delete it. Its cleanPolicy deletes what it has written too."_s : u"Delete it."_s,
            kubectl(last->ns, {"delete", kubectlName(last->ref())})}};
}

std::optional<Finding> judgeSchedule(const TidbBackupSchedule& schedule, Backups own, Time now, PartReport& report)
{
    // One without a cron only keeps a log backup.
    if (schedule.deleting || schedule.cron.isEmpty())
        return std::nullopt;
    own.removeIf([&](const TidbBackup* backup) { return backup->schedule() != schedule.name || backup->isLog; });
    const Time covered = lastCoveredAt(schedule, own);
    const std::optional<Cron> cron = Cron::parse(schedule.cron);
    const std::optional<Time> due = cron ? twoRunsAfter(*cron, covered) : std::nullopt;
    if (due && !report.hasCome(*due, now))
        return std::nullopt;
    Finding finding = backupFinding(
        schedule, Verdict::Overdue,
        due ? u"BackupSchedule %1 has made no complete backup for %2, although it is set to \"%3\"."_s.arg(
            schedule.name, describeDuration(now - covered), schedule.cron)
            : u"BackupSchedule %1 never runs: \"%2\" names no time that the operator can read."_s.arg(schedule.name,
                                                                                                      schedule.cron));
    finding.evidence = {describeLastGood(own, now)};
    if (due)
        explainSilence(finding, schedule, own);
    else
        finding.advice = u"Correct spec.schedule. It takes five fields and no time zone, and Sunday is 0."_s;
    return finding;
}

void checkBackups(const RuleInput& input, PartReport& report)
{
    Backups all = input.snapshot.all<TidbBackup>(input.ns);
    std::ranges::stable_sort(all, std::greater<>(), &TidbBackup::created);
    QList<Finding> findings;
    for (const TidbBackup* backup : std::as_const(all)) {
        std::optional<Finding> finding = judgeBackup(*backup, all, input.now, report);
        if (!finding)
            continue;
        for (const std::shared_ptr<const ClusterSummary>& database : std::as_const(report.clusters)) {
            if (database->object.name == backup->cluster && database->object.group.endsWith("pingcap.com"_L1))
                finding->related.append(database->object);
        }
        findings.append(*finding);
    }
    // A schedule is overdue by the absence of a backup. Which groups another operator serves has no bearing on that.
    for (const TidbBackupSchedule* schedule : input.snapshot.all<TidbBackupSchedule>(input.ns)) {
        const Resource* backups = input.snapshot.catalogue().find(schedule->resource->group, u"Backup"_s);
        if (!input.snapshot.coverage(*backups, input.ns).isKnown())
            break;
        std::optional<Finding> finding = judgeSchedule(*schedule, all, input.now, report);
        if (!finding)
            continue;
        if (const Finding* cause = firstWith(findings, &Finding::object, finding->related.value(0)))
            finding->cause = cause->link();
        findings.append(*finding);
    }
    if (!findings.isEmpty())
        report.recheckAt(input.now + 1min);
    report.findings += findings;
}

const DeclaredRule
    backupRule({.run = checkBackups, .gives = {Rule::Backup}, .reads = {TidbBackup::kind, TidbBackupSchedule::kind}});

} // namespace
} // namespace tidewatch

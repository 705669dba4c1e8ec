#include "core/actions/journal.h"

#include "core/actions/journal_format.h"
#include "core/base/sealed.h"

#include <QDir>
#include <QHash>
#include <QJsonArray>
#include <QJsonDocument>
#include <QLockFile>

namespace tidewatch {
namespace {

// Format 1 has these fields in the record that begins a run.
void applyCheckedRecord(const QJsonObject& record, JournalRun& run)
{
    run.verdict = parseVerdict(record["verdict"].toString());
    run.memo = record["memo"].toObject();
    run.undo = journal_format::requestFrom(record["undo"].toObject());
}

std::optional<JournalRun> runFromRecord(const QJsonObject& record)
{
    const auto request = journal_format::requestFrom(record["request"].toObject());
    const auto started = parseTime(record["time"].toString());
    if (!request || !started)
        return std::nullopt;
    JournalRun run{.id = record["run"].toString(),
                   .started = *started,
                   .context = record["context"].toString(),
                   .server = record["server"].toString(),
                   .title = record["title"].toString(),
                   .request = *request,
                   .clusterUid = record["clusterUid"].toString(),
                   .authority = record["authority"].toString(),
                   .connectionFlags = record["flags"].toVariant().toStringList()};
    applyCheckedRecord(record, run);
    const QJsonArray titles = record["steps"].toArray();
    for (const auto& title : titles)
        run.steps.append({.title = title.toString()});
    return run;
}

bool applyStepRecord(const QJsonObject& record, JournalRun& run)
{
    const auto state = journal_format::parseStepState(record["state"].toString());
    const int index = record["step"].toInt(-1);
    // A clean-up is not among the planned steps, and joins the list when it is sent.
    if (state && index == run.steps.size() && record.contains("title"))
        run.steps.append({.title = record["title"].toString()});
    if (!state || index < 0 || index >= run.steps.size())
        return false;

    JournalStep& step = run.steps[index];
    step.state = *state;
    step.note = record["note"].toString();
    if (record.contains("request")) {
        step.time = parseTime(record["time"].toString());
        step.request = record["request"].toString();
        step.body = record["body"].toString();
    }
    return true;
}

bool applyJournalRecord(const QJsonObject& record, QList<JournalRun>& runs, QHash<QString, qsizetype>& places)
{
    const QString type = record["type"].toString();
    if (type == "begin"_L1) {
        const std::optional<JournalRun> run = runFromRecord(record);
        if (run) {
            places[run->id] = runs.size();
            runs.append(*run);
        }
        return run.has_value();
    }
    const qsizetype place = places.value(record["run"].toString(), -1);
    if (place < 0)
        return false;
    JournalRun& run = runs[place];
    if (type == "checked"_L1) {
        applyCheckedRecord(record, run);
        return true;
    }
    if (type == "step"_L1)
        return applyStepRecord(record, run);
    const auto outcome = journal_format::parseOutcome(record["outcome"].toString());
    if (type != "end"_L1 || !outcome)
        return false;
    run.outcome = Outcome{*outcome, record["message"].toString()};
    return true;
}

/// Without the key the memo keeps its masks, which no write may carry.
QJsonObject withMemoUnsealed(QJsonObject record, const QString& journal)
{
    const QString sealed = record.value("sealedMemo"_L1).toString();
    if (const std::optional<QByteArray> memo = unseal(sealed, journal_format::keyPath(journal)))
        record["memo"] = QJsonDocument::fromJson(*memo).object();
    return record;
}

bool isRunLocked(const QString& journal, const QString& runId)
{
    QLockFile lock(journal_format::runLockPath(journal, runId));
    lock.setStaleLockTime(0); // stale only when its process is gone
    return QFile::exists(lock.fileName()) && !lock.tryLock();
}

} // namespace

QString journalPath()
{
    const QString configured = qEnvironmentVariable("XDG_STATE_HOME");
    const QString state = configured.isEmpty() ? QDir::home().filePath(u".local/state"_s) : configured;
    return QDir(state).absoluteFilePath(u"tidewatch/journal.jsonl"_s);
}

Result<JournalContents> readJournal(const QString& path)
{
    QFile file(path);
    if (!file.exists())
        return JournalContents();
    if (!file.open(QIODevice::ReadOnly))
        return Error{Error::Kind::Input, "reading the journal " + path, file.errorString()};

    JournalContents contents;
    QHash<QString, qsizetype> places;
    while (!file.atEnd()) {
        const QByteArray line = file.readLine().trimmed();
        if (line.isEmpty())
            continue;
        const QJsonObject record = withMemoUnsealed(QJsonDocument::fromJson(line).object(), path);
        if (record["format"].toInt() > journal_format::version) {
            return Error{Error::Kind::Input, "reading the journal " + path,
                         u"a later release of Tidewatch has written to it"_s, u"Upgrade Tidewatch."_s};
        }
        if (!applyJournalRecord(record, contents.runs, places))
            ++contents.damagedLines;
    }
    for (JournalRun& run : contents.runs)
        run.running = !run.outcome && isRunLocked(path, run.id);
    return contents;
}

} // namespace tidewatch

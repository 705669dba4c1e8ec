#include "core/actions/journal_writer.h"

#include "core/actions/journal_format.h"
#include "core/actions/take_back.h"
#include "core/base/json.h"
#include "core/base/sealed.h"
#include "core/base/secrets.h"

#include <QDir>
#include <QJsonArray>
#include <QUuid>

#include <unistd.h>

namespace tidewatch {
namespace {

QJsonObject requestRecord(int step, const kube::Request& request, JournalStep::State state)
{
    return {{"step", step},
            {"state", toString(state)},
            {"request", request.line()},
            {"body", QString::fromUtf8(request.body)}};
}

} // namespace

JournalWriter::JournalWriter(QString path, std::function<Time()> clock, const QString& run)
    : m_path(std::move(path))
    , m_clock(std::move(clock))
    , m_run(run.isEmpty() ? QUuid::createUuid().toString(QUuid::WithoutBraces) : run)
    , m_runLock(journal_format::runLockPath(m_path, m_run))
{
}

Result<> JournalWriter::begin(const Preview& confirmed, const ClusterIdentity& cluster,
                              const QStringList& connectionFlags)
{
    // If either of these fails, so does the append, with the reason.
    QDir().mkpath(QFileInfo(m_path).path());
    m_runLock.tryLock();

    QJsonArray titles;
    for (const StepPreview& step : confirmed.steps)
        titles.append(step.title);
    m_stepCount = int(titles.size());
    m_mayFail = onlyTakesBack(confirmed.request.action);
    return append(u"begin"_s,
                  {{"context", confirmed.context},
                   {"server", cluster.server},
                   {"clusterUid", cluster.uid},
                   {"authority", cluster.authority},
                   {"flags", QJsonArray::fromStringList(connectionFlags)},
                   {"title", confirmed.plan.title},
                   {"request", journal_format::toJson(confirmed.request)},
                   {"steps", titles}});
}

Result<> JournalWriter::checked(const Plan& plan)
{
    QJsonObject record{{"memo", plan.memo}};
    if (plan.verdict)
        record["verdict"] = toString(*plan.verdict);
    if (plan.undo)
        record["undo"] = journal_format::toJson(*plan.undo);
    return append(u"checked"_s, record);
}

Result<> JournalWriter::intend(int step, const kube::Request& request)
{
    return append(u"step"_s, requestRecord(step, request, JournalStep::State::Intended));
}

void JournalWriter::cleanedUp(const QString& title, const kube::Request& request, JournalStep::State state,
                              const QString& note)
{
    QJsonObject record = requestRecord(m_stepCount, request, state);
    record["title"] = title;
    record["note"] = note;
    if (append(u"step"_s, record))
        ++m_stepCount;
}

// What has happened cannot be refused any more. A record that is lost leaves the run looking interrupted, which is
// safe.
void JournalWriter::record(int step, JournalStep::State state, const QString& note)
{
    std::ignore = append(u"step"_s, {{"step", step}, {"state", toString(state)}, {"note", note}});
}

void JournalWriter::end(const Outcome& outcome)
{
    std::ignore = append(u"end"_s, {{"outcome", toString(outcome.kind)}, {"message", outcome.message}});
}

Result<> JournalWriter::append(const QString& type, QJsonObject record)
{
    // An undo has to put back what the memo holds, secrets included.
    if (const QJsonObject memo = record.value("memo"_L1).toObject(); masked(memo) != memo) {
        const Result<QString> sealed = seal(toCompactJson(memo), journal_format::keyPath(m_path));
        if (!sealed)
            return sealed.error();
        record["sealedMemo"] = *sealed;
    }
    record = masked(record);
    record["format"] = journal_format::version;
    record["type"] = type;
    record["run"] = m_run;
    record["time"] = formatTime(m_clock());
    QByteArray line = toCompactJson(record) + '\n';

    QFile file(m_path);
    if (file.open(QIODevice::ReadWrite | QIODevice::Append | QIODevice::Unbuffered,
                  QFile::ReadOwner | QFile::WriteOwner)) {
        // A line that a crash cut short must not swallow this one.
        if (file.size() > 0 && file.seek(file.size() - 1) && file.read(1) != "\n")
            line.prepend('\n');
        // One write to a file opened for appending, so that two programs' lines never mix.
        if (file.write(line) == line.size() && ::fsync(file.handle()) == 0)
            return {};
    }
    if (m_mayFail)
        return {};
    return Error{Error::Kind::Input, "writing the journal " + m_path, file.errorString(),
                 u"Nothing is written to a cluster without a record of it. Free some space, or set XDG_STATE_HOME."_s};
}

} // namespace tidewatch

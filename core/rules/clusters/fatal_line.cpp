#include "core/rules/clusters/fatal_line.h"

#include "core/base/json.h"
#include "core/base/secrets.h"

#include <QJsonDocument>
#include <QRegularExpression>

namespace tidewatch {
namespace {

using Level = LogLine::Level;

constexpr char growTheDisk[] = "Grow its PVC, or free space that the database does not need. Delete no data file.";
constexpr char raiseTheMemory[] = "Give it more memory, or lower what its settings let it use.";

const QList<KnownMessage> commonMessages{
    {"No space left on device", Verdict::DiskFull, "its disk is full", growTheDisk},
    {"Disk quota exceeded", Verdict::DiskFull, "its disk is full", growTheDisk},
    {"OutOfMemoryError", Verdict::OutOfMemory, "it runs out of memory", raiseTheMemory},
    {"runtime: out of memory", Verdict::OutOfMemory, "it runs out of memory", raiseTheMemory},
    {"Cannot allocate memory", Verdict::OutOfMemory, "it runs out of memory", raiseTheMemory},
    {"exec format error", Verdict::Image, "its image is built for another processor than its node has",
     "Use an image for that architecture, or keep the pod off such nodes."},
    {"Read-only file system", Verdict::Crashing, "it cannot write to a file system that is read-only",
     "If that is its volume, look for I/O errors on the node: the kernel remounts a failing disk read-only."},
};

Level levelNamed(const QString& word)
{
    static const QStringList fatal{"fatal", "panic", "dpanic", "critical", "crit", "emerg", "f"};
    static const QStringList error{"error", "err", "severe", "e"};
    if (word.isEmpty())
        return Level::None;
    if (fatal.contains(word, Qt::CaseInsensitive))
        return Level::Fatal;
    return error.contains(word, Qt::CaseInsensitive) ? Level::Error : Level::Routine;
}

QString takeFirstOf(QJsonObject& object, const QStringList& keys)
{
    QString first;
    for (const QString& key : keys) {
        const QString text = object.take(key).toString();
        first = first.isEmpty() ? text : first;
    }
    return first;
}

LogLine readJsonLine(QJsonObject object)
{
    // A wrapper passes on the line of the program that it runs.
    if (const QJsonObject inner = object.value("record"_L1).toObject(); inner.contains("message"_L1))
        object = {{"level", inner["error_severity"]}, {"message", inner["message"]}, {"detail", inner["detail"]}};
    const QString level = takeFirstOf(object, {"level", "severity", "log.level", "s"});
    const QString time = takeFirstOf(object, {"time", "ts", "timestamp", "@timestamp", "t"});
    QStringList parts{takeFirstOf(object, {"message", "msg"})};
    takeFirstOf(object, {"caller", "stack", "stacktrace", "backtrace", "errorVerbose", "thread_id"});
    for (auto field = object.constBegin(); field != object.constEnd(); ++field) {
        const QString value
            = field->isObject() ? QString::fromUtf8(toCompactJson(field->toObject())) : field->toVariant().toString();
        // The cause is usually in the error, which must not be the part that is cut off.
        if (!value.isEmpty())
            parts.insert(field.key().startsWith("err"_L1) ? 1 : parts.size(), u"[%1=%2]"_s.arg(field.key(), value));
    }
    const QString gist = parts.join(u' ').trimmed();
    return {levelNamed(level), QStringList{time, level.toUpper(), gist}.join(u' ').trimmed(), gist};
}

LogLine readTextLine(QString line)
{
    static const QRegularExpression trace(uR"( ?\[(backtrace|stack|errorVerbose)=("([^"\\]++|\\.)*+"\]|.*))"_s);
    static const QRegularExpression crash(
        uR"(\A(panic: |fatal error: |Exception in thread |terminate called |thread '.*' panicked at ))"_s);
    static const QRegularExpression klog(uR"(\A([IWEF])\d{4} [\d:.]+ +\d+ \S+\] )"_s);
    // The first such word is the level: a later one belongs to the message.
    static const QRegularExpression levelled(
        uR"(\A.{0,80}?(?:[\[<]((?i)fatal|panic|critical|error|warn(?:ing)?|info|note|system|debug|trace) ?[\]>])"
        uR"(|\b(FATAL|PANIC|CRITICAL|SEVERE|ERROR|WARN(?:ING)?|INFO|LOG|DETAIL|HINT|DEBUG)\b):? *(?:\[[\w./-]+:\d+\] *)?)"_s);
    static const QRegularExpression message(uR"x(\A\["(.*?)(?<!\\)"\])x"_s);

    line.remove(trace);
    if (crash.match(line).hasMatch())
        return {Level::Fatal, line, line};
    for (const QRegularExpression* form : {&klog, &levelled}) {
        if (const QRegularExpressionMatch head = form->match(line); head.hasMatch()) {
            const QString rest = line.mid(head.capturedEnd()).replace(message, uR"(\1)"_s);
            return {levelNamed(head.captured(head.lastCapturedIndex())), line, rest.isEmpty() ? line : rest};
        }
    }
    return {Level::None, line, line};
}

LogLine readLogLine(const QString& line)
{
    const QJsonDocument json = line.startsWith(u'{') ? QJsonDocument::fromJson(line.toUtf8()) : QJsonDocument();
    return json.isObject() ? readJsonLine(json.object()) : readTextLine(line);
}

std::optional<KnownMessage> knownMessageIn(const LogLine& line, const QList<KnownMessage>& messages)
{
    for (const KnownMessage& message : messages) {
        if (line.text.contains(QLatin1StringView(message.text), Qt::CaseInsensitive))
            return message;
    }
    return std::nullopt;
}

/// The last fatal line, else the last error that is near the end. Negative if there is neither.
qsizetype placeOfFailure(const QList<LogLine>& lines, qsizetype nearEnd)
{
    qsizetype error = -1;
    for (qsizetype place = lines.size() - 1, routine = 0; place >= 0; --place) {
        const Level level = lines[place].level;
        if (level == Level::Fatal)
            return place;
        if (level == Level::Error && error < 0 && lines.size() - place <= nearEnd)
            error = place;
        // A program that went on this long has survived what it called fatal. A stack trace has no levels.
        if (level == Level::Routine && ++routine > nearEnd)
            break;
    }
    return error;
}

} // namespace

LastWords lastWordsIn(const QStringList& lines, const QList<KnownMessage>& messages)
{
    constexpr qsizetype nearby = 15;
    QList<LogLine> read;
    for (const QString& line : lines) {
        if (!line.trimmed().isEmpty())
            read.append(readLogLine(line.trimmed()));
    }
    if (read.isEmpty())
        return {};
    const qsizetype failure = placeOfFailure(read, nearby);
    const qsizetype last = failure < 0 ? read.size() - 1 : failure;
    const QList<KnownMessage> known = messages + commonMessages;
    LastWords words{.fatal = read[last], .known = knownMessageIn(read[last], known)};

    // The cause may stand in an error just before the fatal line, or in the trace after it.
    for (qsizetype place = read.size() - 1; !words.known && place >= std::max<qsizetype>(0, last - nearby); --place) {
        if (read[place].level != Level::Routine && (words.known = knownMessageIn(read[place], known)))
            words.knownIn = read[place];
    }
    return words;
}

QString quotation(const QString& text, qsizetype longest)
{
    const QString line = masked(text).simplified();
    return u'"' + (line.size() > longest ? line.left(longest) + u'…' : line) + u'"';
}

} // namespace tidewatch

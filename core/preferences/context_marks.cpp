#include "core/preferences/context_marks.h"

#include "core/base/names.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QLockFile>
#include <QSaveFile>
#include <QStandardPaths>
#include <QTextStream>

#include <filesystem>

namespace tidewatch {
namespace {

constexpr int marksVersion = 1;
constexpr qint64 largestMarksFile = 4 << 20;

constexpr Named<ContextColor> contextColorNames[] = {
    {ContextColor::None, "none"},     {ContextColor::Red, "red"},   {ContextColor::Orange, "orange"},
    {ContextColor::Green, "green"},   {ContextColor::Teal, "teal"}, {ContextColor::Blue, "blue"},
    {ContextColor::Purple, "purple"},
};

Error unusableMarks(const QString& cause)
{
    return {Error::Kind::Input, u"reading "_s + contextMarksPath(), cause,
            u"It says which contexts are read-only, so nothing is written to any until you fix or remove it."_s};
}

// Strict about `readOnly`, since a misspelt mark must not read as no mark.
Result<ContextMarks> parseMarks(const QByteArray& text)
{
    QJsonParseError problem{};
    const QJsonObject root = QJsonDocument::fromJson(text, &problem).object();
    if (problem.error != QJsonParseError::NoError) {
        return unusableMarks(u"it is not JSON: %1 on line %2"_s.arg(problem.errorString())
                                 .arg(text.left(problem.offset).count('\n') + 1));
    }
    if (root["version"_L1].toDouble() > marksVersion)
        return unusableMarks(u"a newer Tidewatch wrote it"_s);
    if (root["version"_L1].toInt() != marksVersion || !root["contexts"_L1].isArray())
        return unusableMarks(u"it needs \"version\": 1 and a list \"contexts\""_s);

    ContextMarks marks;
    const QJsonArray entries = root["contexts"_L1].toArray();
    for (const QJsonValue entry : entries) {
        const QString name = entry["name"_L1].toString();
        if (name.isEmpty() || !entry["readOnly"_L1].isBool())
            return unusableMarks(
                u"entry %1 needs a \"name\", and \"readOnly\" as true or false"_s.arg(marks.size() + 1));
        if (marks.contains(name))
            return unusableMarks(u"it lists the context \"%1\" twice"_s.arg(name));
        marks[name] = {entry["readOnly"_L1].toBool(),
                       valueIn(contextColorNames, entry["color"_L1].toString()).value_or(ContextColor::None)};
    }
    return marks;
}

QByteArray marksAsJson(const ContextMarks& marks)
{
    QJsonArray entries;
    for (const auto& [name, mark] : marks.asKeyValueRange()) {
        if (mark != ContextMark())
            entries.append(QJsonObject{{"name", name}, {"readOnly", mark.readOnly}, {"color", toString(mark.color)}});
    }
    return QJsonDocument(QJsonObject{{"version", marksVersion}, {"contexts", entries}}).toJson();
}

} // namespace

QString toString(ContextColor color)
{
    return nameIn(contextColorNames, color);
}

QString contextMarksPath()
{
    return QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) + "/tidewatch/contexts.json";
}

Result<ContextMarks> loadContextMarks()
{
    QFile file(contextMarksPath());
    // QFile::exists() would also say no to a broken link, and to a file in a folder that may not be read.
    std::error_code ignored;
    if (symlink_status(file.filesystemFileName(), ignored).type() == std::filesystem::file_type::not_found)
        return ContextMarks();
    if (!file.open(QIODevice::ReadOnly))
        return unusableMarks(file.errorString());
    if (file.size() > largestMarksFile)
        return unusableMarks(u"it is larger than 4 MiB"_s);
    return parseMarks(QTextStream(&file).read(largestMarksFile).toUtf8());
}

Result<> changeContextMarks(const ContextMarks& changed)
{
    const QString path = contextMarksPath();
    const Error unwritable{Error::Kind::Input, u"saving "_s + path, u"the file cannot be written"_s};
    // Another window may be changing the mark of another context.
    QLockFile lock(path + ".lock");
    if (!QDir().mkpath(QFileInfo(path).path()) || !lock.tryLock(2000))
        return unwritable;
    Result<ContextMarks> marks = loadContextMarks();
    if (!marks)
        return marks.error();
    marks->insert(changed);
    QSaveFile file(path);
    if (!file.open(QIODevice::WriteOnly) || file.write(marksAsJson(*marks)) < 0 || !file.commit())
        return unwritable;
    return {};
}

} // namespace tidewatch

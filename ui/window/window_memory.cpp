#include "ui/window/window_memory.h"

#include "ui/kit/settings.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QSaveFile>
#include <QTextStream>

namespace tidewatch {
namespace {

constexpr int memoryVersion = 1;

QJsonObject storedMemory()
{
    constexpr qint64 largest = 1 << 20;
    QFile file(windowMemoryPath());
    if (!file.open(QIODevice::ReadOnly))
        return {};
    return QJsonDocument::fromJson(QTextStream(&file).read(largest).toUtf8()).object();
}

TableView::Arrangement arrangementFrom(const QJsonValue& table)
{
    TableView::Arrangement arrangement{.order = table["order"_L1].toVariant().toStringList(),
                                       .sortedBy = table["sortedBy"_L1].toString(),
                                       .descending = table["descending"_L1].toBool()};
    const QJsonObject widths = table["widths"_L1].toObject();
    for (const QString& title : widths.keys())
        arrangement.widths[title] = widths[title].toInt();
    return arrangement;
}

QJsonObject arrangementAsJson(const TableView::Arrangement& arrangement)
{
    QJsonObject widths;
    for (const auto& [title, width] : arrangement.widths.asKeyValueRange())
        widths[title] = width;
    return {{"order", QJsonArray::fromStringList(arrangement.order)},
            {"widths", widths},
            {"sortedBy", arrangement.sortedBy},
            {"descending", arrangement.descending}};
}

} // namespace

QString windowMemoryPath()
{
    return QFileInfo(settingsPath()).dir().filePath(u"window.json"_s);
}

WindowMemory loadWindowMemory()
{
    const QJsonObject root = storedMemory();
    if (root["version"_L1].toInt() != memoryVersion)
        return {};
    const QJsonValue contexts = root["contexts"_L1];
    WindowMemory memory{.contexts
                        = {contexts["names"_L1].toVariant().toStringList(),
                           contexts["kubeconfigVariable"_L1].toString(), contexts["kubectlContext"_L1].toString()},
                        .filter = root["filter"_L1].toString()};
    const QJsonObject tables = root["tables"_L1].toObject();
    for (const QString& name : tables.keys())
        memory.tables[name] = arrangementFrom(tables[name]);
    return memory;
}

void saveWindowMemory(const WindowMemory& memory)
{
    if (storedMemory().value("version"_L1).toInt() > memoryVersion)
        return;
    QJsonObject tables;
    for (const auto& [name, arrangement] : memory.tables.asKeyValueRange())
        tables[name] = arrangementAsJson(arrangement);
    const QJsonObject contexts{{"names", QJsonArray::fromStringList(memory.contexts.names)},
                               {"kubeconfigVariable", memory.contexts.kubeconfigVariable},
                               {"kubectlContext", memory.contexts.kubectlContext}};
    const QJsonObject root{
        {"version", memoryVersion}, {"contexts", contexts}, {"filter", memory.filter}, {"tables", tables}};
    QSaveFile file(windowMemoryPath());
    if (QDir().mkpath(QFileInfo(file.fileName()).path()) && file.open(QIODevice::WriteOnly)) {
        file.write(QJsonDocument(root).toJson());
        file.commit();
    }
}

} // namespace tidewatch

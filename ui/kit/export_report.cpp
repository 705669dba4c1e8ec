#include "ui/kit/export_report.h"

#include "core/report/report.h"
#include "core/report/story.h"
#include "core/report/timeline_report.h"
#include "ui/kit/fleet.h"

#include <QFileDialog>
#include <QRegularExpression>
#include <QSaveFile>

namespace tidewatch {
namespace {

struct ExportFormat {
    QString filter;
    QStringList suffixes;
    std::function<QString()> render;
};

/// The arguments are what toHtml() and toMarkdown() take.
template <typename First, typename... Rest>
QList<ExportFormat> formatsOf(const First& first, const Rest&... rest)
{
    return {
        {u"Web page (*.html)"_s, {"html", "htm"}, [=] { return toHtml(first, rest...); }},
        {u"Markdown (*.md)"_s, {"md", "markdown"}, [=] { return toMarkdown(first, rest...); }},
        {u"JSON (*.json)"_s, {"json"}, [=] { return jsonText(toJson(first)); }},
    };
}

const ExportFormat& formatFor(const QList<ExportFormat>& formats, const QString& path, const QString& filter)
{
    const ExportFormat* chosen = &formats.first();
    for (const ExportFormat& format : formats) {
        if (format.suffixes.contains(QFileInfo(path).suffix(), Qt::CaseInsensitive))
            return format;
        if (format.filter == filter)
            chosen = &format;
    }
    return *chosen;
}

QString suggestedName(const QString& subject, Time time)
{
    // The name of a context may hold slashes and colons.
    static const QRegularExpression unsafe(u"[^A-Za-z0-9]+"_s);
    constexpr qsizetype longest = 60;
    return u"tidewatch %1 %2"_s.arg(subject.right(longest), formatTime(time).section(u'T', 0, 0))
        .replace(unsafe, u"-"_s);
}

Reports reportsOf(const Fleet& fleet)
{
    Reports reports;
    for (const SessionLink* link : fleet.links()) {
        reports.append(reportOf(link->state()));
        if (reports.last().failure)
            reports.last().context = link->name();
    }
    return reports;
}

void askAndSave(const QList<ExportFormat>& formats, const QString& name, QWidget* parent, const ExportFailed& failed)
{
    auto* dialog = new QFileDialog(parent, u"Export a report"_s);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    QStringList filters;
    for (const ExportFormat& format : formats)
        filters.append(format.filter);
    dialog->setNameFilters(filters);

    const auto followFilter = [dialog, formats](const QString& filter) {
        dialog->setDefaultSuffix(formatFor(formats, {}, filter).suffixes.first());
    };
    followFilter(filters.first());
    QObject::connect(dialog, &QFileDialog::filterSelected, dialog, followFilter);
    dialog->selectFile(name + u'.' + dialog->defaultSuffix());

    QObject::connect(dialog, &QFileDialog::fileSelected, parent, [dialog, formats, failed](const QString& path) {
        const QByteArray content = formatFor(formats, path, dialog->selectedNameFilter()).render().toUtf8();
        QSaveFile file(path);
        if (!file.open(QIODevice::WriteOnly) || file.write(content) < 0 || !file.commit())
            failed({Error::Kind::Input, u"saving the report to "_s + path, file.errorString(),
                    u"Choose another place."_s});
    });
    dialog->open();
}

} // namespace

void exportReport(const Fleet& fleet, QWidget* parent, const ExportFailed& failed)
{
    const Reports reports = reportsOf(fleet);
    const QString subject = reports.size() == 1 ? reports.first().context : u"fleet"_s;
    askAndSave(formatsOf(reports), suggestedName(subject, reports.first().time), parent, failed);
}

void exportDatabase(const State& state, const ObjectRef& database, QWidget* parent, const ExportFailed& failed)
{
    const timeline::Excerpt past = timeline::excerptOf(state, timeline::lastDayOf(database, true, state.now()));
    askAndSave(formatsOf(storyOf(state, database), past), suggestedName(database.path(), state.now()), parent, failed);
}

} // namespace tidewatch

#include "ui/window/export_report.h"

#include "core/report/report.h"
#include "ui/kit/fleet.h"

#include <QFileDialog>
#include <QRegularExpression>
#include <QSaveFile>

namespace tidewatch {
namespace {

struct ExportFormat {
    QString filter;
    QStringList suffixes;
    QString (*render)(const Reports&);
};

const QList<ExportFormat>& exportFormats()
{
    static const QList<ExportFormat> formats{
        {u"Web page (*.html)"_s, {"html", "htm"}, toHtml},
        {u"Markdown (*.md)"_s, {"md", "markdown"}, toMarkdown},
        {u"JSON (*.json)"_s, {"json"}, [](const Reports& reports) { return jsonText(toJson(reports)); }},
    };
    return formats;
}

const ExportFormat& formatFor(const QString& path, const QString& filter)
{
    const ExportFormat* chosen = &exportFormats().first();
    for (const ExportFormat& format : exportFormats()) {
        if (format.suffixes.contains(QFileInfo(path).suffix(), Qt::CaseInsensitive))
            return format;
        if (format.filter == filter)
            chosen = &format;
    }
    return *chosen;
}

QString suggestedName(const Reports& reports)
{
    // The name of a context may hold slashes and colons.
    static const QRegularExpression unsafe(u"[^A-Za-z0-9]+"_s);
    constexpr qsizetype longest = 60;
    const QString subject = reports.size() == 1 ? reports.first().context.right(longest) : u"fleet"_s;
    return u"tidewatch %1 %2"_s.arg(subject, formatTime(reports.first().time).section(u'T', 0, 0))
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

} // namespace

void exportReport(const Fleet& fleet, QWidget* parent, const std::function<void(const Error&)>& failed)
{
    const Reports reports = reportsOf(fleet);
    auto* dialog = new QFileDialog(parent, u"Export a report"_s);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    QStringList filters;
    for (const ExportFormat& format : exportFormats())
        filters.append(format.filter);
    dialog->setNameFilters(filters);

    const auto followFilter
        = [dialog](const QString& filter) { dialog->setDefaultSuffix(formatFor({}, filter).suffixes.first()); };
    followFilter(filters.first());
    QObject::connect(dialog, &QFileDialog::filterSelected, dialog, followFilter);
    dialog->selectFile(suggestedName(reports) + u'.' + dialog->defaultSuffix());

    QObject::connect(dialog, &QFileDialog::fileSelected, parent, [dialog, reports, failed](const QString& path) {
        const QByteArray content = formatFor(path, dialog->selectedNameFilter()).render(reports).toUtf8();
        QSaveFile file(path);
        if (!file.open(QIODevice::WriteOnly) || file.write(content) < 0 || !file.commit())
            failed({Error::Kind::Input, u"saving the report to "_s + path, file.errorString(),
                    u"Choose another place."_s});
    });
    dialog->open();
}

} // namespace tidewatch

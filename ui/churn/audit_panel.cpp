#include "ui/churn/audit_panel.h"

#include "core/base/text.h"
#include "ui/churn/audit_loader.h"
#include "ui/churn/audit_ranking.h"
#include "ui/widgets/button.h"
#include "ui/widgets/empty_state.h"
#include "ui/widgets/layout.h"
#include "ui/widgets/notice.h"
#include "ui/widgets/table_view.h"

#include <QFileDialog>
#include <QProgressBar>
#include <QStackedWidget>

namespace tidewatch {
namespace {

QString describeLog(const QStringList& paths, const AuditReport& report)
{
    QStringList names;
    for (const QString& path : paths)
        names.append(QFileInfo(path).fileName());
    QStringList parts{listed(names, 3)};
    if (report.firstWrite && report.lastWrite)
        parts.append(u"%1 from %2"_s.arg(describeDuration(*report.lastWrite - *report.firstWrite),
                                         formatTime(*report.firstWrite)));
    if (report.skippedLines > 0)
        parts.append(counted(report.skippedLines, u"entry"_s, u"entries"_s) + " skipped");
    return parts.join(u"  ·  "_s);
}

} // namespace

AuditPanel::AuditPanel(PageHost& host)
    : m_loader(new AuditLoader(this))
    , m_states(new QStackedWidget)
    , m_start(new EmptyState)
    , m_reading(new EmptyState)
    , m_progress(new QProgressBar)
    , m_summary((new Label({}, TextStyle::Strong))->oneLine())
    , m_files((new Label({}, TextStyle::Small, Ink::Muted))->oneLine())
    , m_error(new Notice)
    , m_outcomes(new QStackedWidget)
    , m_nothing(new EmptyState)
    , m_ranking(new AuditRanking(host))
    , m_results(makeResults())
{
    m_start->setObjectName("auditStart");
    m_start->set(u"file"_s, u"Find the writes that no watch can see"_s,
                 u"Empty patches and refused writes change nothing, so only the audit log shows them. Drop the API "
                 "server's log here, or a JSON export from EKS, GKE or AKS. It stays on this computer."_s);
    m_start->addButton(makeOpenButton(true));
    setUpReading();

    m_states->addWidget(m_start);
    m_states->addWidget(m_reading);
    m_states->addWidget(m_results);
    vbox(0, this)->addWidget(m_states);
    connect(m_loader, &AuditLoader::finished, this, &AuditPanel::showReport);
    connect(m_loader, &AuditLoader::failed, this, &AuditPanel::showError);
}

QWidget* AuditPanel::makeResults()
{
    m_summary->setObjectName("auditSummary");
    m_error->setObjectName("auditError");
    m_nothing->setObjectName("auditNothing");
    auto* words = vbox({m_summary, m_files}, 2);
    auto* titleLine = hbox({{words, 1}, makeOpenButton(false)}, space::large);
    auto* top = vbox({m_error, titleLine});
    top->setContentsMargins(space::page, space::small, space::page, space::small);

    m_outcomes->addWidget(m_nothing);
    m_outcomes->addWidget(m_ranking);
    return asWidget(vbox({top, {m_outcomes, 1}}, 0));
}

void AuditPanel::setUpReading()
{
    auto* cancel = new Button("cancelAudit", u"Cancel"_s);
    connect(cancel, &Button::clicked, this, [this] {
        m_loader->cancel();
        showOutcome();
    });
    m_progress->setRange(0, AuditLoader::progressSteps);
    m_progress->setAccessibleName(u"Progress"_s);
    m_reading->addContent(m_progress);
    m_reading->addButton(cancel);
    connect(m_loader, &AuditLoader::progressed, this, [this](const QString& path, int step) {
        m_reading->set(u"file"_s, u"Reading the audit log"_s, QFileInfo(path).fileName(), Tone::Busy);
        m_progress->setValue(step);
    });
}

Button* AuditPanel::makeOpenButton(bool primary)
{
    auto* open = new Button(primary ? "openAudit" : "openOtherAudit", u"Open audit logs…"_s,
                            primary ? Button::Role::Primary : Button::Role::Normal);
    connect(open, &Button::clicked, this, &AuditPanel::chooseFiles);
    return open;
}

void AuditPanel::chooseFiles()
{
    auto* dialog = new QFileDialog(this, u"Open audit logs"_s,
                                   m_paths.isEmpty() ? QString() : QFileInfo(m_paths.first()).path());
    dialog->setFileMode(QFileDialog::ExistingFiles);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QFileDialog::filesSelected, this, &AuditPanel::openFiles);
    dialog->open();
}

void AuditPanel::openFiles(const QStringList& paths)
{
    m_paths = paths;
    if (paths.isEmpty()) {
        m_loader->cancel();
        m_report.reset();
        return showOutcome();
    }
    m_error->clear();
    m_progress->setValue(0);
    m_reading->set(u"file"_s, u"Reading the audit log"_s, QFileInfo(paths.first()).fileName(), Tone::Busy);
    m_states->setCurrentWidget(m_reading);
    m_loader->start(paths);
}

void AuditPanel::setFilter(const QString& text)
{
    m_filter = text.trimmed();
    m_ranking->table()->setFilterText(text);
    if (!m_loader->isReading())
        showOutcome();
}

void AuditPanel::showReport(const AuditReport& report)
{
    m_report = report;
    m_summary->setText(report.summary());
    m_files->setText(describeLog(m_paths, report));
    m_ranking->setReport(report);
    showOutcome();
}

void AuditPanel::showError(const Error& error)
{
    const QString title = u"The audit log could not be read"_s;
    const QString text = (capitalized(error.message()) + ". " + error.hint).trimmed();
    if (m_report)
        m_error->set(Tone::Critical, title, text);
    else
        m_start->set(u"file"_s, title, text, Tone::Critical);
    showOutcome();
}

void AuditPanel::showOutcome()
{
    m_states->setCurrentWidget(m_report ? m_results : m_start);
    if (!m_report)
        return;
    if (m_ranking->table()->model()->rowCount() > 0)
        return m_outcomes->setCurrentWidget(m_ranking);

    const QStringList& notes = m_report->notes;
    if (!m_report->findings.isEmpty()) {
        m_nothing->setFilteredOut(m_filter, m_ranking->table()->rows()->totalRows());
    } else if (notes.isEmpty()) {
        m_nothing->set(u"check"_s, u"No wasted writes"_s,
                       u"The log holds no empty patch, and no run of unchanged or refused writes."_s, Tone::Good);
    } else {
        // The notes on single files come first, and may be many.
        m_nothing->set(u"file"_s, u"No wasted writes in what the log shows"_s,
                       notes.last(std::min<qsizetype>(notes.size(), 6)).join(u"\n\n"_s), Tone::Unknown);
    }
    m_outcomes->setCurrentWidget(m_nothing);
}

} // namespace tidewatch

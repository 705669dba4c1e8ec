#include "ui/churn/audit_ranking.h"

#include "core/base/text.h"
#include "ui/kit/finding_view.h"
#include "ui/widgets/table_view.h"

namespace tidewatch {
namespace {

/// More rows than anyone reads, and few enough to lay out without a pause.
constexpr qsizetype mostWasteRows = 5000;

} // namespace

AuditRanking::AuditRanking(PageHost& host)
    : QSplitter(Qt::Vertical)
    , m_rows(new KeyedModel<WasteRow>(wasteTable(), this))
    , m_table(new TableView(m_rows))
    , m_detail(new FindingView(host))
{
    m_table->setObjectName("auditTable");
    m_table->setAccessibleName(u"Wasted writes"_s);
    setHandleWidth(1);
    setChildrenCollapsible(false);
    addWidget(m_table);
    addWidget(m_detail);
    connect(this, &QSplitter::splitterMoved, this, [this] { m_splitByUser = true; });
    connect(m_table, &TableView::currentRowChanged, this, &AuditRanking::showCurrent);
}

void AuditRanking::setReport(const AuditReport& report)
{
    m_notes = report.notes;
    if (report.findings.size() > mostWasteRows) {
        m_notes.prepend(u"The table shows the first %1. kubectl tidewatch audit lists all %2."_s.arg(
            counted(mostWasteRows, u"row"_s), counted(report.findings.size(), u"row"_s)));
    }
    m_rows->replacePart({}, wasteRows(report, mostWasteRows));
    m_table->settle();
    if (const QModelIndexList shown = m_table->shownRows(); !shown.isEmpty())
        m_table->setCurrentIndex(shown.first());
    m_table->scrollToTop();
    showCurrent();
    fitTable();
}

void AuditRanking::showCurrent()
{
    if (const WasteRow* row = m_rows->rowAt(m_table->currentIndex())) {
        const Finding& waste = row->finding;
        // It has no links and is not copied with a context: the log may be another cluster's.
        m_detail->present({.tone = toneOf(waste.severity),
                           .badge = verdictInWords(waste.verdict),
                           .sentence = waste.summary,
                           .evidence = waste.evidence + m_notes,
                           .advice = waste.advice});
    }
}

void AuditRanking::resizeEvent(QResizeEvent* event)
{
    QSplitter::resizeEvent(event);
    fitTable();
}

void AuditRanking::fitTable()
{
    const int tableHeight = std::min(m_table->fullHeight(), height() * 3 / 5);
    if (!m_splitByUser)
        setSizes({tableHeight, height() - tableHeight - handleWidth()});
}

} // namespace tidewatch

#include "ui/churn/audit_ranking.h"

#include "core/base/text.h"
#include "ui/widgets/layout.h"
#include "ui/widgets/table_view.h"

#include <QScrollArea>

namespace tidewatch {
namespace {

/// More rows than anyone reads, and few enough to lay out without a pause.
constexpr qsizetype mostWasteRows = 5000;

} // namespace

AuditRanking::AuditRanking(QWidget* parent)
    : QSplitter(Qt::Vertical, parent)
    , m_rows(new KeyedModel<WasteRow>(wasteTable(), this))
    , m_table(new TableView(m_rows))
    , m_sentence(new Label({}, TextStyle::Lead))
    , m_columns(hbox(2 * space::large))
{
    m_table->setObjectName("auditTable");
    m_table->setAccessibleName(u"Wasted writes"_s);
    m_sentence->setObjectName("auditSentence");

    auto* detail = new QWidget;
    detail->setObjectName("auditDetail");
    auto* lines = vbox(space::large, detail);
    lines->setContentsMargins(space::page, space::large, space::page, space::large);
    lines->addWidget(m_sentence);
    lines->addLayout(m_columns);
    lines->addStretch(1);

    setHandleWidth(1);
    setChildrenCollapsible(false);
    addWidget(m_table);
    addWidget(scrolling(detail));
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
    const WasteRow* row = m_rows->rowAt(m_table->currentIndex());
    m_sentence->setText(row ? row->finding.summary : QString());
    clearLayout(m_columns);
    if (!row)
        return;

    auto* left = vbox(space::large);
    left->addWidget(section(u"How we know"_s, bulletList(row->finding.evidence)));
    auto* right = vbox(space::large);
    right->addWidget(section(u"What to do"_s, new Label(row->finding.advice)));
    if (!m_notes.isEmpty())
        right->addWidget(section(u"About this log"_s, bulletList(m_notes)));
    for (QBoxLayout* column : {left, right}) {
        column->addStretch(1);
        m_columns->addLayout(column, 1);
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

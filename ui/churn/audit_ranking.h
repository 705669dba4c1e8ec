#pragma once

#include "models/audit/waste_table.h"

#include <QSplitter>

namespace tidewatch {

class FindingView;
class PageHost;
class TableView;

/// The table of wasted writes, above the evidence and advice for its current row.
class AuditRanking : public QSplitter {
public:
    explicit AuditRanking(PageHost& host);

    void setReport(const AuditReport& report);
    TableView* table() const { return m_table; }

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void showCurrent();
    void fitTable();

    KeyedModel<WasteRow>* m_rows;
    TableView* m_table;
    FindingView* m_detail;
    QStringList m_notes;
    bool m_splitByUser = false;
};

} // namespace tidewatch

#pragma once

#include "models/audit/waste_table.h"

#include <QSplitter>

class QBoxLayout;

namespace tidewatch {

class Label;
class TableView;

/// The table of wasted writes, above the evidence and advice for its current row.
class AuditRanking : public QSplitter {
public:
    explicit AuditRanking(QWidget* parent = nullptr);

    void setReport(const AuditReport& report);
    TableView* table() const { return m_table; }

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void showCurrent();
    void fitTable();

    KeyedModel<WasteRow>* m_rows;
    TableView* m_table;
    Label* m_sentence;
    QBoxLayout* m_columns;
    QStringList m_notes;
    bool m_splitByUser = false;
};

} // namespace tidewatch

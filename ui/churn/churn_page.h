#pragma once

#include "models/churn/churn_table.h"
#include "ui/kit/table_page.h"
#include "ui/kit/timeline_reader.h"

class QMenu;

namespace tidewatch {

class AuditPanel;
class ChangeView;
class ChurnGraph;
class FindingView;
class JournalReader;

/// What is changing and who changes it, and beside that what only an audit log can show.
class ChurnPage : public TablePage {
public:
    static constexpr char view[] = "churn";

    explicit ChurnPage(PageHost& host);

    void setFilter(const QString& text) override;
    bool isReady() const override { return m_hasAuditLog || Page::isReady(); }
    bool takesFiles() const override { return true; }
    void openFiles(const QStringList& paths) override;
    void chooseFiles() override;
    Picture makePicture(PageHost& host) override;

protected:
    void updatePart(const QString& part, const PartReport& report) override;
    void partsUpdated() override;
    void showCurrent() override;

private:
    const ChurnRow* currentRow() const { return m_model->rowAt(table()->currentIndex()); }
    QWidget* makeGraph();
    void showChange();
    QList<Time> fixesOf(const ObjectRef& object) const;
    void fillMuteMenu(QMenu& menu);
    void setMuted(const Mute& mute, bool muted);

    KeyedModel<ChurnRow>* m_model;
    FindingView* m_detail;
    ChurnGraph* m_graph;
    ChangeView* m_change;
    AuditPanel* m_audit;
    JournalReader* m_journal;
    TimelineReader m_past;
    bool m_hasAuditLog = false;
};

} // namespace tidewatch

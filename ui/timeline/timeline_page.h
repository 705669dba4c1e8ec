#pragma once

#include "models/timeline/entry_table.h"
#include "ui/kit/table_page.h"
#include "ui/kit/timeline_reader.h"

class QComboBox;

namespace tidewatch {

class Button;
class FindingView;
class LanesView;
class Notice;

/// What happened to each database, also before this window was opened.
class TimelinePage : public TablePage {
public:
    static constexpr char view[] = "timeline";

    explicit TimelinePage(PageHost& host);

    void refresh(const QStringList& changedParts) override;
    void setFilter(const QString& text) override;

protected:
    void showCurrent() override;
    void showEvent(QShowEvent* event) override;

private:
    Duration reach() const;
    void read();
    void showLanes();
    void showEntries();
    void showProblem();
    void exportSelected();

    TimelineReader m_reader;
    QString m_filterText;
    std::optional<Error> m_exportProblem;
    KeyedModel<timeline::Entry>* m_model;
    FindingView* m_detail;
    QBoxLayout* m_fields;
    QString m_fieldsShown;
    LanesView* m_lanes;
    Notice* m_problem;
    Button* m_showAll;
    Button* m_export;
    QComboBox* m_reach;
};

} // namespace tidewatch

#pragma once

#include "models/journal_table.h"
#include "ui/kit/journal_reader.h"
#include "ui/kit/table_page.h"

namespace tidewatch {

class FindingView;
class Notice;

/// Every confirmed fix, from this program and from the plugin, in any context.
class JournalPage : public TablePage {
public:
    static constexpr char view[] = "journal";

    explicit JournalPage(PageHost& host);

    /// The runs that wait to be finished.
    PageCount count() const override { return m_unfinished; }
    bool isReady() const override { return true; }

protected:
    void showCurrent() override;

private:
    void showJournal();
    void showSteps(const JournalRun& run);

    JournalReader m_reader;
    PageCount m_unfinished;
    KeyedModel<JournalRow>* m_model;
    FindingView* m_detail;
    Notice* m_problem;
    QBoxLayout* m_steps;
    QStringList m_stepsShown; ///< what the cards say, so that they are rebuilt only when it changes
};

} // namespace tidewatch

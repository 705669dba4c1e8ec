#pragma once

#include "models/problems/problems_model.h"
#include "ui/kit/finding_view.h"
#include "ui/kit/table_page.h"
#include "ui/kit/timeline_reader.h"
#include "ui/problems/context_host.h"

class QStackedWidget;

namespace tidewatch {

class Notice;

/// Every finding of every open context, with effects folded under their cause. Its pictures are the other pages'.
class ProblemsPage : public TablePage {
public:
    static constexpr char view[] = "problems";

    explicit ProblemsPage(PageHost& host);
    ~ProblemsPage() override;

    /// It follows every context by itself, whichever is in focus.
    void refresh(const QStringList& changedParts) override;
    PageCount count() const override;
    bool isReady() const override { return spansContexts() || Page::isReady(); }
    bool spansContexts() const override { return host().fleet().hasSeveral(); }
    bool shows(const ObjectRef& /*object*/) const override { return false; }
    bool showsFinding(const Finding& /*finding*/) const override { return true; }
    void revealFinding(const Finding& finding) override { select(host().link(), finding); }

protected:
    void partsUpdated() override;
    void showCurrent() override;
    QList<RowAction> rowActions() override;

private:
    /// A detail pane for each page that has a picture.
    struct Pane {
        const Page* page;
        Picture picture;
        FindingView* view;
    };

    void follow(const SessionLink& link, const QStringList& changedParts);
    void select(const SessionLink& link, const Finding& finding);
    void describeEmptiness(const QStringList& blindSpots);
    void addChangesBefore(const Finding& finding, Explanation& explanation);
    void makePanes();
    FindingView* drawPicture(const Finding& finding, Explanation& explanation);

    ContextHost m_rowHost;
    ProblemsModel* m_model;
    QStackedWidget* m_details;
    FindingView* m_plain;
    Notice* m_blindSpots;
    QList<Pane> m_panes;
    TimelineReader m_past;
    QSet<const SessionLink*> m_loaded;
};

} // namespace tidewatch

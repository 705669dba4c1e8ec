#pragma once

#include "ui/kit/page.h"
#include "ui/widgets/label.h"
#include "ui/widgets/table_view.h"

#include <QPointer>

class QBoxLayout;
class QSplitter;
class QStackedWidget;
class QTabBar;

namespace tidewatch {

class EmptyState;
class Notice;

/// A title, a table, and below it the detail of the current row. A page calls setUp() in its constructor, fills its
/// model in updatePart(), and its detail in showCurrent(). docs/contributing.md has an example.
class TablePage : public Page {
    Q_OBJECT
public:
    void refresh(const QStringList& changedParts) override;
    void setFilter(const QString& text) override;
    /// The findings of the rules that belong to this page.
    PageCount count() const override;
    bool shows(const ObjectRef& object) const override;
    void reveal(const ObjectRef& object) override;

    TableView* table() const { return m_table; }

protected:
    struct Parts {
        RowModel* model;
        QWidget* detail;    ///< may be null
        QString purpose;    ///< a few words beside the title
        QString emptyTitle; ///< "No expansion is under way"
        QString emptyText;  ///< what would show here
        /// Optional. The objects that a part gives rows for, so that links to them work before those are filled in.
        std::function<QList<ObjectRef>(const PartReport&)> objectsIn;
        bool large = false; ///< it has a row for every object of a kind, and is filled only while it is in sight
        bool asksAboutAllInSight = false; ///< the sources are asked about every row in sight, not just the current one
    };

    /// A gap in what those rules read gets a banner, and an empty table then promises nothing.
    TablePage(const char* view, PageHost& host, const QList<Rule>& rules = {});
    void setUp(const Parts& parts);

    /// Replace the model's rows of one namespace. One that is gone has an empty report.
    virtual void updatePart(const QString& /*part*/, const PartReport& /*report*/) { }
    /// After the last updatePart() of a refresh: the place for totals.
    virtual void partsUpdated() { }
    /// Show table()->currentIndex(), which may be invalid. Called when it moves, and after every refresh while the
    /// page is in sight, so leave alone what has not changed.
    virtual void showCurrent() { }
    /// The fixes that the detail offers, then the other places that show the row's object.
    virtual QList<RowAction> rowActions();

    // All of these come after setUp().
    /// Replaces the words beside the title.
    void setSummary(const QString& text, Ink ink = Ink::Muted);
    /// Replaces what an empty table says.
    void setEmptyState(const QString& title, const QString& text, Tone tone);
    /// Calls showCurrent() each second while in sight, for what has to keep counting when nothing changes.
    void showCurrentEachSecond();
    /// At the right of the title.
    void addTool(QWidget* tool);
    /// Between the title and the table.
    void addAboveTable(QWidget* widget);
    /// Puts tabs beside the title: `tableTitle` for the table and its detail, `title` for `widget`.
    void addTab(const QString& tableTitle, const QString& title, QWidget* widget);
    /// Null for the table.
    void showTab(QWidget* widget);
    /// After changing the model other than in updatePart().
    void rowsChanged();

    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    const PartReport& reportOf(const QString& part) const;
    void countFindings(const QString& part);
    void dropRows();
    bool rests() const { return m_parts.large && !isVisible(); }
    void proceed();
    void paceParts();
    void takeInParts(qsizetype most);
    void showGaps();
    void showEmptyState();
    void fitTable();
    void lookAtRows();

    Parts m_parts{};
    QPointer<QObject> m_session;
    QSet<QString> m_filled; ///< the parts that may have rows
    QStringList m_batch;    ///< the changed parts that are being taken in
    QStringList m_waiting;  ///< those that changed since
    QTimer m_pacer;
    QTimer m_scrolled;
    QList<ObjectRef> m_lookedAt;
    std::unique_ptr<QObject> m_looking; ///< the session asks its sources about those for as long as this lives
    QString m_filter;                   ///< a page out of sight applies it when it is shown
    QHash<QString, PageCount> m_counts;
    Tone m_emptyTone = Tone::Neutral;
    bool m_filledOnce = false;
    bool m_hasGaps = false;
    bool m_splitByUser = false;

    QBoxLayout* m_titleLine;
    Label* m_summary;
    Label* m_filtered;
    QTabBar* m_tabBar;
    QStackedWidget* m_tabs;
    QBoxLayout* m_aboveTable;
    Notice* m_gaps;
    QStackedWidget* m_content;
    EmptyState* m_empty;
    QSplitter* m_splitter;
    TableView* m_table = nullptr;
};

} // namespace tidewatch

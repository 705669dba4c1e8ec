#pragma once

#include "models/fleet/fleet_tables.h"
#include "ui/kit/page.h"

class QStackedWidget;

namespace tidewatch {

class Button;
class EmptyState;
class Label;
class TableView;

/// Every open context, and the clusters and findings of all in one table. It is empty unless there are several.
class FleetPage : public Page {
public:
    static constexpr char view[] = "fleet";

    explicit FleetPage(PageHost& host);

    /// The page follows every link by itself, whichever is in focus.
    void refresh(const QStringList& /*changedParts*/) override { }
    void setFilter(const QString& text) override;
    PageCount count() const override;
    bool shows(const ObjectRef& /*object*/) const override { return false; }
    void reveal(const ObjectRef& /*object*/) override { }
    bool isReady() const override { return true; }
    bool isOffered() const override;
    bool spansContexts() const override { return true; }

private:
    struct PartTally {
        int clusters = 0;
        PageCount findings;
        PageCount troubles; ///< findings and clusters that need a look
    };
    /// What the tables hold of one link.
    struct Shown {
        ContextRow row;
        QHash<QString, PartTally> parts;
        PageCount troubles;
    };

    void layOut();
    QWidget* makeFooter();
    void follow(const SessionLink& link, QStringList changedParts);
    void replaceParts(const SessionLink& link, Shown& shown, const QStringList& parts);
    void forget(const SessionLink& link);
    void showTotals();
    void showCurrent();
    void openCurrent();

    const Fleet& m_fleet;
    QHash<const SessionLink*, Shown> m_shown;
    QString m_filter;
    KeyedModel<ContextRow>* m_contexts;
    KeyedModel<FleetRow>* m_rows;

    Label* m_summary;
    Label* m_filtered;
    TableView* m_contextTable;
    TableView* m_table;
    QStackedWidget* m_content;
    EmptyState* m_empty;
    Label* m_sentence;
    Button* m_open;
};

} // namespace tidewatch

#pragma once

#include "models/fleet/fleet_tables.h"
#include "ui/kit/table_page.h"

namespace tidewatch {

/// Every open context, and the databases of all in one table. It is empty unless there are several.
class FleetPage : public TablePage {
public:
    static constexpr char view[] = "fleet";

    explicit FleetPage(PageHost& host);

    /// The page follows every link by itself, whichever is in focus.
    void refresh(const QStringList& /*changedParts*/) override { }
    /// The contexts that are in trouble themselves.
    PageCount count() const override;
    bool shows(const ObjectRef& /*object*/) const override { return false; }
    bool isReady() const override { return true; }
    bool isOffered() const override;
    bool spansContexts() const override { return true; }

protected:
    QList<RowAction> rowActions() override;

private:
    /// What the tables hold of one link.
    struct Shown {
        ContextRow row;
        PartReports parts;
    };

    void follow(const SessionLink& link, QStringList changedParts);
    void forget(const SessionLink& link);
    void showTotals();

    const Fleet& m_fleet;
    QHash<const SessionLink*, Shown> m_shown;
    KeyedModel<ContextRow>* m_contexts;
    KeyedModel<FleetRow>* m_rows;

    TableView* m_contextTable;
};

} // namespace tidewatch

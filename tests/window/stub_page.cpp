#include "tests/window/stub_page.h"

#include "core/mirror/records/service.h"
#include "models/keyed_model.h"
#include "ui/fleet/fleet_page.h"
#include "ui/journal/journal_page.h"
#include "ui/kit/finding_view.h"

namespace tidewatch::testing {
namespace {

TableSpec<Finding> stubTable()
{
    return {
        .key = &Finding::id,
        .object = &Finding::object,
        .columns = {
            {u"Verdict"_s, &Cell::verdict},
            {u"Name"_s, [](const Finding& row) { return Cell::strong(row.object.name); }},
            {u"Namespace"_s, [](const Finding& row) { return Cell::muted(row.object.ns); }},
            {u"Problem"_s, [](const Finding& row) { return Cell{.text = row.summary, .toolTip = row.summary}; }, ColumnLayout::Fit::Rest},
        },
    };
}

class StubPage : public TablePage {
public:
    static constexpr char view[] = "services";

    explicit StubPage(PageHost& host)
        : TablePage(view, host, {Rule::ServiceDrift})
        , m_model(new KeyedModel<Finding>(stubTable(), this))
        , m_detail(new FindingView(host))
    {
        setUp({m_model, m_detail, u"Every Service"_s, u"No Services"_s});
    }

protected:
    void updatePart(const QString& part, const PartReport&) override
    {
        QList<Finding> rows;
        for (const Service* service : host().state().snapshot.all<Service>(part)) {
            const QString note = service->annotations.value(u"note"_s, u"Someone changed its ports."_s);
            rows.append({.rule = Rule::ServiceDrift,
                         .verdict = Verdict::Edited,
                         .severity = Severity::Warning,
                         .object = service->ref(),
                         .summary = note,
                         .evidence = {note},
                         .advice = note,
                         .related = {service->ref()},
                         .actions = {{note, {Action::RestoreFields, service->ref()}}}});
        }
        m_model->replacePart(part, rows);
    }

    void showCurrent() override
    {
        if (const Finding* finding = m_model->rowAt(table()->currentIndex()))
            m_detail->present(*finding);
    }

private:
    KeyedModel<Finding>* m_model;
    FindingView* m_detail;
};

} // namespace

QList<PageKind> stubPages()
{
    return {pageKind<FleetPage>(), pageKind<StubPage>(), pageKind<JournalPage>()};
}

} // namespace tidewatch::testing

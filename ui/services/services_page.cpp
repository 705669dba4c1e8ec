#include "ui/services/services_page.h"

#include "ui/kit/finding_view.h"
#include "ui/services/diff_view.h"
#include "ui/services/manifest_card.h"
#include "ui/widgets/button.h"

#include <algorithm>

namespace tidewatch {
namespace {

// The diff shows it beside the field.
void leaveOutRefusal(Explanation& explanation, const services::ServiceDiff& diff)
{
    if (!diff.refusal.isEmpty())
        explanation.evidence.removeIf([&](const QString& line) { return line.endsWith(diff.refusal); });
}

Explanation explainService(const services::ServiceRow& row)
{
    const services::ServiceDiff& diff = *row.diff;
    if (row.finding) {
        Explanation explanation = Explanation::of(*row.finding);
        leaveOutRefusal(explanation, diff);
        return explanation;
    }
    const Cell state = row.state();
    if (diff.baseline.isEmpty()) {
        return {diff.service, state.tone, state.text,
                u"There is nothing to compare Service %1 with. %2"_s.arg(diff.service.name, diff.notes.join(u' '))};
    }
    return {diff.service, state.tone, state.text, u"Service %1 agrees with %2."_s.arg(diff.service.name, diff.baseline),
            diff.notes};
}

} // namespace

ServicesPage::ServicesPage(PageHost& host)
    : TablePage(view, host, {Rule::ServiceBlocked, Rule::ServiceDrift, Rule::ServiceUnreachable})
    , m_services(new KeyedModel(services::serviceTable(), this))
    , m_detail(new FindingView(host))
    , m_diff(new DiffView)
    , m_manifest(new ManifestCard)
    , m_readHelm(new Button("readHelm", u"Compare with Helm releases"_s))
{
    m_readHelm->setToolTip(
        plainToolTip(u"Reads the Secrets of the releases that installed Services, and keeps only the "
                     "Services. You can turn it off again in the settings."_s));
    m_detail->setPicture(m_diff);
    m_detail->addBelow(m_manifest);
    m_detail->addTool(m_readHelm);
    m_readHelm->hide();
    connect(m_readHelm, &Button::clicked, this, [&host] {
        Settings settings = host.settings();
        settings.rules.helmBaselines = true;
        host.changeSettings(settings);
    });
    setUp({.model = m_services,
           .detail = m_detail,
           .purpose = u"What each owner wants, what it last applied, and what is live"_s,
           .emptyTitle = u"No Services here"_s,
           .emptyText = u"Each Service in the chosen namespaces would be compared with what its owner wants."_s,
           .objectsIn =
               [](const PartReport& report) {
                   return objectsOf(services::serviceTable(), services::serviceRowsOf(report));
               },
           .large = true});
}

Picture ServicesPage::makePicture(PageHost& host)
{
    auto* picture = new DiffView;
    picture->findChild<TableView*>()->setAccessibleName(u"Fields at fault"_s);
    const auto draw = [&host, picture](const Finding& finding, Explanation& explanation) {
        const auto diff = std::dynamic_pointer_cast<const services::ServiceDiff>(finding.detail);
        if (!diff || !std::ranges::any_of(diff->fields, services::deservesAttention))
            return false;
        picture->present(diff, host.state().connection.clock());
        leaveOutRefusal(explanation, *diff);
        return true;
    };
    return {picture, FindingView::Placement::Above, draw};
}

void ServicesPage::updatePart(const QString& part, const PartReport& report)
{
    m_services->replacePart(part, services::serviceRowsOf(report));
}

void ServicesPage::showCurrent()
{
    const services::ServiceRow* row = m_services->rowAt(table()->currentIndex());
    if (!row)
        return;
    if (std::exchange(m_shown, row->diff) != row->diff)
        m_shownWithFields = services::withFields(row->diff, host().state().snapshot, host().settings().rules);
    m_diff->present(m_shownWithFields, host().state().connection.clock());
    m_manifest->present(row->diff->service.name, row->diff->separateManifest);
    m_readHelm->setVisible(row->diff->awaitsHelm);
    m_detail->present(explainService(*row));
}

} // namespace tidewatch

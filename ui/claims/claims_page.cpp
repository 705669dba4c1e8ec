#include "ui/claims/claims_page.h"

#include "ui/claims/claim_picture.h"
#include "ui/claims/space_strip.h"
#include "ui/kit/finding_view.h"
#include "ui/widgets/button.h"
#include "ui/widgets/layout.h"

#include <QComboBox>
#include <QWheelEvent>

#include <set>

namespace tidewatch {
namespace {

// A turn of the wheel on the way down the page must not shorten the grace period.
class GraceBox : public QComboBox {
protected:
    void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

const QList<Rule> claimRules{Rule::OrphanedClaim, Rule::ReleasedVolume, Rule::EndangeredVolume, Rule::StarvedClaim};

QList<ObjectRef> claimSubjectsOf(const PartReport& report)
{
    QList<ObjectRef> objects;
    for (const Finding& finding : report.findings) {
        if (claimRules.contains(finding.rule))
            objects.append(finding.object);
    }
    return objects;
}

} // namespace

ClaimsPage::ClaimsPage(PageHost& host)
    : TablePage(view, host, claimRules)
    , m_model(new ClaimsModel(this))
    , m_detail(new FindingView(host))
    , m_picture(new ClaimPicture)
    , m_space(new SpaceStrip)
    , m_batch(new Button("deleteAllSafe", QString()))
    , m_grace(new GraceBox)
{
    m_detail->setPicture(m_picture, FindingView::Placement::Beside);
    m_detail->addTool(m_batch);
    setUp({.model = m_model,
           .detail = m_detail,
           .purpose = u"Storage that no pod uses, and who is waiting for it"_s,
           .emptyTitle = u"No leftover PVCs"_s,
           .emptyText
           = u"PVCs that no pod uses, Released or endangered volumes, and PVCs that cannot get a volume show here."_s,
           .objectsIn = claimSubjectsOf});
    addAboveTable(m_space);
    addTool(makeGraceChooser());

    connect(m_batch, &Button::clicked, this, &ClaimsPage::reviewBatch);
    connect(m_picture, &ClaimPicture::leftoverChosen, this,
            [&host](const ObjectRef& leftover) { host.reveal(leftover); });
    connect(m_picture, &ClaimPicture::freeingChosen, this, &ClaimsPage::reviewFreeing);
}

Picture ClaimsPage::makePicture(PageHost& host)
{
    auto* picture = new ClaimPicture;
    connect(picture, &ClaimPicture::leftoverChosen, this,
            [this, &host](const ObjectRef& leftover) { host.revealOn(this, leftover); });
    connect(picture, &ClaimPicture::freeingChosen, this, [this, &host](const ObjectRef& leftover) {
        host.revealOn(this, leftover);
        reviewFreeing(leftover);
    });
    const auto draw = [&host, picture](const Finding& finding, Explanation& explanation) {
        const ClaimRow row{finding};
        if (!row.leftover() && !row.starvation())
            return false;
        picture->present(row, host.whyActionsAreOff().isEmpty());
        row.starvation() ? explanation.related.clear() : explanation.evidence.clear();
        return true;
    };
    return {picture, FindingView::Placement::Beside, draw};
}

QWidget* ClaimsPage::makeGraceChooser()
{
    m_grace->setObjectName("grace");
    m_grace->setAccessibleName(u"Grace period"_s);
    m_grace->setToolTip(u"How long a retired PVC stays on hold after its operator marked it"_s);
    m_grace->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    connect(m_grace, &QComboBox::activated, this, [this](int index) {
        Settings settings = host().settings();
        settings.rules.grace = Duration(m_grace->itemData(index).toLongLong());
        host().changeSettings(settings);
    });
    return asWidget(hbox({(new Label(u"Grace period"_s, TextStyle::Body, Ink::Muted))->oneLine(), m_grace}));
}

void ClaimsPage::showGrace()
{
    const Duration grace = host().settings().rules.grace;
    if (m_grace->currentData() == QVariant(qlonglong(grace.count())))
        return;
    m_grace->clear();
    for (const Duration choice : std::set<Duration>{0s, 10min, 1h, 24h, 7 * 24h, grace})
        m_grace->addItem(choice == 0s ? u"None"_s : describeDuration(choice), qlonglong(choice.count()));
    m_grace->setCurrentIndex(m_grace->findData(qlonglong(grace.count())));
}

void ClaimsPage::updatePart(const QString& part, const PartReport& report)
{
    m_model->setFindings(part, report.findings);
}

void ClaimsPage::partsUpdated()
{
    if (m_model->commit() || m_space->prices() != host().settings().prices)
        m_space->setSpace(m_model->spaceByClass(), host().settings().prices);
    showGrace();
}

void ClaimsPage::showCurrent()
{
    const ClaimRow* row = m_model->rowAt(table()->currentIndex());
    m_detail->setVisible(row != nullptr);
    if (!row)
        return;
    Explanation explanation = Explanation::of(row->finding);
    explanation.tone = claimTone(row->finding);
    // The picture shows a starved claim's related objects, and any other row's evidence.
    if (row->starvation()) {
        explanation.related.clear();
    } else {
        explanation.evidence.clear();
        explanation.related = row->waiting + explanation.related;
    }
    const bool actionsAreOn = host().whyActionsAreOff().isEmpty();
    m_picture->present(*row, actionsAreOn);
    m_detail->present(explanation);

    const qsizetype companions = companionsOf(*row).size();
    m_batch->setText(u"Clean up all %1…"_s.arg(companions));
    m_batch->setToolTip(plainToolTip(u"Delete the safe PVCs of %1 together"_s.arg(row->cluster)));
    m_batch->setVisible(companions > 1);
    m_batch->setEnabled(m_detail->allows(Action::DeleteClaim));
}

const ClaimRow* ClaimsPage::rowOf(const ObjectRef& object) const
{
    const ClaimRow* row = m_model->rowAt(m_model->indexOfObject(object));
    return row && row->leftover() && row->finding.object == object ? row : nullptr;
}

QList<Finding> ClaimsPage::companionsOf(const ClaimRow& row) const
{
    const std::shared_ptr<const PartReport> report = host().state().parts.value(row.ns);
    return report ? safeCompanions(row.finding, report->findings) : QList<Finding>();
}

void ClaimsPage::reviewBatch()
{
    const ClaimRow* row = rowOf(m_detail->presented().object);
    ActionRequest request{.action = Action::DeleteClaim};
    for (const Finding& claim : row ? companionsOf(*row) : QList<Finding>())
        request.others.append(claim.object);
    if (request.others.isEmpty())
        return;
    request.target = request.others.takeFirst();
    host().reviewFix(request);
}

void ClaimsPage::reviewFreeing(const ObjectRef& leftover)
{
    const ClaimRow* row = rowOf(leftover);
    for (const Offer& offer : row ? row->finding.actions : QList<Offer>()) {
        if (offer.request.action == Action::DeleteClaim || offer.request.action == Action::ReleaseVolume)
            return host().reviewFix(offer.request);
    }
}

} // namespace tidewatch

#include "ui/dialogs/claim_choices.h"

#include "core/base/text.h"
#include "models/claims/claims_model.h"
#include "ui/widgets/layout.h"

#include <QCheckBox>

#include <algorithm>

namespace tidewatch {
namespace {

QString checksInBrief(const Leftover& leftover)
{
    QStringList words{leftover.describeSpace(), u"all %1 checks passed"_s.arg(leftover.standing.checks.size())};
    for (const Check& check : leftover.standing.checks) {
        if (check.id == Check::Id::Tombstone)
            words.append(check.fact);
    }
    return words.join(u" · ");
}

const Finding* leftoverFinding(const ObjectRef& claim, const State& state)
{
    const PartReport* report = state.parts.value(claim.ns).get();
    if (!report)
        return nullptr;
    const auto found = std::ranges::find(report->findings, FindingLink{Rule::OrphanedClaim, claim}, &Finding::link);
    return found == report->findings.end() ? nullptr : &*found;
}

} // namespace

QWidget* claimChooser(const ActionRequest& request, const State& state,
                      const std::function<void(const QList<ObjectRef>&)>& choose)
{
    const Finding* own = leftoverFinding(request.target, state);
    const QList<Finding> safe
        = own ? safeCompanions(*own, state.parts.value(request.target.ns)->findings) : QList<Finding>();
    const auto isSafe = [&](const ObjectRef& claim) { return std::ranges::count(safe, claim, &Finding::object) > 0; };
    if (safe.size() < 2 || !std::ranges::all_of(request.others, isSafe))
        return nullptr;

    auto* list = new QWidget;
    auto* lines = vbox(space::small, list);
    QList<QCheckBox*> boxes;
    for (const Finding& finding : safe) {
        const ObjectRef& claim = finding.object;
        auto* box = new QCheckBox(printable(claim.name).replace(u'&', u"&&"_s));
        box->setObjectName("choose:" + claim.name);
        box->setChecked(claim == request.target || request.others.contains(claim));
        box->setToolTip(plainToolTip(finding.evidence.join(u'\n')));
        auto* line = hbox(space::medium);
        line->addWidget(box);
        line->addWidget(
            (new Label(checksInBrief(*finding.detailAs<Leftover>()), TextStyle::Body, Ink::Muted))->oneLine(), 1);
        lines->addLayout(line);
        boxes.append(box);
    }
    lines->addWidget(divider());
    for (QCheckBox* box : boxes) {
        QObject::connect(box, &QCheckBox::toggled, list, [=] {
            QList<ObjectRef> chosen;
            for (qsizetype index = 0; index < safe.size(); ++index) {
                if (boxes[index]->isChecked())
                    chosen.append(safe[index].object);
            }
            return chosen.isEmpty() ? box->setChecked(true) : choose(chosen);
        });
    }
    return section(u"Safe claims of "_s + safe.first().detailAs<Leftover>()->standing.cluster, list);
}

bool canSnapshot(const ObjectRef& claim, const State& state)
{
    const Finding* finding = leftoverFinding(claim, state);
    const Volume* volume = finding ? finding->detailAs<Leftover>()->volume.get() : nullptr;
    return volume && snapshotClassFor(state.snapshot, *volume);
}

std::optional<ObjectRef> claimWaitingFor(const ObjectRef& claim, const State& state)
{
    for (const std::shared_ptr<const PartReport>& report : state.parts) {
        for (const Finding& finding : report->findings) {
            if (finding.rule == Rule::StarvedClaim && finding.related.contains(claim))
                return finding.object;
        }
    }
    return std::nullopt;
}

} // namespace tidewatch

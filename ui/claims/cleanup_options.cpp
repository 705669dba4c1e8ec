#include "ui/claims/cleanup_options.h"

#include "core/base/text.h"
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

QList<ObjectRef> tickedClaims(const QList<QCheckBox*>& boxes, const QList<ClaimRow>& rows)
{
    QList<ObjectRef> claims;
    for (qsizetype index = 0; index < rows.size(); ++index) {
        if (boxes[index]->isChecked())
            claims.append(rows[index].finding.object);
    }
    return claims;
}

FixOption claimChooser(const QList<ClaimRow>& rows)
{
    return [rows](const ActionRequest& request, const EditRequest& edit) {
        auto* list = new QWidget;
        auto* lines = vbox(space::small, list);
        QList<QCheckBox*> boxes;
        for (const ClaimRow& row : rows) {
            const ObjectRef& claim = row.finding.object;
            auto* box = new QCheckBox(printable(claim.name).replace(u'&', u"&&"_s));
            box->setObjectName("choose:" + claim.name);
            box->setChecked(claim == request.target || request.others.contains(claim));
            box->setToolTip(plainToolTip(row.finding.evidence.join(u'\n')));
            auto* line = hbox(space::medium);
            line->addWidget(box);
            line->addWidget((new Label(checksInBrief(*row.leftover()), TextStyle::Body, Ink::Muted))->oneLine(), 1);
            lines->addLayout(line);
            boxes.append(box);
        }
        lines->addWidget(divider());
        for (QCheckBox* box : boxes) {
            QObject::connect(box, &QCheckBox::toggled, list, [=] {
                const QList<ObjectRef> chosen = tickedClaims(boxes, rows);
                if (chosen.isEmpty())
                    return box->setChecked(true);
                edit([chosen](ActionRequest& changed) {
                    changed.target = chosen.first();
                    changed.others = chosen.mid(1);
                });
            });
        }
        return section(u"Safe claims of "_s + rows.first().cluster, list);
    };
}

FixOption remark(Tone tone, const QString& text)
{
    return [=](const ActionRequest&, const EditRequest&) { return glyphLine(tone, text, Ink::Muted); };
}

} // namespace

QList<FixOption> cleanupOptions(const ClaimRow& row, const Offer& offer, const QList<ClaimRow>& companions,
                                const Snapshot& snapshot)
{
    QList<FixOption> options = optionsFor(offer);
    if (offer.action != Action::DeleteClaim)
        return options;
    if (const auto& volume = row.leftover()->volume; volume && snapshotClassFor(snapshot, *volume))
        options.append(snapshotOption());
    if (!row.waiting.isEmpty())
        options.append(remark(Tone::Info,
                              u"Claim %1 is waiting for this space, and gets it only if the data is destroyed."_s.arg(
                                  row.waiting.first().path())));
    if (!companions.isEmpty())
        options.prepend(claimChooser(companions));
    return options;
}

} // namespace tidewatch

#include "ui/claims/claim_picture.h"

#include "core/base/text.h"
#include "ui/widgets/button.h"
#include "ui/widgets/glyphs.h"
#include "ui/widgets/layout.h"

#include <QGridLayout>

#include <algorithm>

namespace tidewatch {
namespace {

constexpr qsizetype mostSupplyLines = 8;

Tone toneOfAnswer(Check::Answer answer)
{
    switch (answer) {
    case Check::Answer::Failed: return Tone::Critical;
    case Check::Answer::Unknown: return Tone::Unknown;
    case Check::Answer::Unproven: return Tone::Warning;
    case Check::Answer::Passed: break;
    }
    return Tone::Good;
}

QWidget* makeChecklist(const QList<Check>& checks, QList<Label*>& facts)
{
    auto* list = new QWidget;
    auto* grid = new QGridLayout(list);
    grid->setContentsMargins({});
    grid->setHorizontalSpacing(space::small);
    grid->setVerticalSpacing(space::tight + 1);
    grid->setColumnStretch(2, 1);
    for (int line = 0; const Check& check : checks) {
        const bool passed = check.answer == Check::Answer::Passed;
        auto* glyph = new Glyph(toneOfAnswer(check.answer));
        glyph->alignWith(TextStyle::Body);
        glyph->setAccessibleName(toString(check.answer));
        Label* title = (new Label(titleOf(check), passed ? TextStyle::Body : TextStyle::Strong))->oneLine();
        title->setMinimumWidth(title->sizeHint().width() + space::small);
        grid->addWidget(glyph, line, 0, Qt::AlignTop);
        grid->addWidget(title, line, 1, Qt::AlignTop);
        facts.append(new Label(capitalized(check.fact), TextStyle::Body, passed ? Ink::Muted : Ink::Normal));
        grid->addWidget(facts.last(), line++, 2);
    }
    const auto passed = std::ranges::count(checks, Check::Answer::Passed, &Check::answer);
    return section(passed == checks.size() ? u"All %1 checks passed"_s.arg(passed)
                                           : u"%1 of %2 checks passed"_s.arg(passed).arg(checks.size()),
                   list);
}

QWidget* makeFactList(const QStringList& facts)
{
    auto* lines = vbox();
    for (const QString& fact : facts)
        lines->addWidget(glyphLine(Tone::Info, fact));
    return section(u"How we know"_s, asWidget(lines));
}

} // namespace

ClaimPicture::ClaimPicture()
{
    setObjectName("checklist");
    vbox(0, this);
}

void ClaimPicture::present(const ClaimRow& row, bool actionsAreOn)
{
    const Starvation* starvation = row.starvation();
    QStringList shown
        = QStringList{row.finding.id(), QString::number(actionsAreOn), row.finding.summary} + row.finding.evidence;
    for (const LeftoverPtr& leftover : starvation ? starvation->supply : QList<LeftoverPtr>())
        shown.append(leftover->object.uid + toString(leftover->verdict));
    if (std::exchange(m_shown, shown) == shown)
        return;

    // Most leftovers answer every check alike, and new texts cost far less than new widgets.
    const Leftover* own = row.leftover();
    QList<Check> checks = own ? own->standing.checks : QList<Check>();
    std::ranges::stable_sort(checks, {}, &Check::answer);
    const auto alike = [](const Check& a, const Check& b) { return a.id == b.id && a.answer == b.answer; };
    if (std::ranges::equal(std::exchange(m_checks, checks), checks, alike) && !checks.isEmpty()) {
        for (qsizetype line = 0; line < checks.size(); ++line)
            m_facts[line]->setText(capitalized(checks[line].fact));
        return;
    }
    clearLayout(layout());
    m_facts.clear();
    QWidget* content = starvation ? makeSupply(*starvation, actionsAreOn)
        : own                     ? makeChecklist(checks, m_facts)
                                  : makeFactList(row.finding.evidence);
    layout()->addWidget(content);
    content->show(); // now, or the pane would shrink for a moment and lose its scroll position
}

QWidget* ClaimPicture::makeSupply(const Starvation& starvation, bool actionsAreOn)
{
    auto* lines = vbox();
    for (const LeftoverPtr& leftover : starvation.supply.mid(0, mostSupplyLines)) {
        const ObjectRef object = leftover->object;
        auto* link = new Button("link:" + object.name, object.path(), Button::Role::Link);
        auto* free = new Button("free:" + object.name, u"Free it…"_s,
                                leftover == starvation.supply.first() && leftover->verdict == Verdict::Safe
                                    ? Button::Role::Primary
                                    : Button::Role::Normal);
        free->setEnabled(actionsAreOn);
        connect(link, &Button::clicked, this, [this, object] { emit leftoverChosen(object); });
        connect(free, &Button::clicked, this, [this, object] { emit freeingChosen(object); });

        auto* words = vbox({link, (new Label(leftover->describeSpace(), TextStyle::Body, Ink::Muted))->oneLine()}, 2);
        auto* verdict = new Badge(leftover->verdict == Verdict::Safe ? Tone::Good : Tone::Warning,
                                  asWords(toString(leftover->verdict)));
        auto* card = new Card;
        card->body()->addLayout(hbox({verdict, {words, 1}, free}, space::medium));
        lines->addWidget(card);
    }
    if (starvation.supply.size() > mostSupplyLines)
        lines->addWidget(
            new Label(u"and %1 more"_s.arg(starvation.supply.size() - mostSupplyLines), TextStyle::Body, Ink::Muted));
    if (starvation.supply.isEmpty())
        lines->addWidget(new Label(starvation.shortage
                                       ? u"None that can be freed would give it what it asks for."_s
                                       : u"None is suggested, because nothing shows that space is short."_s,
                                   TextStyle::Body, Ink::Muted));
    return section(starvation.together ? u"Leftovers that would satisfy it together"_s
                                       : u"Leftovers that would satisfy it"_s,
                   asWidget(lines));
}

} // namespace tidewatch

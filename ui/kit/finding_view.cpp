#include "ui/kit/finding_view.h"

#include "core/domain/object_edit.h"
#include "core/report/report.h"
#include "core/session/fix_rights.h"
#include "models/clusters/cluster_row.h"
#include "models/problems/problem_words.h"
#include "ui/kit/steps.h"
#include "ui/widgets/action_bar.h"
#include "ui/widgets/button.h"
#include "ui/widgets/code_box.h"
#include "ui/widgets/glyphs.h"
#include "ui/widgets/layout.h"
#include "ui/widgets/table_view.h"

#include <QScrollArea>
#include <QScrollBar>

#include <algorithm>

namespace tidewatch {
namespace {

constexpr qsizetype mostLinks = 12;
constexpr qsizetype mostLinkedFindings = 6;

QString kindAndPath(const ObjectRef& object)
{
    return object.describe().trimmed();
}

} // namespace

Explanation Explanation::of(const Finding& finding)
{
    return {finding.object,  toneOf(finding.severity), verdictInWords(finding.verdict),
            finding.summary, finding.evidence,         finding.advice,
            finding.related, finding.actions,          finding,
            finding.steps};
}

FindingView::FindingView(PageHost& host)
    : m_host(host)
    , m_badge(new Badge)
    , m_object((new Label({}, TextStyle::Body, Ink::Muted))->oneLine())
    , m_sentence(new Label({}, TextStyle::Lead))
    , m_copy(new Button("copyFinding", u"Copy as Markdown"_s, Button::Role::Quiet))
    , m_columns(hbox(2 * space::large))
    , m_left(new QWidget)
    , m_leftWords(vbox(space::large))
    , m_rightWords(vbox(space::large))
    , m_actions(new ActionBar)
{
    m_sentence->setObjectName("sentence");
    m_copy->copying(
        [this] { return m_shown.finding ? toMarkdown(reportOf(m_host.state()), *m_shown.finding) : QString(); });
    auto* subject = hbox({m_badge, {m_object, 1}, m_copy}, 10);
    auto* heading = vbox({subject, m_sentence});
    vbox({m_leftWords, BoxItem::filler()}, space::large, m_left);
    QWidget* right = asWidget(vbox({m_rightWords, BoxItem::filler()}, 0));
    // Their shares of the width then do not depend on what they hold.
    for (QWidget* column : {m_left, right}) {
        column->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        m_columns->addWidget(column, 1);
    }

    m_lines = vbox({heading, m_columns, BoxItem::filler()}, space::large);
    m_lines->setContentsMargins(space::page, space::large, space::page, space::large);
    m_scroll = scrolling(asWidget(m_lines));

    vbox({{m_scroll, 1}, m_actions}, 0, this);
    connect(m_actions, &ActionBar::chosen, this, [this](const Offer& offer) { m_host.reviewFix(offer.request); });
}

void FindingView::setPicture(QWidget* picture, Placement placement)
{
    m_placement = placement;
    if (placement == Placement::Above)
        return m_lines->insertWidget(1, picture);
    static_cast<QBoxLayout*>(m_left->layout())->insertWidget(0, picture);
    if (placement == Placement::Beside) {
        m_columns->setStretch(0, 3);
        m_columns->setStretch(1, 2);
    }
}

void FindingView::addBelow(QWidget* widget)
{
    m_lines->insertWidget(m_lines->count() - 1, widget);
}

void FindingView::addTool(QWidget* tool)
{
    m_actions->addTool(tool);
}

void FindingView::present(const Explanation& explanation)
{
    const ObjectRef before = std::exchange(m_shown, explanation).object;
    const std::optional<ObjectRef> cluster = clusterOf(m_host.state(), m_shown.object);
    if (cluster && *cluster != m_shown.object && !m_shown.related.contains(*cluster))
        m_shown.related.prepend(*cluster);
    m_shown.related.removeIf([this](const ObjectRef& object) {
        return std::ranges::any_of(m_shown.linked, [&](const Finding& linked) { return linked.object == object; });
    });
    m_badge->set(m_shown.tone, m_shown.badge);
    m_badge->setVisible(!m_shown.badge.isEmpty());
    m_object->setText(kindAndPath(m_shown.object)
                      + (m_shown.context.isEmpty() ? QString() : u" in "_s + m_shown.context));
    m_sentence->setText(m_shown.sentence);
    m_copy->setVisible(m_shown.finding.has_value());
    showOffers();
    if (const QStringList words = wordsShown(); std::exchange(m_words, words) != words)
        rebuildWords();
    if (before != m_shown.object)
        m_scroll->verticalScrollBar()->setValue(0);
}

void FindingView::showOffers()
{
    const QString whyOff = m_host.whyActionsAreOff();
    QStringList whyDenied;
    if (Session* session = m_host.session(); session && whyOff.isEmpty()) {
        FixRights& rights = FixRights::of(*session);
        connect(&rights, &FixRights::changed, this, &FindingView::showOffers, Qt::UniqueConnection);
        for (const Offer& offer : std::as_const(m_shown.offers))
            whyDenied.append(rights.whyDenied(offer.request));
    }
    m_allowed.clear();
    for (qsizetype index = 0; index < m_shown.offers.size(); ++index) {
        if (whyOff.isEmpty() && whyDenied.value(index).isEmpty())
            m_allowed.append(m_shown.offers.at(index).request.action);
    }
    m_actions->setOffers(m_shown.offers, whyOff, whyDenied);
}

QList<RowAction> FindingView::fixActions() const
{
    QList<RowAction> actions;
    for (const Offer& offer : m_shown.offers) {
        // The row may have changed while its menu was open.
        const auto review = [this, request = offer.request, link = &m_host.link(), shown = m_shown.object] {
            if (link == &m_host.link() && shown == m_shown.object)
                m_host.reviewFix(request);
        };
        actions.append({offer.title + u'…', review, allows(offer.request.action)});
    }
    return actions;
}

QStringList FindingView::wordsShown() const
{
    QStringList words = m_shown.evidence + m_shown.log + m_shown.shortlyBefore;
    words << m_shown.advice << m_shown.context << m_shown.logTitle << m_shown.linkedTitle;
    for (const ManualStep& step : m_shown.steps)
        words << step.text << boundCommand(m_host, step);
    for (const Finding& finding : m_shown.linked)
        words << finding.id() << finding.summary;
    for (const ObjectRef& object : m_shown.related)
        words << kindAndPath(object) << object.uid;
    return words;
}

void FindingView::rebuildWords()
{
    clearLayout(m_leftWords);
    clearLayout(m_rightWords);
    const auto add = [](QBoxLayout* column, const QString& heading, QWidget* content) {
        QWidget* part = section(heading, content);
        column->addWidget(part);
        part->show(); // now, or the pane would shrink for a moment and lose its scroll position
    };
    QBoxLayout* facts = m_placement == Placement::Beside ? m_rightWords : m_leftWords;
    if (!m_shown.advice.isEmpty() || !m_shown.steps.isEmpty())
        add(m_rightWords, u"What to do"_s, makeNextSteps());
    // Long steps would push them out of sight, so then they go to the other column.
    const bool linkedGoLeft = m_placement == Placement::Left && m_shown.steps.size() > 2;
    if (!m_shown.linked.isEmpty() && !linkedGoLeft)
        add(m_rightWords, m_shown.linkedTitle, makeLinked());
    if (const auto* patch = m_shown.finding ? m_shown.finding->detailAs<PatchForGit>() : nullptr)
        add(m_rightWords, u"The patch to commit"_s, new CodeBox(patch->yaml));
    if (!m_shown.evidence.isEmpty())
        add(facts, u"How we know"_s, bulletList(m_shown.evidence));
    if (!m_shown.shortlyBefore.isEmpty())
        add(facts, u"Shortly before it began"_s, bulletList(m_shown.shortlyBefore));
    if (!m_shown.log.isEmpty())
        add(facts, m_shown.logTitle, new CodeBox(m_shown.log.join(u'\n'), 14));
    if (!m_shown.linked.isEmpty() && linkedGoLeft)
        add(m_leftWords, m_shown.linkedTitle, makeLinked());
    if (!m_shown.related.isEmpty())
        add(m_rightWords, u"Related"_s, makeLinks());
    m_left->setVisible(m_placement != Placement::Above || m_leftWords->count() > 0);
}

QWidget* FindingView::makeNextSteps() const
{
    auto* lines = vbox(10);
    if (!m_shown.advice.isEmpty())
        lines->addWidget(new Label(m_shown.advice));
    for (qsizetype number = 0; const ManualStep& step : m_shown.steps)
        lines->addWidget(stepLine(++number, step.text, boundCommand(m_host, step)));
    return asWidget(lines);
}

QWidget* FindingView::makeLinked()
{
    auto* lines = vbox();
    for (const Finding& finding : m_shown.linked.mid(0, mostLinkedFindings)) {
        auto* link = new Button("finding:" + finding.object.name,
                                finding.object.path() + u": "_s + problemInWords(finding), Button::Role::Link);
        connect(link, &Button::clicked, this, [this, finding] { m_host.reveal(finding); });
        lines->addWidget(linkedLine(toneOf(finding.severity), link, finding.summary));
    }
    if (const qsizetype more = m_shown.linked.size() - mostLinkedFindings; more > 0)
        lines->addWidget(new Label(u"and %1 more"_s.arg(more), TextStyle::Body, Ink::Muted));
    return asWidget(lines);
}

QWidget* FindingView::makeLinks()
{
    auto* lines = vbox(space::tight);
    for (const ObjectRef& object : m_shown.related.mid(0, mostLinks)) {
        if (!m_host.canReveal(object)) {
            lines->addWidget(new Label(kindAndPath(object)));
            continue;
        }
        auto* link = new Button("link:" + object.name, kindAndPath(object), Button::Role::Link);
        connect(link, &Button::clicked, this, [this, object] { m_host.reveal(object); });
        lines->addWidget(link);
    }
    if (const qsizetype more = m_shown.related.size() - mostLinks; more > 0)
        lines->addWidget(new Label(u"and %1 more"_s.arg(more), TextStyle::Body, Ink::Muted));
    return asWidget(lines);
}

} // namespace tidewatch

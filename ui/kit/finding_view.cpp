#include "ui/kit/finding_view.h"

#include "core/report/report.h"
#include "core/session/fix_rights.h"
#include "models/clusters/cluster_row.h"
#include "ui/widgets/action_bar.h"
#include "ui/widgets/button.h"
#include "ui/widgets/glyphs.h"
#include "ui/widgets/layout.h"

#include <QScrollArea>
#include <QScrollBar>

namespace tidewatch {
namespace {

constexpr qsizetype mostLinks = 12;

QString kindAndPath(const ObjectRef& object)
{
    return (object.kind + u' ' + object.path()).trimmed();
}

} // namespace

Explanation Explanation::of(const Finding& finding)
{
    return {finding.object,  toneOf(finding.severity), verdictInWords(finding.verdict),
            finding.summary, finding.evidence,         finding.advice,
            finding.related, finding.actions,          finding};
}

FindingView::FindingView(PageHost& host, QWidget* parent)
    : QWidget(parent)
    , m_host(host)
    , m_badge(new Badge)
    , m_object((new Label({}, TextStyle::Body, Ink::Muted))->oneLine())
    , m_sentence(new Label({}, TextStyle::Lead))
    , m_copy(new Button(u"Copy as Markdown"_s, Button::Role::Quiet))
    , m_middle(vbox(space::large))
    , m_words(hbox(2 * space::large))
    , m_actions(new ActionBar)
{
    m_sentence->setObjectName("sentence");
    m_copy->setObjectName("copyFinding");
    m_copy->copying([this] {
        return m_shown.finding && m_host.session() ? toMarkdown(reportOf(m_host.session()->state()), *m_shown.finding)
                                                   : QString();
    });
    auto* subject = hbox(10);
    subject->addWidget(m_badge);
    subject->addWidget(m_object, 1);
    subject->addWidget(m_copy);
    auto* heading = vbox(space::small);
    heading->addLayout(subject);
    heading->addWidget(m_sentence);
    m_middle->addLayout(m_words);

    auto* content = new QWidget;
    m_lines = vbox(space::large, content);
    m_lines->setContentsMargins(space::page, space::large, space::page, space::large);
    m_lines->addLayout(heading);
    m_lines->addLayout(m_middle);
    m_lines->addStretch(1);
    m_scroll = scrolling(content);
    m_scroll->setAccessibleName(u"Details"_s);

    auto* whole = vbox(0, this);
    whole->addWidget(m_scroll, 1);
    whole->addWidget(m_actions);
    connect(m_actions, &ActionBar::chosen, this, [this](const Offer& offer) { m_host.reviewFix(offer.request); });
}

void FindingView::setPicture(QWidget* picture, Placement placement)
{
    if (placement == Placement::Above)
        return m_middle->insertWidget(0, picture);

    auto* left = vbox(0);
    left->addWidget(picture);
    left->addStretch();
    m_middle->setDirection(QBoxLayout::LeftToRight);
    m_middle->setSpacing(space::page + space::tight);
    m_middle->insertLayout(0, left, 3);
    m_middle->setStretch(1, 2);
    m_words->setDirection(QBoxLayout::TopToBottom);
    m_words->setSpacing(space::large);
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
    const Explanation before = std::exchange(m_shown, explanation);
    const std::optional<ObjectRef> cluster = clusterOf(m_host.state(), m_shown.object);
    if (cluster && *cluster != m_shown.object && !m_shown.related.contains(*cluster))
        m_shown.related.prepend(*cluster);
    m_badge->set(m_shown.tone, m_shown.badge);
    m_badge->setVisible(!m_shown.badge.isEmpty());
    m_object->setText(kindAndPath(m_shown.object));
    m_sentence->setText(m_shown.sentence);
    m_copy->setVisible(m_shown.finding.has_value());
    showOffers();
    if (before.evidence != m_shown.evidence || before.advice != m_shown.advice || before.related != m_shown.related)
        rebuildWords();
    if (before.object != m_shown.object)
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

void FindingView::rebuildWords()
{
    clearLayout(m_words);
    const bool inColumns = m_words->direction() == QBoxLayout::LeftToRight;
    QBoxLayout* lines = nullptr;
    const auto startColumn = [&] {
        lines = vbox(space::large);
        lines->addStretch(1);
        m_words->addLayout(lines, 1);
    };
    const auto add = [&](const QString& heading, QWidget* content) {
        if (!lines)
            startColumn();
        QWidget* part = section(heading, content);
        lines->insertWidget(lines->count() - 1, part);
        part->show(); // now, or the pane would shrink for a moment and lose its scroll position
    };

    if (!m_shown.evidence.isEmpty())
        add(u"How we know"_s, bulletList(m_shown.evidence));
    if (inColumns)
        lines = nullptr;
    if (!m_shown.advice.isEmpty())
        add(u"What to do"_s, new Label(m_shown.advice));
    if (!m_shown.related.isEmpty())
        add(u"Related"_s, makeLinks());
}

QWidget* FindingView::makeLinks()
{
    auto* links = new QWidget;
    auto* lines = vbox(space::tight, links);
    for (const ObjectRef& object : m_shown.related.mid(0, mostLinks)) {
        if (!m_host.canReveal(object)) {
            lines->addWidget(new Label(kindAndPath(object)));
            continue;
        }
        auto* link = new Button(kindAndPath(object), Button::Role::Link);
        link->setObjectName("link:" + object.name);
        connect(link, &Button::clicked, this, [this, object] { m_host.reveal(object); });
        lines->addWidget(link);
    }
    if (const qsizetype more = m_shown.related.size() - mostLinks; more > 0)
        lines->addWidget(new Label(u"and %1 more"_s.arg(more), TextStyle::Body, Ink::Muted));
    return links;
}

} // namespace tidewatch

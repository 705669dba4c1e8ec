#include "ui/problems/problems_page.h"

#include "core/rules/clusters/member_detail.h"
#include "models/problems/problem_words.h"
#include "models/problems/problems_model.h"
#include "ui/kit/row_actions.h"
#include "ui/widgets/context_color.h"
#include "ui/widgets/notice.h"
#include "ui/widgets/time_axis.h"

#include <QStackedWidget>

#include <algorithm>

namespace tidewatch {
namespace {

void quoteLog(Explanation& explanation, const LogOf& log, const Snapshot& snapshot)
{
    constexpr qsizetype mostLines = 5;
    if (const Answer<PodLog> answer = log.in(snapshot)) {
        explanation.logTitle = u"The end of the %1 log of container %2"_s.arg(
            log.previous ? u"previous"_s : u"current"_s, log.container);
        explanation.log = answer->lines.last(std::min(mostLines, answer->lines.size()));
    }
}

Explanation explainProblem(const ProblemRow& row, bool severalContexts)
{
    Explanation explanation = Explanation::of(row.finding);
    explanation.tone = toneOf(row.severity);
    explanation.badge = problemInWords(row.finding);
    explanation.context = severalContexts ? row.context : QString();
    explanation.linkedTitle = row.cause ? u"Its cause"_s : u"What it leads to"_s;
    explanation.linked = row.cause ? QList<Finding>{*row.cause} : row.effects;
    // An effect may have the remedy that its cause lacks: the steps that replace a member, or a fix.
    std::ranges::stable_sort(explanation.linked, std::greater(), [](const Finding& linked) {
        return std::pair(!linked.actions.isEmpty(), linked.steps.size());
    });
    if (!row.cause && explanation.offers.isEmpty() && !row.effects.isEmpty())
        explanation.offers = explanation.linked.first().actions;
    return explanation;
}

QString describeCounts(const QMap<Severity, int>& counts)
{
    QStringList words;
    if (const int count = counts.value(Severity::Critical))
        words.append(u"%1 critical"_s.arg(count));
    if (const int count = counts.value(Severity::Warning))
        words.append(counted(count, u"warning"_s));
    if (const int count = counts.value(Severity::Info))
        words.append(u"%1 for information"_s.arg(count));
    return words.join(", ");
}

} // namespace

ProblemsPage::ProblemsPage(PageHost& host)
    : TablePage(view, host)
    , m_rowHost(host, [this](const Finding& finding) { select(m_rowHost.link(), finding); })
    , m_model(new ProblemsModel(this))
    , m_details(new QStackedWidget)
    , m_plain(new FindingView(m_rowHost))
    , m_blindSpots(new Notice)
{
    m_details->addWidget(m_plain);
    setUp({m_model, m_details});
    m_blindSpots->setObjectName("gaps");
    addAboveTable(m_blindSpots);
    paintContextsIn(*table(), contextColumn);
    showCurrentEachSecond();

    const Fleet* fleet = &host.fleet();
    connect(fleet, &Fleet::updated, this,
            [this](const SessionLink* link, const QStringList& parts) { follow(*link, parts); });
    connect(fleet, &Fleet::closing, this, [this](const SessionLink* link) { m_model->forget(quintptr(link)); });
    connect(fleet, &Fleet::changed, this, [this, fleet] {
        table()->setColumnShown(contextColumn, fleet->hasSeveral());
        for (const SessionLink* link : fleet->links())
            follow(*link, {});
    });
}

// The panes use a host that is a member.
ProblemsPage::~ProblemsPage()
{
    delete m_details;
}

void ProblemsPage::follow(const SessionLink& link, const QStringList& changedParts)
{
    m_model->follow(quintptr(&link), host().fleet().rowOf(link), link.state(), changedParts);
    // A context that answers late may have the worst.
    if (!link.hasData()) {
        m_loaded.remove(&link);
    } else if (!m_loaded.contains(&link)) {
        m_loaded.insert(&link);
        table()->preferTopRow();
    }
    if (isVisible()) {
        partsUpdated();
        rowsChanged();
    }
    emit changed();
}

void ProblemsPage::refresh(const QStringList& changedParts)
{
    if (changedParts.isEmpty() && table()->isVisible())
        showCurrent();
}

PageCount ProblemsPage::count() const
{
    PageCount total;
    const QMap<Severity, int> counts = m_model->counts();
    for (const auto& [severity, count] : counts.asKeyValueRange())
        total.add(toneOf(severity), count);
    return total;
}

void ProblemsPage::partsUpdated()
{
    const QList<ContextRow> contexts = m_model->contexts();
    const QStringList blindSpots = describeBlindSpots(contexts);
    QStringList summary{describeCounts(m_model->counts()), spansContexts() ? describeContexts(contexts) : QString()};
    summary.removeAll(QString());
    setSummary(summary.join(u"  ·  "_s));
    // With one context, the window says so itself when the connection is lost.
    const bool saidAlready = contexts.size() == 1 && !contexts.first().isLive();
    m_blindSpots->set(Tone::Warning, {}, saidAlready ? QString() : blindSpots.mid(0, 4).join(u"   "_s));
    m_blindSpots->setToolTip(plainToolTip(blindSpots.join(u'\n')));
    if (m_model->totalRows() == 0)
        describeEmptiness(blindSpots);
}

void ProblemsPage::describeEmptiness(const QStringList& blindSpots)
{
    QList<State> states;
    for (const SessionLink* link : host().fleet().links()) {
        if (link->hasData())
            states.append(link->state());
    }
    if (states.isEmpty())
        return setEmptyState(u"Nothing has been read yet"_s, u"No open context has answered."_s, Tone::Unknown);
    if (blindSpots.isEmpty())
        return setEmptyState(u"Nothing is wrong"_s, describeChecked(states), Tone::Good);
    setEmptyState(u"Nothing found in what could be read"_s,
                  u"Not everything is known, so there may be problems that do not show here.\n\n"_s
                      + describeChecked(states),
                  Tone::Warning);
}

void ProblemsPage::select(const SessionLink& link, const Finding& finding)
{
    const QString key = ProblemsModel::keyOf(quintptr(&link), finding);
    table()->selectRow(m_model->indexOfKey(key));
    table()->setFocus();
}

void ProblemsPage::makePanes()
{
    for (Page* page : host().pages()) {
        const Picture picture = page->makePicture(m_rowHost);
        if (!picture.widget)
            continue;
        auto* pane = new FindingView(m_rowHost);
        pane->setPicture(picture.widget, picture.placement);
        m_details->addWidget(pane);
        m_panes.append({page, picture, pane});
    }
}

// The page of the finding's rule has the first word, then the others in their order.
FindingView* ProblemsPage::drawPicture(const Finding& finding, Explanation& explanation)
{
    if (m_panes.isEmpty())
        makePanes();
    for (const bool ownPage : {true, false}) {
        for (const Pane& pane : std::as_const(m_panes)) {
            if (pane.page->rules().contains(finding.rule) == ownPage && pane.picture.draw(finding, explanation))
                return pane.view;
        }
    }
    return m_plain;
}

void ProblemsPage::showCurrent()
{
    const ProblemRow* row = m_model->rowAt(table()->currentIndex());
    const QList<SessionLink*>& links = host().fleet().links();
    const auto link
        = std::ranges::find_if(links, [row](const SessionLink* open) { return row && quintptr(open) == row->source; });
    // A button must never stand under the row of one context and act on another.
    m_details->setVisible(link != links.end());
    m_rowHost.setLink(link != links.end() ? *link : nullptr);
    if (link == links.end())
        return;
    Explanation explanation = explainProblem(*row, spansContexts());
    if (const auto* detail = row->finding.detailAs<MemberLog>())
        quoteLog(explanation, detail->log, m_rowHost.state().snapshot);
    addChangesBefore(row->finding, explanation);
    FindingView* pane = drawPicture(row->finding, explanation);
    pane->present(explanation);
    m_details->setCurrentWidget(pane);
}

void ProblemsPage::addChangesBefore(const Finding& finding, Explanation& explanation)
{
    const State& state = m_rowHost.state();
    const std::optional<ObjectRef> database = clusterOf(state, finding.object);
    if (!database)
        return;
    m_past.read(database->uid, state, timeline::lastDayOf(*database, true, state.now()));
    for (const timeline::Entry& entry : timeline::shortlyBefore(m_past.excerpt().entries, finding, *database)) {
        explanation.shortlyBefore.append(
            u"At %1, on %2%3: %4"_s.arg(clockTime(entry.time(), false), entry.object.name,
                                        entry.writer.isEmpty() ? QString() : " by " + entry.writer, entry.describe()));
    }
}

QList<RowAction> ProblemsPage::rowActions()
{
    const ProblemRow* row = m_model->rowAt(table()->currentIndex());
    if (!row || !m_details->isVisible())
        return {};
    QList<RowAction> actions = static_cast<FindingView*>(m_details->currentWidget())->fixActions();
    const qsizetype fixes = actions.size();
    const Finding& finding = row->finding;
    for (Page* page : host().pages()) {
        const bool isOwnPage = page->rules().contains(finding.rule);
        if (m_rowHost.isInFocus() ? page->shows(finding.object) : isOwnPage)
            actions.insert(isOwnPage ? fixes : actions.size(), showOnPageAction(m_rowHost, page, finding.object));
    }
    return actions + showDatabaseAction(m_rowHost, finding.object);
}

} // namespace tidewatch

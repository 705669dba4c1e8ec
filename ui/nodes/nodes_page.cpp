#include "ui/nodes/nodes_page.h"

#include "core/base/futures.h"
#include "core/domain/kubectl.h"
#include "core/session/session.h"
#include "ui/kit/finding_view.h"
#include "ui/nodes/node_picture.h"

#include <QtConcurrentRun>

#include <algorithm>

namespace tidewatch {
namespace {

constexpr qsizetype mostDatabasesExplained = 6;

QStringList namesOfNodes(const QList<NodeRow>& rows)
{
    QStringList names;
    for (const NodeRow& row : rows)
        names.append(row.node.name);
    return names;
}

QList<ManualStep> withAskers(QList<ManualStep> steps, const QList<QStringList>& askers)
{
    for (qsizetype place = 0; place < steps.size(); ++place)
        steps[place].text.prepend(listed(askers[place], 3) + u": "_s);
    return steps;
}

/// A step that several databases call for is said once.
QList<ManualStep> stepsBeforeDrain(const QStringList& nodes, const DrainAnswer& answer)
{
    constexpr qsizetype mostSteps = 8;
    QList<ManualStep> steps;
    QList<QStringList> askers;
    for (const DatabaseDrain& drain : answer.databases) {
        // What prepares one database for a drain misleads while another forbids it.
        if (drain.verdict != answer.verdict && answer.verdict < DrainVerdict::Risky)
            break;
        for (const ManualStep& step : drain.steps) {
            const auto isIt
                = [&](const ManualStep& known) { return known.text == step.text && known.command == step.command; };
            const qsizetype place = std::ranges::find_if(steps, isIt) - steps.begin();
            if (place == mostSteps)
                return withAskers(steps, askers)
                    << ManualStep{u"There are more. This lists them all."_s,
                                  kubectl({}, QStringList{"tidewatch", "drain-check"} + nodes)};
            if (place == steps.size()) {
                steps.append(step);
                askers.append(QStringList());
            }
            askers[place].append(drain.cluster->object.path());
        }
    }
    return withAskers(steps, askers);
}

Explanation explainDrain(const QStringList& nodes, const DrainAnswer& answer)
{
    Explanation explanation{.tone = toneOf(answer.verdict),
                            .badge = drainInWords(answer.verdict),
                            .sentence = describeDrain(nodes, answer)};
    for (const QString& gap : answer.gaps)
        explanation.evidence.append(capitalized(gap) + u'.');
    QList<DatabaseDrain> told = answer.databases;
    if (answer.verdict != DrainVerdict::Safe)
        told.removeIf([](const DatabaseDrain& drain) { return drain.verdict == DrainVerdict::Safe; });
    for (const DatabaseDrain& drain : told.mid(0, mostDatabasesExplained))
        explanation.evidence.append(drain.cluster->object.path() + u": "_s + drain.reason);
    if (const qsizetype more = told.size() - mostDatabasesExplained; more > 0)
        explanation.evidence.append(u"And %1. Point at one for its reason."_s.arg(counted(more, u"more database"_s)));
    explanation.steps = stepsBeforeDrain(nodes, answer);
    explanation.evidence += answer.notes;
    return explanation;
}

} // namespace

NodesPage::NodesPage(PageHost& host)
    : TablePage(view, host, {Rule::NodeTrouble})
    , m_model(new KeyedModel(nodeTable(), this))
    , m_detail(new FindingView(host))
    , m_picture(new NodePicture(host))
{
    m_detail->setPicture(m_picture, FindingView::Placement::Beside);
    setUp({.model = m_model,
           .detail = m_detail,
           .purpose = u"Select several, with Ctrl or Shift, to check them together. Tidewatch never drains."_s,
           .large = true});
    table()->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_rest.setSingleShot(true);
    m_rest.callOnTimeout(this, &NodesPage::startSurvey);
}

Picture NodesPage::makePicture(PageHost& host)
{
    auto* picture = new NodePicture(host);
    const auto draw = [this, &host, picture](const Finding& finding, Explanation&) {
        if (shows(finding.object))
            picture->present(Holdings::of(nodeRows(host.state(), finding.object.name), nullptr));
        return shows(finding.object);
    };
    return {picture, FindingView::Placement::Left, draw};
}

void NodesPage::refresh(const QStringList& changedParts)
{
    const Connection::Phase phase = host().state().connection.phase;
    m_outdated |= std::exchange(m_phase, phase) != phase || !changedParts.isEmpty();
    // A verdict is never shown for another session, nor on coming back to the page for a state that has passed.
    if (m_session != host().session() || !m_session || (m_outdated && !isVisible())) {
        m_session = host().session();
        m_surveying.reset();
        m_outdated = true;
        m_survey = {};
        m_model->replacePart({}, {});
        setEmptyState(u"One moment"_s, {}, Tone::Busy);
    }
    TablePage::refresh(changedParts);
    startSurvey();
}

void NodesPage::partsUpdated()
{
    startSurvey();
}

void NodesPage::startSurvey()
{
    if (!m_outdated || !isVisible() || m_surveying || m_rest.isActive())
        return;
    m_outdated = false;
    m_surveying = std::make_unique<QObject>();
    const QFuture<NodeSurvey> survey = QtConcurrent::run(&NodeSurvey::of, host().state(), namesOfNodes(selectedRows()));
    whenDone(survey, m_surveying.get(), [this](const NodeSurvey& done) {
        m_surveying.release()->deleteLater();
        m_rest.start(500ms);
        takeSurvey(done);
    });
}

void NodesPage::takeSurvey(const NodeSurvey& survey)
{
    m_survey = survey;
    m_model->replacePart({}, survey.rows);
    setEmptyState(u"No nodes"_s, u"Nodes show here by zone, with the members and local disks that they hold."_s,
                  Tone::Neutral);
    rowsChanged();
}

void NodesPage::reveal(const ObjectRef& object)
{
    if (!m_model->indexOfObject(object).isValid())
        takeSurvey(NodeSurvey::of(host().state(), {}));
    TablePage::reveal(object);
}

QList<NodeRow> NodesPage::selectedRows() const
{
    QModelIndexList selected = table()->selectionModel()->selectedRows();
    if (selected.isEmpty())
        selected.append(table()->currentIndex());
    QList<NodeRow> rows;
    for (const QModelIndex& index : std::as_const(selected)) {
        if (const NodeRow* row = m_model->rowAt(index))
            rows.append(*row);
    }
    std::ranges::sort(rows, {}, [](const NodeRow& row) { return row.node.name; });
    return rows;
}

void NodesPage::showCurrent()
{
    const QList<NodeRow> rows = selectedRows();
    if (rows.isEmpty())
        return;
    const QStringList names = namesOfNodes(rows);
    const DrainAnswer* answer = rows.size() == 1 ? &rows.first().drain
        : names == m_survey.together             ? &m_survey.drainTogether
                                                 : nullptr;
    Explanation explanation = answer ? explainDrain(names, *answer)
                                     : Explanation{.tone = Tone::Busy,
                                                   .badge = u"Checking"_s,
                                                   .sentence = u"Checking %1 together…"_s.arg(listed(names, 3))};
    explanation.object = rows.size() == 1 ? rows.first().node : ObjectRef{.name = counted(rows.size(), u"node"_s)};
    explanation.linkedTitle = u"Problems"_s;
    for (const NodeRow& row : rows) {
        if (row.finding)
            explanation.linked.append(*row.finding);
    }
    m_picture->present(Holdings::of(rows, answer));
    m_detail->present(explanation);
    if (!answer) {
        m_outdated = true;
        m_rest.stop();
        startSurvey();
    }
}

void NodesPage::selectZone(const QString& zone)
{
    QItemSelection selection;
    for (const QModelIndex& index : table()->shownRows()) {
        if (const NodeRow* row = m_model->rowAt(index); row && row->zone == zone)
            selection.select(index, index);
    }
    table()->selectionModel()->select(selection, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
}

QList<RowAction> NodesPage::rowActions()
{
    QList<RowAction> actions;
    const NodeRow* row = m_model->rowAt(table()->currentIndex());
    if (row && row->finding)
        actions.append({u"Show its problem"_s, [this, finding = *row->finding] { host().reveal(finding); }});
    if (row && !row->zone.isEmpty())
        actions.append({u"Check all of %1 together"_s.arg(row->zone), [this, zone = row->zone] { selectZone(zone); }});
    return actions;
}

} // namespace tidewatch

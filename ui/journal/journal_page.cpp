#include "ui/journal/journal_page.h"

#include "core/base/text.h"
#include "ui/kit/finding_view.h"
#include "ui/widgets/notice.h"
#include "ui/widgets/step_card.h"

namespace tidewatch {
namespace {

std::pair<Tone, QString> lookOfStep(JournalStep::State state)
{
    switch (state) {
    case JournalStep::State::Intended: return {Tone::Unknown, u"May have been sent"_s};
    case JournalStep::State::Written: return {Tone::Info, u"Written"_s};
    case JournalStep::State::Rejected: return {Tone::Critical, u"Rejected"_s};
    case JournalStep::State::Observed: return {Tone::Good, u"Done"_s};
    case JournalStep::State::Skipped: return {Tone::Good, u"Not needed"_s};
    case JournalStep::State::Planned: break;
    }
    return {Tone::Neutral, u"Not sent"_s};
}

QString adviceOn(const JournalRow& row, bool sameCluster)
{
    if ((row.canFinish() || row.canUndo()) && !sameCluster) {
        return u"To %1 this fix, connect to %2, where it was made."_s.arg(row.canFinish() ? u"finish"_s : u"undo"_s,
                                                                          row.run.server);
    }
    if (row.canFinish())
        return u"This fix stopped before its end. Finishing it checks everything again, and asks for a new confirmation."_s;
    return row.run.isUnfinished() ? u"The same fix was run again later."_s : QString();
}

Explanation explainRun(const JournalRow& row, const ClusterIdentity& connected)
{
    const JournalRun& run = row.run;
    const bool sameCluster = run.cluster().isSameAs(connected);
    Explanation explanation{
        .object = run.request.target, .tone = row.tone(), .badge = row.status(), .sentence = run.title};
    if (run.outcome && !run.outcome->message.isEmpty())
        explanation.evidence.append(run.outcome->message);
    explanation.evidence.append(
        u"Confirmed at %1, in context %2 (%3)."_s.arg(localTimeText(run.started), run.context, run.server));
    explanation.advice = adviceOn(row, sameCluster);
    // What became of the data is part of the fix that is finished. The risk may be another one by now.
    if (sameCluster && row.canFinish())
        explanation.offers.emplace_back(Offer{u"Finish this fix"_s, run.request}).request.acceptRisk = false;
    if (sameCluster && row.canUndo())
        explanation.offers.append({u"Undo this fix"_s, *run.undo});
    return explanation;
}

} // namespace

JournalPage::JournalPage(PageHost& host)
    : TablePage(view, host)
    , m_model(new KeyedModel<JournalRow>(journalTable(), this))
    , m_detail(new FindingView(host))
    , m_problem(new Notice)
    , m_steps(vbox())
{
    m_detail->setPicture(section(u"Steps"_s, asWidget(m_steps)), FindingView::Placement::Beside);
    setUp({m_model, m_detail, u"Every confirmed fix, and each request that it sent"_s,
           u"No fix has been confirmed yet"_s,
           u"Each fix that you confirm, here or with kubectl tidewatch, is recorded before anything is written."_s});
    addAboveTable(m_problem);
    connect(&m_reader, &JournalReader::changed, this, &JournalPage::showJournal);
}

void JournalPage::showJournal()
{
    const Result<JournalContents>& contents = m_reader.contents();
    if (!contents)
        return m_problem->set(Tone::Critical, u"The journal cannot be read"_s, contents.error().message());

    m_problem->clear();
    if (contents->damagedLines > 0) {
        m_problem->set(Tone::Warning, {},
                       u"Left out %1 of %2, so a run may lack a step here."_s.arg(
                           counted(contents->damagedLines, u"damaged line"_s), journalPath()));
    }
    const QList<JournalRow> rows = journalRows(contents->runs);
    m_unfinished = {};
    for (const JournalRow& row : rows) {
        if (row.canFinish())
            m_unfinished.add(Tone::Warning);
    }
    m_model->replacePart({}, rows);
    rowsChanged();
    emit changed();
}

void JournalPage::showCurrent()
{
    if (const JournalRow* row = m_model->rowAt(table()->currentIndex())) {
        m_detail->present(explainRun(*row, host().state().connection.cluster));
        showSteps(row->run);
    }
}

void JournalPage::showSteps(const JournalRun& run)
{
    QStringList shown{run.id};
    for (const JournalStep& step : run.steps)
        shown << toString(step.state) << step.note << step.body;
    if (std::exchange(m_stepsShown, shown) == shown)
        return;

    clearLayout(m_steps);
    for (const JournalStep& step : run.steps) {
        auto* card = new StepCard(m_steps->count() + 1, step.title, step.request, step.body);
        const auto [tone, word] = lookOfStep(step.state);
        card->setState(tone, word, step.note);
        if (step.time)
            card->addRemark(localTimeText(*step.time));
        m_steps->addWidget(card);
    }
}

} // namespace tidewatch

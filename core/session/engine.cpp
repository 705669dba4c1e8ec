#include "core/session/engine.h"

#include "core/base/log.h"
#include "core/base/platform.h"
#include "core/rules/inquiry.h"
#include "core/session/cluster_origin.h"
#include "core/session/file_origin.h"
#include "core/timeline/samples.h"

namespace tidewatch {

Engine::Engine(SessionOptions options)
    : m_options(std::move(options))
    , m_gate(m_options.readOnly)
{
    // A file costs nothing to ask.
    if (m_options.readsFiles() && m_options.depth == Depth::Findings)
        m_options.depth = Depth::Everything;
    if (m_options.readsFiles())
        m_origin = std::make_unique<FileOrigin>(m_options, this);
    else
        m_origin = std::make_unique<ClusterOrigin>(m_options, m_gate, this);
    connect(m_origin.get(), &Origin::due, this, &Engine::schedule);
    m_publishTimer.setSingleShot(true);
    m_publishTimer.callOnTimeout(this, &Engine::publish);
}

State Engine::latestState() const
{
    const std::lock_guard lock(m_mutex);
    return m_state;
}

void Engine::start()
{
    m_origin->start();
    // Another program may be the one that makes a fix.
    m_journalTimer.callOnTimeout(this, [this] {
        if (m_pastFixes.isOutOfDate())
            schedule(0ms);
    });
    m_journalTimer.start(1s);
    publish();
}

void Engine::setRuleSettings(const RuleSettings& settings)
{
    m_options.rules = settings;
    reconsider();
}

void Engine::setInterest(const Interest& interest, quint64 serial)
{
    m_interest = interest;
    m_serial = serial;
    for (Question& question : m_interest.questions)
        question.urgent = true;
    schedule(0ms);
}

void Engine::reconsider()
{
    m_origin->rereadMarks();
    m_rerunAll = true;
    schedule(0ms);
}

void Engine::schedule(Duration within)
{
    if (!m_publishTimer.isActive() || m_publishTimer.intervalAsDuration() > within)
        m_publishTimer.start(within);
}

void Engine::publish()
{
    State state{.connection = m_origin->catchUp(), .settings = m_options.rules};
    Connection& connection = state.connection;
    // A dump does not say where it came from, and a command with no context would go to the current one.
    const bool isDump = connection.playback && connection.playback->source == Playback::Source::Dump;
    connection.commandFlags = m_options.commandFlags(isDump ? u"CONTEXT"_s : connection.context);

    QStringList changedParts;
    Store* store = m_origin->store();
    // The rules and the pages allocate on other threads, which cannot use what the first lists have freed.
    if (store && !m_analyzed && m_options.watch)
        returnFreedMemory();
    if (store)
        changedParts = analyze(*store, state);
    else
        state.parts = m_origin->outline(state.now());
    const bool analyzedBefore = std::exchange(m_analyzed, store != nullptr);
    if (!(analyzedBefore && store) && state.parts != m_state.parts)
        changedParts += m_state.parts.keys() + state.parts.keys();
    changedParts.removeDuplicates();
    {
        const std::lock_guard lock(m_mutex);
        m_state = state;
    }
    emit published(state, changedParts, m_serial);
}

QStringList Engine::analyze(Store& store, State& state)
{
    if (std::exchange(m_servedSerial, m_serial) != m_serial) {
        want(u"the viewers"_s, m_interest.questions);
        for (const QString& ns : m_analyzer.reports().keys())
            passOnQuestions(ns, store.snapshot());
    }
    const kube::Stopwatch stopwatch;
    QStringList changedParts;
    for (bool again = true; again;) {
        DirtyParts dirty = store.takeDirtyParts();
        dirty.parts += m_pastFixes.update(state.connection.cluster);
        m_analyzer.setPastFixes(m_pastFixes.runs());
        state.snapshot = store.snapshot();
        const QStringList parts = std::exchange(m_rerunAll, false) || dirty.all
            ? m_analyzer.updateAll(state.snapshot, state.now(), m_options.rules)
            : m_analyzer.update(state.snapshot, dirty.parts, state.now(), m_options.rules);
        for (const QString& ns : parts)
            passOnQuestions(ns, state.snapshot);
        changedParts += parts;
        again = m_origin->answerAtOnce();
        again |= timeline::recallPastUse(store, state.connection, m_analyzer.reports(), parts);
    }
    if (!changedParts.isEmpty())
        qCInfo(timingLog) << "the rules took" << stopwatch.elapsed().count() << "ms, for parts:" << changedParts.size();
    state.parts = m_analyzer.reports();
    state.questions = m_questions;
    state.unanswered = m_origin->unanswered();
    return changedParts;
}

void Engine::passOnQuestions(const QString& ns, const Snapshot& snapshot)
{
    const std::shared_ptr<const PartReport> report = m_analyzer.reports().value(ns);
    m_origin->wantSurveys(ns, report ? report->surveys : QList<Kind>());
    QList<Question> questions = report && m_options.probes ? report->questions : QList<Question>();
    if (report && !ns.isEmpty())
        questions += deepQuestions(snapshot, ns, *report, {m_options.depth, m_interest.objects, m_options.prometheus});
    want(ns, questions);
}

void Engine::want(const QString& owner, const QList<Question>& questions)
{
    if (!questions.isEmpty())
        m_questions.insert(owner, questions);
    else if (!m_questions.remove(owner))
        return;
    m_origin->want(owner, questions);
}

} // namespace tidewatch

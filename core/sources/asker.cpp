#include "core/sources/asker.h"

#include <algorithm>

namespace tidewatch {
namespace {

constexpr Duration firstRetry = 5s;
constexpr Duration longestRetry = 5min;
// Each passes through the server's admission webhooks, and one of those that hangs must leave room for the rest.
constexpr int mostDryRuns = 4;
constexpr Duration never = 24h * 365;

Duration pauseAfter(const Question& question, const std::optional<Error>& error, int failures)
{
    const Duration period = question.period() > 0s ? question.period() : never;
    if (!error || isDefinite(*error) || std::holds_alternative<Error>(question.request))
        return period;
    constexpr int mostDoublings = 6;
    const int backoff = 1 << std::min(failures - 1, mostDoublings);
    if (question.seldom)
        return std::min(longestRetry * backoff, period);
    if (error->kind == Error::Kind::Forbidden)
        return question.isDryRun() ? longestRetry : Duration(1min);
    return std::min({firstRetry * backoff, longestRetry, 4 * period});
}

} // namespace

Asker::Asker(Store& store, Means means)
    : m_store(store)
    , m_means(std::move(means))
{
    m_advance.setSingleShot(true);
    m_advance.callOnTimeout(this, &Asker::advance);
}

bool Asker::want(const QString& owner, const QList<Question>& questions)
{
    const QList<Id> former = m_wanted.take(owner);
    for (const Id& id : former) {
        m_entries.at(id).wanters.remove(owner);
        m_entries.at(id).urgentFor.remove(owner);
    }
    bool anyAtHand = false;
    for (const Question& question : questions) {
        Entry& entry = m_entries[question.key.id()];
        if (entry.question.key.version != question.key.version
            || entry.question.request.index() != question.request.index() || (question.urgent && entry.deferred)) {
            entry.call.reset();
            entry.answer.reset();
            entry.due = {};
        }
        if (entry.question.seldom && !question.seldom)
            entry.due = {};
        entry.question = question;
        entry.wanters.insert(owner, question.key.ns);
        if (question.urgent)
            entry.urgentFor.insert(owner);
        m_wanted[owner].append(question.key.id());
        anyAtHand |= keep(entry, question.key.ns);
    }
    if (!former.isEmpty() || !questions.isEmpty())
        m_advance.start(0ms);
    return anyAtHand;
}

void Asker::askNow(const Question& question, kube::Client::Done done)
{
    Entry& entry = m_entries[{QString(), QString::number(++m_errands)}];
    entry.question = question;
    entry.done = std::move(done);
    m_advance.start(0ms);
}

int Asker::unanswered() const
{
    return int(std::ranges::count_if(
        m_entries, [](const auto& each) { return !each.second.wanters.isEmpty() && !each.second.answer; }));
}

void Asker::advance()
{
    const Clock::time_point now = Clock::now();
    forgetUnwanted(now);
    Clock::time_point next = now + 1min;
    int running = 0;
    int dryRuns = 0;
    for (const auto& [id, entry] : m_entries) {
        running += entry.call ? 1 : 0;
        dryRuns += entry.call && entry.question.isDryRun() ? 1 : 0;
    }
    std::vector<std::pair<const Id, Entry>*> due;
    for (auto& each : m_entries) {
        Entry& entry = each.second;
        if (entry.call || !entry.isWanted() || !admit(entry))
            continue;
        if (entry.due > now)
            next = std::min(next, entry.due);
        else if (!entry.question.isDryRun() || ++dryRuns <= mostDryRuns)
            due.push_back(&each);
    }
    if (!m_entries.empty())
        m_advance.start(std::chrono::ceil<Duration>(next - now));

    const auto first = due.begin() + std::min(std::ssize(due), std::ptrdiff_t(mostAtOnce - running));
    std::partial_sort(due.begin(), first, due.end(), [](const auto* a, const auto* b) {
        return std::pair(!a->second.isUrgent(), a->second.due) < std::pair(!b->second.isUrgent(), b->second.due);
    });
    for (auto each = due.begin(); each != first; ++each)
        send((*each)->first, (*each)->second);
}

// An answer outlasts a short lack of interest. One that has no period stays, since its request is not to be repeated.
void Asker::forgetUnwanted(Clock::time_point now)
{
    for (auto each = m_entries.begin(); each != m_entries.end();) {
        Entry& entry = each->second;
        const SourceKey& key = entry.question.key;
        const bool unwanted = !entry.isWanted();
        if (unwanted && std::exchange(entry.admitted, false))
            --m_admitted[key.source];
        if (!unwanted || key.source->period == 0s) {
            ++each;
            continue;
        }
        entry.call.reset();
        if (entry.answer && now < entry.due) {
            ++each;
            continue;
        }
        for (const QString& ns : std::as_const(entry.keptIn))
            m_store.setAnswer(ns, key.name(), {}, nullptr);
        each = m_entries.erase(each);
    }
}

bool Asker::admit(Entry& entry)
{
    const Source* source = entry.question.key.source;
    if (source->mostSubjects == 0 || entry.admitted || entry.isUrgent())
        return true;
    if (m_admitted[source] < source->mostSubjects) {
        ++m_admitted[source];
        return entry.admitted = true;
    }
    if (!entry.answer) {
        const Error tooMany{.kind = Error::Kind::Refused,
                            .detail = u"at most %1 are read unless you ask for one"_s.arg(source->mostSubjects)};
        entry.answer = entry.question.answerFrom(tooMany, m_means.now());
        entry.deferred = true;
        keep(entry, entry.question.key.ns);
        emit replied(entry.question, tooMany);
    }
    return false;
}

void Asker::send(const Id& id, Entry& entry)
{
    entry.deferred = false;
    Question::Request request = entry.question.request;
    if (const auto* refusal = std::get_if<Error>(&request))
        return finish(id, *refusal);
    if (auto* read = std::get_if<kube::Request>(&request)) {
        if (entry.question.stamp)
            entry.question.stamp(*read, m_means.now());
        read->method = kube::Method::Get;
        read->deadline = entry.question.key.source->deadline;
        read->largest = entry.question.key.source->largest;
    }
    Result<kube::CallPtr> call
        = m_means.send(request, [this, id](const Result<kube::Response>& reply) { finish(id, reply); });
    if (call)
        entry.call = std::move(*call);
    else
        finish(id, call.error());
}

void Asker::finish(const Id& id, const Result<kube::Response>& reply)
{
    Entry& entry = m_entries.at(id);
    const kube::CallPtr call = std::move(entry.call); // it may own the arguments
    m_advance.start(0ms);
    if (entry.done)
        return m_entries.extract(id).mapped().done(reply);
    entry.answer = entry.question.answerFrom(reply, m_means.now(), entry.answer);
    const std::optional<Error>& error = entry.answer->status.error;
    entry.failures = error ? entry.failures + 1 : 0;
    entry.due = Clock::now() + pauseAfter(entry.question, error, entry.failures);
    for (const QString& ns : entry.wanters.values() + entry.keptIn.values())
        keep(entry, ns);
    emit replied(entry.question, reply);
}

bool Asker::keep(Entry& entry, const QString& ns)
{
    const SourceKey& key = entry.question.key;
    if (!entry.answer || m_store.snapshot().answer(ns, key.name(), key.version) == entry.answer)
        return false;
    entry.keptIn.insert(ns);
    m_store.setAnswer(ns, key.name(), key.version, entry.answer);
    return true;
}

} // namespace tidewatch

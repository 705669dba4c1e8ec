#include "core/mirror/fresh_read.h"

#include "core/base/time.h"
#include "core/mirror/history.h"

#include <algorithm>

namespace tidewatch {
namespace {

constexpr Duration oldestFactAtWrite = 2s;
// The rest of that time is for the guards and the journal.
constexpr Duration oldestFactHandedOut = 1600ms;
constexpr Duration youngFact = 1s;
constexpr Duration quickList = 500ms;
constexpr int mostRelistRounds = 3;

bool holdsFacts(const Feed& feed)
{
    return feed.state() == Coverage::State::Live || feed.state() == Coverage::State::Stale;
}

/// Its list is under way, or has grown old while its watch may still be on the way.
bool isWorthWaitingFor(const Feed& feed)
{
    const Feed::Ages ages = feed.ages();
    return feed.isListing()
        || (feed.expectsWatch() && ages.facts > youngFact && ages.list < 3 * ages.listTook + oldestFactAtWrite);
}

} // namespace

// A watch that has stalled looks like a quiet one, so only a preview may take a list from the session.
FreshRead::FreshRead(kube::Client& client, const Mirror& session, const FactsWanted& wanted)
    : m_wanted(wanted)
    , m_mirror(client, session.snapshot().catalogue(),
               {.namespaces = {wanted.ns},
                .follow = wanted.forWrite ? kube::Follow::Watch : kube::Follow::ListOnce,
                .guardsWrite = wanted.forWrite,
                .elder = wanted.forWrite ? nullptr : &session})
    , m_survey(client, m_mirror.store())
{
    m_survey.want(wanted.ns, wanted.surveys);
    connect(&m_survey, &Survey::finished, this, [this] {
        m_sinceSurvey.restart();
        ++m_version;
    });
    m_tick.callOnTimeout(this, &FreshRead::advance);
}

void FreshRead::askFacts(Done done)
{
    m_done = std::move(done);
    m_rounds = 0;
    m_maySurvey = !m_wanted.surveys.isEmpty();
    m_tick.start(10ms);
    advance();
}

void FreshRead::advance()
{
    const std::optional<Error> failure = m_mirror.failure();
    if (!failure) {
        if (!m_mirror.isDiscovered() || !m_mirror.loading().isEmpty() || m_survey.isPending())
            return;
        const auto waits = [](const auto& feed) { return isWorthWaitingFor(*feed); };
        if (m_wanted.forWrite && (std::ranges::any_of(m_mirror.feeds(), waits) || surveyAgain() || listAgain()))
            return;
    }
    m_tick.stop();
    m_isFirstAnswer = false;
    std::exchange(m_done, {})(failure ? Result<Facts>(*failure) : currentFacts());
}

// Nothing watches what a survey brings, and it may well take seconds. So it comes after the slow lists.
bool FreshRead::surveyAgain()
{
    if (!std::exchange(m_maySurvey, false) || m_sinceSurvey.elapsed() <= youngFact)
        return false;
    m_survey.refresh();
    return true;
}

bool FreshRead::listAgain()
{
    QList<Feed*> due;
    QList<Feed*> unwatched;
    for (const auto& feed : m_mirror.feeds()) {
        const Feed::Ages ages = feed->ages();
        if (!holdsFacts(*feed) || ages.listTook > oldestFactHandedOut)
            continue;
        // A watch that has stalled looks like one with nothing to say, so it is relied on only where it has to be.
        const bool isCheap
            = m_isFirstAnswer && m_rounds == 0 && ages.listTook < quickList && ages.list > oldestFactAtWrite;
        if (isCheap || ages.facts > (m_rounds == 0 ? youngFact : oldestFactHandedOut))
            due.append(feed.get());
        else if (!feed->expectsWatch())
            unwatched.append(feed.get());
    }
    if (due.isEmpty() || ++m_rounds > mostRelistRounds)
        return false;
    // Together, or they would take turns at being too old.
    for (Feed* feed : due + unwatched)
        feed->start(kube::Follow::Watch);
    return true;
}

Facts FreshRead::currentFacts() const
{
    Facts facts{.snapshot = m_mirror.snapshot(), .version = m_version};
    if (!m_wanted.forWrite)
        return facts;

    // The plan that was confirmed knew of no history.
    for (const QString& ns : {m_wanted.ns, QString()}) {
        for (const auto& history : facts.snapshot.histories(ns))
            facts.snapshot.setHistory(history->object, nullptr);
    }
    Duration oldest{};
    for (const auto& feed : m_mirror.feeds()) {
        const Duration age = feed->ages().facts;
        const bool isStale = holdsFacts(*feed) && age > oldestFactHandedOut;
        facts.version = qHashMulti(facts.version, feed->changes(), isStale);
        if (isStale) {
            facts.snapshot.setCoverage(
                feed->resource(), feed->ns(),
                {.state = Coverage::State::Stale,
                 .message = feed->error()
                                .value_or(Error{.kind = Error::Kind::Expired,
                                                .detail = u"the list takes too long, and no watch keeps it current"_s})
                                .detail});
        } else if (holdsFacts(*feed)) {
            facts.snapshot.setCoverage(feed->resource(), feed->ns(), {.state = Coverage::State::Live});
            oldest = std::max(oldest, age);
        }
    }
    facts.expiry.setRemainingTime(oldestFactAtWrite - oldest);
    return facts;
}

} // namespace tidewatch

#include "core/actions/rights_reviewer.h"

namespace tidewatch {
namespace {

constexpr Duration answerLifetime = 30s;
constexpr Duration reviewPatience = 10s;

} // namespace

RightsReviewer::RightsReviewer(kube::Client& client, const WriteGate& gate)
    : m_client(client)
    , m_gate(gate)
{
}

void RightsReviewer::findMissing(const QList<Right>& rights, Answers answers, const Done& done)
{
    const Clock::time_point now = Clock::now();
    std::erase_if(m_answers, [now](const auto& entry) { return now - entry.second.time > answerLifetime; });
    const quint64 id = ++m_lastId;
    m_searches[id] = {rights, answers == Answers::Fresh ? now : now - answerLifetime, done};
    QTimer::singleShot(reviewPatience, this, [this, id] { conclude(id); });
    advance(id);
}

// One answer about the whole resource usually settles a batch. Only a no is asked again by name.
void RightsReviewer::advance(quint64 id)
{
    Search& search = m_searches.at(id);
    for (; !search.open.isEmpty(); search.open.removeFirst()) {
        const Right& right = search.open.first();
        std::optional<bool> denied = isDenied(right.onAnyName(), id);
        if (denied.value_or(false))
            denied = isDenied(right, id);
        if (!denied)
            return;
        if (*denied)
            search.missing.append(right);
    }
    conclude(id);
}

std::optional<bool> RightsReviewer::isDenied(const Right& right, quint64 id)
{
    Search& search = m_searches.at(id);
    if (const auto known = m_answers.find(right); known != m_answers.end() && known->second.time >= search.oldestAnswer)
        return known->second.denied;
    Result<kube::CallPtr> call = m_gate.ask(m_client, right, [this, right, id](const Result<kube::Response>& review) {
        m_answers[right] = {isDenial(review), Clock::now()};
        advance(id);
    });
    if (!call)
        return false;
    search.call = std::move(*call);
    return std::nullopt;
}

void RightsReviewer::conclude(quint64 id)
{
    if (const auto ended = m_searches.extract(id))
        ended.mapped().done(ended.mapped().missing);
}

} // namespace tidewatch

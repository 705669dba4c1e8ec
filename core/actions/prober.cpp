#include "core/actions/prober.h"

namespace tidewatch {

Prober::Prober(kube::Client& client, const WriteGate& gate, Store& store, Answered answered)
    : m_client(client)
    , m_gate(gate)
    , m_store(store)
    , m_answered(std::move(answered))
{
}

void Prober::ask(const QString& ns, const QList<Probe>& probes)
{
    for (const Probe& probe : probes) {
        const Key key{ns, probe.key};
        const auto* read = std::get_if<kube::Request>(&probe.question);
        const bool allowed = read ? read->method == kube::Method::Get : !m_gate.isReadOnly();
        const auto asked = m_askedVersion.constFind(key);
        if (!allowed || (asked != m_askedVersion.constEnd() && *asked == probe.version))
            continue;
        m_askedVersion.insert(key, probe.version);
        m_running.erase(key);
        m_waiting.insert_or_assign(key, probe);
    }
    sendWaiting();
}

void Prober::sendWaiting()
{
    // Every probe passes through the server's admission webhooks.
    constexpr size_t mostAtOnce = 4;
    while (m_running.size() < mostAtOnce && !m_waiting.empty()) {
        const auto next = m_waiting.extract(m_waiting.begin());
        const Key key = next.key();
        const Probe probe = next.mapped();
        const auto done = [this, key, probe](const Result<kube::Response>& reply) { finish(key, probe, reply); };
        if (const auto* read = std::get_if<kube::Request>(&probe.question))
            m_running[key] = m_client.send(*read, done);
        else if (auto call = m_gate.send(m_client, std::get<kube::Write>(probe.question), m_store.snapshot(),
                                         kube::RunMode::DryRun, done))
            m_running[key] = std::move(*call);
        else if (m_gate.isReadOnly())
            m_askedVersion.remove(key);
    }
}

void Prober::finish(const Key& key, const Probe& probe, const Result<kube::Response>& reply)
{
    m_store.setAnswer(key.first, probe.key, probe.version, probe.interpret(reply));
    const auto finished = m_running.extract(key); // it owns the arguments, so it lives to the end
    sendWaiting();
    m_answered(key.first, probe, reply);
}

} // namespace tidewatch

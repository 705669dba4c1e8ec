#pragma once

#include "core/actions/write_gate.h"
#include "core/domain/rule.h"
#include "core/mirror/store.h"

#include <map>

namespace tidewatch {

/// Puts the rules' questions to the server, once for each version, and their answers into the store.
class Prober {
public:
    using Answered = std::function<void(const QString& ns, const Probe&, const Result<kube::Response>& reply)>;

    Prober(kube::Client& client, const WriteGate& gate, Store& store, Answered answered);

    void ask(const QString& ns, const QList<Probe>& probes);
    int unanswered() const { return int(m_running.size() + m_waiting.size()); }

private:
    using Key = std::pair<QString, QString>; ///< namespace and probe key

    void sendWaiting();
    void finish(const Key& key, const Probe& probe, const Result<kube::Response>& reply);

    kube::Client& m_client;
    const WriteGate& m_gate;
    Store& m_store;
    Answered m_answered;
    QMap<Key, QString> m_askedVersion;
    std::map<Key, Probe> m_waiting;
    std::map<Key, kube::CallPtr> m_running;
};

} // namespace tidewatch

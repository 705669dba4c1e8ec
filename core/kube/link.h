#pragma once

#include "core/kube/credentials.h"
#include "core/kube/transport.h"

namespace tidewatch::kube {

/// What a client's requests share: connections, credentials, and what is known of the server's health and clock.
class Link : public QObject {
    Q_OBJECT
public:
    Link(Endpoint target, const Timings& limits);

    const Endpoint endpoint;
    const Timings timings;
    Credentials credentials;

    [[nodiscard]] CallPtr start(Outgoing outgoing, Transport::Handlers handlers);
    /// The server's path prefix, and then `target`.
    QString prefixed(const QString& target) const;
    void noteUnreachable() { m_unreachable = true; }
    /// What killed one watch's connection in silence may have killed the others'.
    void renewStreams() { m_reads.endStreams(); }
    bool hasOpenStream() const { return m_reads.hasOpenStream(); }

    Duration clockOffset() const { return m_clockOffset; }
    std::optional<Time> lastContact() const { return m_lastContact; }
    bool multiplexed() const { return m_multiplexed; }

signals:
    void reachableAgain();

private:
    void noteAnswer(const Answer& answer);
    void checkPulse();
    void probe();
    void endSilence();
    void dropConnections(const QString& why);

    Transport m_reads;
    /// Apart, so that a write's fresh connection never vouches for a dead one that the watches are on.
    Transport m_writes;

    QTimer m_pulse;
    Stopwatch m_sincePulse;
    Time m_lastPulse;
    Stopwatch m_silence;
    std::optional<Stopwatch> m_sinceProbe;
    CallPtr m_probe;
    Credential m_lastUsed;

    std::optional<Time> m_lastContact;
    QList<Duration> m_clockSamples;
    Duration m_clockOffset{};
    bool m_multiplexed = false;
    bool m_nearby = false;
    bool m_unreachable = false;
};

} // namespace tidewatch::kube

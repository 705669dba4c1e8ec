#include "core/kube/link.h"

namespace tidewatch::kube {

Link::Link(Endpoint target, const Timings& limits)
    : endpoint(std::move(target))
    , timings(limits)
    , credentials(endpoint.access, timings)
    , m_reads(endpoint.access)
    , m_writes(endpoint.access)
    , m_lastPulse(localNow())
{
    connect(&m_reads, &Transport::heard, this, [this] {
        endSilence();
        m_lastContact = localNow();
    });
    connect(&m_writes, &Transport::heard, this, [this] { m_lastContact = localNow(); });
    connect(&m_reads, &Transport::answered, this, &Link::noteAnswer);
    connect(&credentials, &Credentials::certificateChanged, &m_reads, &Transport::endStreams);
    m_pulse.callOnTimeout(this, &Link::checkPulse);
    m_pulse.start(std::min<Duration>(1s, timings.silence / 4));
}

CallPtr Link::start(Outgoing outgoing, Transport::Handlers handlers)
{
    outgoing.connectLimit = timings.connect;
    outgoing.plain = m_nearby;
    if (outgoing.atMostOnce)
        return m_writes.start(std::move(outgoing), std::move(handlers));
    m_lastUsed = outgoing.credential;
    return m_reads.start(std::move(outgoing), std::move(handlers));
}

QString Link::prefixed(const QString& target) const
{
    return endpoint.access->server.path(QUrl::FullyEncoded) + target;
}

void Link::noteAnswer(const Answer& answer)
{
    m_multiplexed = answer.http2;
    // From a server this close, compressing a list takes longer than sending it. The address cannot tell: a tunnel to
    // another continent is on loopback too.
    m_nearby |= answer.code == 200 && answer.roundTrip > 0us && answer.roundTrip < timings.nearby;
    if (answer.code / 100 == 2 && std::exchange(m_unreachable, false))
        emit reachableAgain();
    if (!answer.clockOffset)
        return;

    // A median, because one answer may be late or come from a gateway with a clock of its own.
    constexpr qsizetype samplesKept = 9;
    constexpr Duration resolution = 1500ms;
    m_clockSamples.append(*answer.clockOffset);
    if (m_clockSamples.size() > samplesKept)
        m_clockSamples.removeFirst();
    QList<Duration> sorted = m_clockSamples;
    std::sort(sorted.begin(), sorted.end());
    const Duration median = sorted[sorted.size() / 2];
    m_clockOffset = std::chrono::abs(median) < resolution ? Duration() : median;
}

void Link::checkPulse()
{
    // The steady clock stands still while the computer sleeps, and the wall clock does not.
    const Time now = localNow();
    const Duration jump = now - std::exchange(m_lastPulse, now) - m_sincePulse.elapsed();
    m_sincePulse.restart();
    if (std::chrono::abs(jump) > 10s) {
        m_clockSamples.clear();
        dropConnections(u"this computer was asleep, or its clock was changed"_s);
    } else if (!m_reads.isBusy()) {
        endSilence();
    } else if (!m_sinceProbe && m_silence.elapsed() >= timings.silence) {
        probe();
    } else if (m_sinceProbe && m_sinceProbe->elapsed() >= timings.probe) {
        // Timed here, because libcurl does not time a request that is queued behind a handshake.
        dropConnections(u"%1 has sent nothing for %2"_s.arg(endpoint.server, describeDuration(m_silence.elapsed())));
    }
}

// Any answer ends the silence, even a 401. With the last credential, the request takes the watches' connection.
void Link::probe()
{
    m_sinceProbe = Stopwatch();
    m_probe = start({.target = prefixed(u"/version"_s), .credential = m_lastUsed, .limit = timings.read},
                    {.finished = [this](const Answer&) { m_probe.reset(); }});
}

void Link::endSilence()
{
    m_silence.restart();
    m_sinceProbe.reset();
}

void Link::dropConnections(const QString& why)
{
    m_probe.reset();
    endSilence();
    m_unreachable = true;
    m_reads.reset({Error::Kind::Network, {}, why, u"Check your network or VPN."_s});
}

} // namespace tidewatch::kube

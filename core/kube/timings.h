#pragma once

#include "core/base/time.h"

namespace tidewatch::kube {

/// Every wait and time limit of the client. Tests shorten them.
struct Timings {
    Duration connect = 15s; ///< resolving, dialling and the TLS handshake together
    Duration read = 2min;
    Duration write = 1min;
    Duration nearby = 3ms;      ///< a server that answers this soon is asked not to compress
    Duration guardedWait = 2s;  ///< the longest that a guarded write waits for a login and still leaves
    Duration retryBudget = 30s; ///< the longest that one request waits, in all, on the server's Retry-After

    // These two together bound how long a dead connection can pass for a quiet cluster.
    Duration silence = 25s; ///< before asking whether the server is still there
    Duration probe = 15s;   ///< for the answer

    Duration watch = 5min;      ///< and up to a quarter more, at random
    Duration briefWatch = 27s;  ///< likewise, where only its own end shows that a watch was connected
    Duration quietWatch = 4min; ///< in place of that for a quiet collection, which the others vouch for
    Duration watchGrace = 10s;  ///< for the server to end a watch that is due
    Duration catchUp = 500ms;   ///< for a resumed watch to deliver its backlog, or to be refused
    Duration firstBackoff = 800ms;
    Duration longestBackoff = 15s; ///< jitter adds up to as much again
    Duration steadyWatch = 30s;    ///< a watch that lasted this long resets the backoff
    Duration poll = 5s;
    Duration quietPoll = 30s; ///< for a quiet collection that has given up its watch

    Duration rereadFiles = 1min; ///< tokens and certificates
    Duration login = 10min;      ///< for an exec plugin, which may be waiting for a person
    Duration slowLogin = 10s;    ///< before a watch that waits for one counts as interrupted
    Duration loginPause = 30s;   ///< after a login that did not help; doubles each time
};

/// Measures waits on a clock that never jumps.
class Stopwatch {
public:
    Duration elapsed() const { return std::chrono::duration_cast<Duration>(Clock::now() - m_start); }
    void restart() { m_start = Clock::now(); }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point m_start = Clock::now();
};

} // namespace tidewatch::kube

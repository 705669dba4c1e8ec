#pragma once

#include "tests/sandbox/proxy/loopback_server.h"

#include <chrono>
#include <memory>

namespace tidewatch::sandbox {

/// What to do with a request instead of passing it on and its answer back.
struct Fault {
    enum class Kind {
        Answer,        ///< answer it here; the server never sees it
        ReplaceAnswer, ///< let the server apply it, then answer here
        LoseAnswer,    ///< let the server apply it, then drop the connection
        CutAnswer,     ///< pass half of the body, then drop the connection
        ShortenAnswer, ///< pass half of the body as if that were all
        Hang,          ///< neither pass it on nor answer
        Delay,         ///< pass it on, and hold the answer back until releaseAnswers()
    };

    Kind kind = Kind::Answer;
    int code = 200;
    QByteArray body;
    QByteArray contentType = "application/json";
    QByteArrayList headers;

    /// A Kubernetes Status.
    static Fault status(int code, const QString& message);
    static Fault throttle(int retryAfterSeconds);
    static Fault webPage(int code);
};

enum class WatchFault {
    End, ///< cleanly, as at its time limit
    Cut,
    CutFrame, ///< half an event, then the connection drops
    Expire,   ///< an ERROR event with code 410
    Garble,   ///< a line that is not an event
    Silence,  ///< it stays open and carries nothing ever again
};

/// An HTTP/1.1 gateway on loopback in front of a real API server. It supplies the faults that the server will not
/// produce on demand. Point a kubeconfig at url().
class FaultProxy {
public:
    struct Options {
        int upstreamPort = 0;   ///< of the API server, on loopback
        QByteArray token;       ///< added to requests that carry no credential, as kubectl proxy does
        QByteArray prefix;      ///< "/k8s/clusters/c-1"; any other path gets a 404
        QByteArray certificate; ///< with `key` (EC, PEM), to serve HTTPS
        QByteArray key;
    };

    explicit FaultProxy(Options options);

    quint16 port() const { return m_server.port(); }
    QString url() const;

    /// Applies `fault` to the next `times` requests whose line, such as "GET /api/v1/pods?limit=500", matches the
    /// regular expression. A negative count means all of them.
    void inject(const QString& pattern, const Fault& fault, int times = 1);
    /// Injected faults with a positive count that no request has met yet.
    int pendingFaults() const;
    void clearFaults();
    /// Applies to the watches that are open now and whose line matches, and returns their number.
    int breakWatches(WatchFault fault, const QString& pattern = {});
    int openWatches() const;
    /// Answers a watch with `refusal` while so many are open.
    void limitWatches(int most, const Fault& refusal);
    /// Sends answers in pieces of this many bytes; zero for whole.
    void fragment(int bytes);
    /// Asks the server for lists in pages of this many objects.
    void limitPages(int objects);
    /// Holds every request for this long before it is passed on.
    void addLatency(std::chrono::milliseconds latency);
    /// The answers that Fault::Kind::Delay holds back.
    int heldAnswers() const;
    void releaseAnswers();
    /// Shifts the Date header.
    void skewClock(std::chrono::milliseconds offset);

    /// The line of each request so far that matches, without the prefix.
    QStringList requests(const QString& pattern = {}) const;
    void forgetRequests();
    /// Of the latest request.
    QByteArray acceptedEncoding() const;

    struct State;

private:
    std::shared_ptr<State> m_state;
    LoopbackServer m_server;
};

} // namespace tidewatch::sandbox

#include "core/kube/reflector.h"

#include "core/kube/failures.h"
#include "core/kube/frames.h"
#include "core/kube/paged_list.h"

#include <QPointer>
#include <QRandomGenerator>
#include <QTimer>

namespace tidewatch::kube {
namespace {

constexpr int pollsBetweenWatchAttempts = 12;

JsonParser& eventParser()
{
    thread_local JsonParser parser;
    return parser;
}

Duration upTo(Duration duration)
{
    return Duration(QRandomGenerator::global()->bounded(qint64(duration.count()) + 1));
}

class Reflector : public QObject, public Call {
public:
    Reflector(Client& client, Collection collection, Follow follow, CollectionSink& sink)
        : m_client(&client)
        , m_timings(client.timings())
        , m_collection(std::move(collection))
        , m_follow(follow)
        , m_sink(sink)
    {
        m_pause.setSingleShot(true);
        m_pause.callOnTimeout(this, &Reflector::proceed);
        m_catchUp.setSingleShot(true);
        m_catchUp.callOnTimeout(this, &Reflector::caughtUp);
        m_unanswered.setSingleShot(true);
        m_unanswered.callOnTimeout(this, &Reflector::shortenWatches);
        connect(&client, &Client::worthRetrying, this, &Reflector::hurry);
        connect(&client, &Client::watchesScarce, this, &Reflector::makeRoom, Qt::QueuedConnection);
        connect(&client, &QObject::destroyed, &m_catchUp, &QTimer::stop);
        m_pause.start(0ms);
    }

private:
    struct Watching {
        FrameSplitter frames;
        Stopwatch age;
        bool progressed = false;
        bool open = false;
    };

    void proceed()
    {
        if (!m_client)
            return;
        if (m_version.isEmpty())
            startList();
        else
            startWatch();
    }

    void hurry()
    {
        static const QList curable{Error::Kind::Network, Error::Kind::Credentials, Error::Kind::Cancelled};
        if (m_pause.isActive() && m_interruption && curable.contains(m_interruption->kind))
            m_pause.start(0ms);
    }

    QString doing(const QString& verb) const
    {
        const bool scoped = m_collection.resource.namespaced && !m_collection.ns.isEmpty();
        return verb + u' ' + m_collection.resource.plural + (scoped ? u" in "_s + m_collection.ns : QString());
    }

    Request request(const QString& verb) const
    {
        Request request{.path = collectionPath(m_collection.resource, m_collection.ns), .doing = doing(verb)};
        if (!m_collection.labelSelector.isEmpty())
            request.query.append({u"labelSelector"_s, m_collection.labelSelector});
        if (!m_collection.fieldSelector.isEmpty())
            request.query.append({u"fieldSelector"_s, m_collection.fieldSelector});
        return request;
    }

    void startList()
    {
        Request page = request(u"listing"_s);
        page.metadataOnly = m_collection.metadataOnly;
        m_call = listInPages(*m_client, page, m_sink, [this](const Result<QString>& version) {
            endCall();
            version ? listed(*version) : retryLater(version.error(), u"listing"_s);
        });
    }

    void listed(const QString& version)
    {
        m_interruption.reset();
        m_sink.listFinished();
        if (m_follow == Follow::ListOnce)
            return;
        if (m_polls % pollsBetweenWatchAttempts != 0 && m_crowdings == 0) {
            poll();
            return;
        }
        m_version = version;
        startWatch();
    }

    void poll()
    {
        ++m_polls;
        m_failures = 0;
        m_version.clear();
        m_pause.start(m_crowdings > 0 && m_collection.quiet ? m_timings.quietPoll : m_timings.poll);
        m_sink.polling();
    }

    /// A server in trouble ends the other watches too. A gateway with a limit keeps them.
    bool isCrowdedOutBy(const Error& cause) const
    {
        return (cause.kind == Error::Kind::Throttled || cause.kind == Error::Kind::Server) && !m_watching.open
            && m_client->hasOpenStream();
    }

    void makeRoom()
    {
        if (m_collection.quiet && m_watching.open)
            giveUpWatch();
    }

    void endCall()
    {
        m_call.reset();
        m_watching.open = false;
        m_unanswered.stop();
        m_catchUp.stop();
    }

    void giveUpWatch()
    {
        ++m_crowdings;
        endCall();
        m_sink.watching(false);
        // One refusal may be chance. After the second, the quiet collections make room.
        if (!m_collection.quiet && m_crowdings > 1)
            emit m_client->watchesScarce();
        if (!m_collection.quiet && m_crowdings <= 2) {
            m_pause.start(m_timings.firstBackoff);
        } else {
            poll();
            if (m_interruption)
                m_pause.start(m_timings.firstBackoff);
        }
    }

    void startWatch()
    {
        const bool brief = m_headersHeld || (!m_client->multiplexed() && !m_collection.quiet);
        const Duration least = brief  ? m_timings.briefWatch
            : m_client->multiplexed() ? m_timings.watch
                                      : m_timings.quietWatch;
        const auto span = std::chrono::ceil<std::chrono::seconds>(least + upTo(least / 4));
        if (!brief)
            m_unanswered.start(headerWait());
        Request watch = request(u"watching"_s);
        watch.query += {{u"watch"_s, u"true"_s},
                        {u"resourceVersion"_s, m_version},
                        {u"allowWatchBookmarks"_s, u"true"_s},
                        {u"timeoutSeconds"_s, QString::number(span.count())}};
        m_watching = {};
        StreamHandlers handlers{
            .opened = [this] { watchOpened(); },
            .received = [this](QByteArrayView bytes) { received(bytes); },
            .delayed = [this](const Error& cause) { isCrowdedOutBy(cause) ? giveUpWatch() : interrupt(cause); }};
        m_call = m_client->stream(watch, span + m_timings.watchGrace, std::move(handlers),
                                  [this](const Result<Response>& end) { watchEnded(end); });
    }

    Duration headerWait() const { return m_timings.watchGrace / 3; }

    // A gateway that holds back the headers may hold back events too. The end of a brief watch flushes them.
    void shortenWatches()
    {
        m_headersHeld = true;
        proceed();
    }

    void watchOpened()
    {
        m_unanswered.stop();
        m_watching.open = true;
        m_crowdings = 0;
        m_headersHeld = m_watching.age.elapsed() > headerWait();
        m_catchUp.start(m_timings.catchUp);
    }

    // A 200 alone proves little: the refusal of an old version comes inside it.
    void caughtUp()
    {
        const bool wasBehind = m_interruption || m_polls > 0;
        m_interruption.reset();
        m_polls = 0;
        if (wasBehind)
            m_sink.resumed();
        m_sink.watching(true);
    }

    void received(QByteArrayView bytes)
    {
        m_watching.frames.append(bytes);
        while (const std::optional<QByteArrayView> frame = m_watching.frames.next()) {
            if (const Result<> read = readEvent(*frame); !read) {
                relistLater(read.error());
                return;
            }
        }
        if (m_watching.frames.overflowed())
            relistLater(
                strangeAnswer(u"an event larger than the limit of %1 MiB"_s.arg(FrameSplitter::largestFrame >> 20)));
    }

    Result<> readEvent(QByteArrayView frame)
    {
        const Result<JsonView> parsed = eventParser().parse(frame);
        const JsonView event = parsed ? *parsed : JsonView();
        const std::string_view type = event["type"].utf8();
        const JsonView object = event["object"];
        if (type == "ERROR")
            return explainStatus(object);
        const QString version = object["metadata"]["resourceVersion"].text();
        const bool change = (type == "ADDED" || type == "MODIFIED" || type == "DELETED") && isNamedObject(object);
        if (version.isEmpty() || (!change && type != "BOOKMARK"))
            return strangeAnswer(u"something other than a watch event"_s);

        if (change)
            m_sink.watchEvent(type == "DELETED" ? CollectionSink::Event::Deleted : CollectionSink::Event::Changed,
                              object);
        m_version = version;
        m_watching.progressed = true;
        return {};
    }

    void watchEnded(const Result<Response>& end)
    {
        if (!end && isCrowdedOutBy(end.error()))
            return giveUpWatch();
        const Duration age = m_watching.age.elapsed();
        endCall();
        if (end && (m_watching.progressed || age >= 1s)) {
            if (age >= m_timings.briefWatch)
                m_failures = 0;
            // A watch that keeps ending at once must not become a busy loop.
            m_pause.start(age < 1s ? m_timings.firstBackoff / 8 : 0ms);
            if (age >= m_timings.catchUp)
                caughtUp();
        } else if (end) {
            relistLater(strangeAnswer(u"a watch that ended at once"_s));
        } else if (end.failedWith(Error::Kind::Forbidden)) {
            m_crowdings = 0;
            poll();
        } else if (QList{Error::Kind::Expired, Error::Kind::NotFound, Error::Kind::Invalid}.contains(
                       end.error().kind)) {
            relistLater(end.error());
        } else {
            watchFailed(end.error());
        }
        m_sink.watching(false);
    }

    void relistLater(const Error& cause)
    {
        m_version.clear();
        watchFailed(cause);
    }

    void watchFailed(const Error& cause)
    {
        endCall();
        if (!m_interruption && m_watching.age.elapsed() >= m_timings.steadyWatch)
            m_failures = 0;
        retryLater(cause, u"watching"_s);
    }

    void retryLater(Error cause, const QString& verb)
    {
        cause.doing = doing(verb);
        if (m_follow == Follow::Watch)
            m_pause.start(backoffAfter(cause));
        interrupt(cause);
    }

    Duration backoffAfter(const Error& cause)
    {
        constexpr int mostDoublings = 16;
        // Rights and definitions come back when a person acts, not within seconds.
        const bool lasting = cause.kind == Error::Kind::Forbidden || cause.kind == Error::Kind::NotFound;
        const Duration doubled = m_timings.firstBackoff * (1 << m_failures);
        m_failures = std::min(m_failures + 1, mostDoublings);
        const Duration pause = lasting ? m_timings.longestBackoff : std::min(doubled, m_timings.longestBackoff);
        return pause + upTo(pause);
    }

    void interrupt(const Error& cause)
    {
        m_unanswered.stop();
        if (m_interruption && m_interruption->kind == cause.kind && m_interruption->detail == cause.detail)
            return;
        m_interruption = cause;
        m_sink.interrupted(cause);
    }

    QPointer<Client> m_client;
    Timings m_timings;
    Collection m_collection;
    Follow m_follow;
    CollectionSink& m_sink;

    QString m_version; ///< where a watch resumes; empty when a list must come first
    Watching m_watching;
    std::optional<Error> m_interruption;
    int m_failures = 0;
    int m_polls = 0;
    bool m_headersHeld = false;
    int m_crowdings = 0; ///< in a row
    CallPtr m_call;
    QTimer m_pause;
    QTimer m_catchUp;
    QTimer m_unanswered;
};

} // namespace

CallPtr reflect(Client& client, const Collection& collection, Follow follow, CollectionSink& sink)
{
    return std::make_unique<Reflector>(client, collection, follow, sink);
}

} // namespace tidewatch::kube

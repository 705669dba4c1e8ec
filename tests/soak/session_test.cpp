#include "core/operators/catalogue.h"
#include "core/operators/tidb_v1/records/tidb_cluster.h"
#include "tests/sandbox/crds.h"
#include "tests/soak/changing_cluster.h"
#include "tests/support/gateway.h"
#include "tests/support/running_fix.h"
#include "tests/support/suite.h"

#include <QRandomGenerator>

#include <malloc.h>

namespace tidewatch::testing {
namespace {

using sandbox::Fault;
using sandbox::WatchFault;
using Life = ChangingCluster::Life;

// The server seems this far behind, so that by our own clock every grace period would be over.
constexpr std::chrono::seconds serverClock = -3h;
constexpr char realDeletion[] = "^DELETE [^?]*$";

/// Deals each item once, in a random order, before it deals any again. A short run so meets every kind.
template <typename T>
class Deck {
public:
    Deck(std::initializer_list<T> items)
        : m_items(items)
    {
    }
    T draw(QRandomGenerator& random)
    {
        if (m_left.isEmpty())
            m_left = m_items;
        return m_left.takeAt(random.bounded(m_left.size()));
    }

private:
    QList<T> m_items;
    QList<T> m_left;
};

/// A way for a claim to be live, and the one collection that shows it.
struct Hazard {
    Life life;
    Kind kind;
    QString requests;
};

Fault afterApplying(Fault answer)
{
    answer.kind = Fault::Kind::ReplaceAnswer;
    return answer;
}

void require(bool holds, const QString& otherwise)
{
    if (!holds)
        throw sandbox::Failure(otherwise);
}

qint64 heapKilobytes()
{
    const struct mallinfo2 heap = mallinfo2();
    return qint64((heap.uordblks + heap.hblkhd) >> 10);
}

class Soak {
public:
    Soak(sandbox::Sandbox& sandbox, quint32 seed)
        : m_sandbox(sandbox)
        , m_random(seed)
        , m_cluster(sandbox, serverClock)
        , m_gateway(sandbox)
        , m_mayBeSafe(m_cluster.retiredUids())
    {
        m_gateway.skewClock(serverClock);
        m_gateway.limitPages(5);
        m_session = std::make_unique<Session>(SessionOptions{
            .connection = {.kubeconfig = m_gateway.kubeconfig},
            .namespaces = {"shop"},
            .timings = {.read = 3s, .silence = 1s, .probe = 2s, .firstBackoff = 20ms, .longestBackoff = 200ms}});
        QObject::connect(m_session.get(), &Session::updated, m_session.get(), [this] {
            ++states;
            m_wronglySafe += publishedSafe() - m_mayBeSafe;
        });
        converge();
    }

    void playRound()
    {
        m_gateway.forgetRequests();
        m_gateway.fragment(m_random.bounded(2) * m_random.bounded(200, 2000));
        changeInAGap();
        changeDuringARelist();
        // A fix reads everything twice, so once each of its faults has been met it comes less often.
        if (rounds < 6 || rounds % 5 == 0)
            fixThroughAFault();
        if (rounds % 20 == 2)
            fixDuringSilence();
        if (rounds % 10 == 4)
            shiftTheClock();
        if (rounds % 75 == 6)
            changeAroundARestart();
        ++rounds;
    }

    int rounds = 0;
    int faults = 0;
    int states = 0;
    int comparisons = 0;
    int deletions = 0;

private:
    const State& state() const { return m_session->state(); }
    int anyOf(const QList<int>& ordinals) { return ordinals[m_random.bounded(ordinals.size())]; }

    QSet<QString> publishedSafe() const
    {
        QSet<QString> uids;
        for (const Finding& finding : allFindings(state().parts)) {
            if (finding.verdict == Verdict::Safe)
                uids.insert(finding.object.uid);
        }
        return uids;
    }

    QStringList mirrored() const
    {
        QStringList lines;
        for (const QString& kind : ChangingCluster::changingKinds()) {
            const Resource& resource = **std::ranges::find(standardCatalogue().resources(), kind, &Resource::apiKind);
            const QString ns = resource.scope == Resource::Scope::Cluster ? QString() : u"shop"_s;
            for (const ObjectPtr& object : state().snapshot.collection(resource, ns))
                lines << QStringList{kind, object->name, object->uid, object->resourceVersion}.join(u' ');
        }
        lines.sort();
        return lines;
    }

    /// With no click, the mirror must come to equal a fresh list, and call exactly the retired claims safe.
    void converge()
    {
        const QStringList expected = m_cluster.freshList();
        const auto isCurrent
            = [&] { return state().connection.phase == Connection::Phase::Live && mirrored() == expected; };
        const bool settled = sandbox::waitUntil([&] {
            return m_gateway.pendingFaults() == 0 && isCurrent() && publishedSafe() == m_cluster.retiredUids();
        });
        require(m_wronglySafe.isEmpty(), "A live PVC was called safe: " + m_wronglySafe.values().join(u' '));
        require(isCurrent() || settled,
                "The mirror holds\n" + mirrored().join(u'\n') + "\nand the server\n" + expected.join(u'\n'));
        require(settled, u"A fault was never met, or a retired PVC is not called safe."_s);
        m_mayBeSafe = m_cluster.retiredUids();
        ++comparisons;
    }

    void keepSomeRetired()
    {
        while (m_cluster.retiredOrdinals().size() < 4) {
            const int ordinal = anyOf(m_cluster.liveOrdinals());
            m_mayBeSafe.insert(m_cluster.claim(ordinal).uid);
            m_cluster.retire(ordinal);
        }
    }

    /// Once the session has seen the watch end, it has no excuse for calling the revived claim safe.
    void changeInAGap()
    {
        const Hazard hazard = m_hazards.draw(m_random);
        m_gateway.inject(hazard.requests, m_outages.draw(m_random), -1);
        m_gateway.breakWatches(m_breaks.draw(m_random), hazard.requests);
        sandbox::await("the gap to show", [&] { return !state().snapshot.isKnown(hazard.kind, "shop"); });
        const int ordinal = anyOf(m_cluster.retiredOrdinals());
        m_mayBeSafe.remove(m_cluster.claim(ordinal).uid);
        m_cluster.revive(ordinal, hazard.life);
        m_gateway.clearFaults();
        faults += 2;
        converge();
    }

    void changeDuringARelist()
    {
        const Fault fault = m_spoiledPages.draw(m_random);
        const bool laterPage = fault.code == 410 || m_random.bounded(2) == 0;
        m_gateway.inject(laterPage ? "/persistentvolumeclaims\\?.*continue=" : "/persistentvolumeclaims\\?limit",
                         fault);
        sandbox::await("a watch of PVCs",
                       [this] { return m_gateway.breakWatches(WatchFault::Expire, "/persistentvolumeclaims") > 0; });
        keepSomeRetired();
        faults += 2;
        converge();
    }

    /// Deletes the claim, and returns the outcome's word after checking it against the server's audit log.
    QString deleteClaim(int ordinal, Duration timeout)
    {
        const ObjectRef claim = m_cluster.claim(ordinal);
        m_sandbox.audit().forget();
        RunningFix fix(*m_session, {.action = Action::DeleteClaim, .target = claim, .timeout = timeout});
        QString outcome = fix.confirmAndFinish();
        const QStringList writes = m_sandbox.auditedWrites().summaries();
        const QStringList allowed
            = outcome == "done" ? QStringList{"delete persistentvolumeclaims " + claim.path()} : QStringList();
        require(writes == allowed && m_cluster.exists(ordinal) == writes.isEmpty(),
                u"The fix ended as %1 (%2), and wrote: %3"_s.arg(outcome, fix.message(), writes.join("; ")));
        return outcome;
    }

    void fixThroughAFault()
    {
        const Fault fault = m_spoiledWrites.draw(m_random);
        const bool neverArrives = fault.kind == Fault::Kind::Answer && fault.code != 429;
        const int ordinal = anyOf(m_cluster.retiredOrdinals());
        m_gateway.inject(realDeletion, fault);
        QString outcome;
        // On a slow machine a read can time out, which rightly ends the fix before its write.
        sandbox::await("a fix to reach its write", [&] {
            outcome = deleteClaim(ordinal, neverArrives ? 1s : 2min);
            return m_gateway.pendingFaults() == 0;
        });
        const qsizetype sent = m_gateway.requests(realDeletion).size();
        require(fault.code == 429 || (sent == 1 && outcome == (neverArrives ? "unverified" : "done")),
                u"The write was sent %1 times, and the fix ended as %2."_s.arg(sent).arg(outcome));
        if (outcome == "done") {
            ++deletions;
            m_cluster.recreate(ordinal);
        }
        ++faults;
        keepSomeRetired();
        converge();
    }

    /// Nothing tells the mirror that the claim is live again, so only the fix's own reads can.
    void fixDuringSilence()
    {
        const int ordinal = anyOf(m_cluster.retiredOrdinals());
        m_gateway.breakWatches(WatchFault::Silence);
        m_cluster.revive(ordinal, m_hazards.draw(m_random).life);
        require(deleteClaim(ordinal, 2min) != "done", u"A live PVC was deleted."_s);
        m_gateway.inject("^GET /version", {Fault::Kind::Hang}, -1);
        m_gateway.inject("watch=true", Fault::webPage(502), -1);
        sandbox::await("the silence to show", [this] {
            return std::ranges::none_of(QList{Kind::Claim, Kind::Pod, Kind::Workload, TidbCluster::kind},
                                        [this](Kind kind) { return state().snapshot.isKnown(kind, "shop"); });
        });
        m_mayBeSafe = m_cluster.retiredUids();
        m_gateway.clearFaults();
        ++faults;
        converge();
    }

    void shiftTheClock()
    {
        m_gateway.skewClock(serverClock + std::chrono::seconds(m_random.bounded(-600, 600)));
        ++faults;
    }

    void changeAroundARestart()
    {
        m_sandbox.restartApiServer();
        m_cluster.revive(anyOf(m_cluster.retiredOrdinals()), m_hazards.draw(m_random).life);
        keepSomeRetired();
        ++faults;
        converge();
    }

    sandbox::Sandbox& m_sandbox;
    QRandomGenerator m_random;
    ChangingCluster m_cluster;
    Gateway m_gateway;
    QSet<QString> m_mayBeSafe; ///< the claims that were retired at some moment which the session may still be showing
    QSet<QString> m_wronglySafe;
    std::unique_ptr<Session> m_session;

    Deck<Hazard> m_hazards{{Life::Mounted, Kind::Pod, "/pods\\?"},
                           {Life::InTemplate, Kind::Workload, "/deployments\\?"},
                           {Life::StoreIsUp, TidbCluster::kind, "/tidbclusters\\?"},
                           {Life::Recreated, Kind::Claim, "/persistentvolumeclaims\\?"},
                           {Life::JustRetired, Kind::Claim, "/persistentvolumeclaims\\?"}};
    Deck<WatchFault> m_breaks{WatchFault::End, WatchFault::Cut, WatchFault::CutFrame, WatchFault::Expire,
                              WatchFault::Garble};
    Deck<Fault> m_outages{Fault::throttle(1), Fault::webPage(502), Fault::webPage(200),
                          Fault::status(503, "no backend")};
    Deck<Fault> m_spoiledPages{Fault::throttle(0),
                               Fault::webPage(502),
                               Fault::webPage(200),
                               Fault::status(410, "the token is too old"),
                               Fault{.body = "{}"},
                               Fault{Fault::Kind::Hang},
                               Fault{Fault::Kind::CutAnswer},
                               Fault{Fault::Kind::ShortenAnswer}};
    Deck<Fault> m_spoiledWrites{
        Fault{Fault::Kind::LoseAnswer},     Fault{Fault::Kind::CutAnswer}, afterApplying(Fault::webPage(502)),
        afterApplying(Fault::webPage(200)), Fault::webPage(502),           Fault::throttle(1)};
};

} // namespace

/// Set TIDEWATCH_SOAK_FAULTS for a longer run, and TIDEWATCH_SOAK_SEED for another.
class TestSoak : public QObject {
    Q_OBJECT
private slots:
    void aSessionStaysRightThroughEveryFault()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        const int wanted = qEnvironmentVariable("TIDEWATCH_SOAK_FAULTS", "40").toInt();
        sandbox::Sandbox sandbox;
        TIDEWATCH_VERIFY_OK(sandbox.start({.crds = sandbox::Crds::None, .auditRules = sandbox::auditWrites()}));
        TIDEWATCH_VERIFY_OK(sandbox.install(sandbox::tidbCrds()));
        try {
            Soak soak(sandbox, qEnvironmentVariable("TIDEWATCH_SOAK_SEED", "1").toUInt());
            QList<qint64> heap;
            for (int quarter = 1; quarter <= 4; ++quarter) {
                // The least that any round ends with: buffers come and go, and a leak only adds.
                heap.append(std::numeric_limits<qint64>::max());
                do {
                    soak.playRound();
                    heap.last() = std::min(heap.last(), heapKilobytes());
                } while (soak.faults < wanted * quarter / 4);
            }
            qInfo("%d faults in %d rounds; %d states judged, %d comparisons, %d deletions", soak.faults, soak.rounds,
                  soak.states, soak.comparisons, soak.deletions);
            qInfo() << "Least heap in use in each quarter, in KiB:" << heap;
            QVERIFY(soak.deletions > 0);
            QCOMPARE_LT(heap.last() - heap[1], 4096);
        } catch (const sandbox::Failure& failure) {
            QFAIL(failure.what());
        }
    }
};

TIDEWATCH_TEST(TestSoak)

} // namespace tidewatch::testing

#include "session_test.moc"

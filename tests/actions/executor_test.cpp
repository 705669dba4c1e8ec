#include "core/actions/journal.h"
#include "core/session/fix.h"
#include "core/session/session.h"
#include "tests/fixtures/tidb.h"
#include "tests/support/gateway.h"
#include "tests/support/suite.h"

#include <QRegularExpression>
#include <QTemporaryDir>
#include <QTimer>

using namespace tidewatch;
using fixtures::Manifest;

namespace {

/// Runs a fix. `whenPlanned` stands for the user, and for whatever happens while they read the plan.
QString outcomeOf(Session& session, const ActionRequest& request, const std::function<void(Fix&)>& whenPlanned,
                  QString* message = nullptr)
{
    Fix fix(session, request);
    fix.confirm(request.target.name); // too early to count
    std::optional<Outcome> outcome;
    bool planned = false;
    QObject::connect(&fix, &Fix::planned, &fix, [&] {
        planned = true;
        whenPlanned(fix);
    });
    QObject::connect(&fix, &Fix::finished, &fix, [&](const Outcome& last) { outcome = last; });
    if (!sandbox::waitUntil([&] { return outcome.has_value(); }) || !outcome)
        return u"never finished"_s;
    if (message)
        *message = outcome->message;
    return planned || outcome->succeeded() ? toString(outcome->kind) : "no plan: " + outcome->message;
}

void confirmRightly(Fix& fix)
{
    fix.confirm("db-tidb");
}

} // namespace

/// The safety rules that hold for every action, shown with the simplest one.
class TestExecutor : public QObject {
    Q_OBJECT
private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start({.crds = sandbox::Crds::OnlyTidb}));
        TIDEWATCH_VERIFY_OK(m_sandbox.create(fixtures::infrastructure()));
    }

    void init()
    {
        m_ns = u"case-%1"_s.arg(++m_cases);
        const fixtures::Estate estate = fixtures::tidbCluster({.ns = m_ns, .pd = 1, .tikv = 1, .tidb = 1});
        m_service = estate.get("Service", "db-tidb");
        TIDEWATCH_VERIFY_OK(m_sandbox.create(estate));
        TIDEWATCH_VERIFY_OK(
            m_sandbox.api().withAgent("pools").patch(m_service, Manifest().annotate("example.com/pool", "blue")));
        m_request = {.action = Action::DeclareInCluster, .target = {"Service", m_ns, "db-tidb"}};
        qputenv("XDG_STATE_HOME", m_state.filePath(m_ns).toLocal8Bit());
        m_sandbox.audit().forget();
    }

    void aConfirmedFixIsDryRunWrittenJournalledAndObserved()
    {
        Session session(options());
        QCOMPARE(outcomeOf(session, m_request, confirmRightly), "done");

        const sandbox::AuditedWrites writes = m_sandbox.auditedWrites();
        QCOMPARE(writes.summaries(), QStringList{"patch tidbclusters " + m_ns + "/db"});
        QCOMPARE(writes.dryRuns.size(), 1);
        QCOMPARE(writes.dryRuns.first().body(), writes.real.first().body());
        QCOMPARE(writes.real.first().body()[0]["path"], "/metadata/uid");
        const JournalRun run = readJournal()->runs.first();
        QCOMPARE(run.status(), "done");
        QVERIFY(run.steps.first().state == JournalStep::State::Observed);

        QCOMPARE(outcomeOf(session, m_request, confirmRightly), "already-done");
        QCOMPARE(m_sandbox.auditedWrites().real.size(), 1);
    }

    void onlyTheNameConfirms()
    {
        Session session(options());
        for (const QString typed : {"", "yes", "db", "DB-TIDB", "db-tidb "})
            QCOMPARE(outcomeOf(session, m_request, [&](Fix& fix) { fix.confirm(typed); }), "refused");
        QCOMPARE(outcomeOf(session, m_request, &Fix::cancel), "refused");
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());
        QVERIFY(readJournal()->runs.isEmpty());
    }

    void readOnlyModeSendsNotEvenADryRun()
    {
        Session session(options());
        session.setReadOnly(true);
        QCOMPARE(outcomeOf(session, m_request, confirmRightly), "refused");
        const sandbox::AuditedWrites writes = m_sandbox.auditedWrites();
        QCOMPARE(writes.real.size() + writes.dryRuns.size(), 0);
    }

    void readOnlyModeBindsAPlanThatIsShownAlready()
    {
        Session session(options());
        QCOMPARE(outcomeOf(session, m_request,
                           [&](Fix& fix) {
                               session.setReadOnly(true);
                               confirmRightly(fix);
                           }),
                 "refused");
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());
    }

    void aChangeWhileThePlanIsShownCancelsIt()
    {
        Session session(options());
        QString message;
        QCOMPARE(outcomeOf(
                     session, m_request,
                     [&](Fix& fix) {
                         TIDEWATCH_VERIFY_OK(
                             m_sandbox.api().patch(m_service, Manifest().annotate("example.com/pool", "green")));
                         confirmRightly(fix);
                     },
                     &message),
                 "refused");
        QVERIFY2(message.contains("changed after the plan was shown"), qPrintable(message));
        const JournalRun run = readJournal()->runs.value(0);
        QCOMPARE(run.status(), "refused");
        QCOMPARE(run.outcome.value_or(Outcome()).message, message);
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());
    }

    void aListThatFailsAtTheReReadCancelsIt()
    {
        testing::Gateway gateway(m_sandbox);
        Session session(options(gateway.kubeconfig));
        QCOMPARE(outcomeOf(session, m_request,
                           [&](Fix& fix) {
                               gateway.inject("GET .*/services\\?limit", sandbox::Fault::webPage(200), -1);
                               confirmRightly(fix);
                           }),
                 "refused");
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());
    }

    void aFailedDryRunCannotBeConfirmed()
    {
        testing::Gateway gateway(m_sandbox);
        gateway.inject("PATCH .*dryRun", sandbox::Fault::status(403, "admission webhook denied the request"));
        Session session(options(gateway.kubeconfig));
        QCOMPARE(outcomeOf(session, m_request, confirmRightly), "refused");
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());
    }

    void withoutAJournalNothingIsWritten()
    {
        QFile inTheWay(m_state.filePath(m_ns));
        QVERIFY(inTheWay.open(QIODevice::WriteOnly));
        Session session(options());
        QString message;
        QCOMPARE(outcomeOf(session, m_request, confirmRightly, &message), "failed");
        QVERIFY2(message.contains("journal"), qPrintable(message));
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());
    }

    void aWriteWhoseAnswerIsLostIsObservedAndNeverSentTwice()
    {
        testing::Gateway gateway(m_sandbox);
        gateway.inject("PATCH [^?]*\\?fieldManager", {sandbox::Fault::Kind::LoseAnswer});
        Session session(options(gateway.kubeconfig));
        QCOMPARE(outcomeOf(session, m_request, confirmRightly), "done");
        QCOMPARE(gateway.pendingFaults(), 0);
        QCOMPARE(m_sandbox.auditedWrites().real.size(), 1);
    }

    void theWordsOfA500AreKept()
    {
        testing::Gateway gateway(m_sandbox);
        gateway.inject("PATCH [^?]*\\?fieldManager",
                       sandbox::Fault::status(500, "failed calling webhook audit.example"));
        Session session(options(gateway.kubeconfig));
        m_request.timeout = 1s;
        QString message;
        QCOMPARE(outcomeOf(session, m_request, confirmRightly, &message), "unverified");
        QVERIFY2(message.contains("webhook audit.example") && message.contains("may have been applied"),
                 qPrintable(message));
        const JournalStep step = readJournal()->runs.first().steps.first();
        QCOMPARE(step.note, "failed calling webhook audit.example");
        QVERIFY(step.state == JournalStep::State::Intended && step.request.startsWith("PATCH "));
    }

    void aThrottledWriteIsCheckedAgainBeforeItIsSentAgain()
    {
        testing::Gateway gateway(m_sandbox);
        gateway.inject("PATCH [^?]*\\?fieldManager", sandbox::Fault::throttle(1));
        Session session(options(gateway.kubeconfig));
        QCOMPARE(outcomeOf(session, m_request, confirmRightly), "done");
        const QStringList requests = gateway.requests("PATCH [^?]*\\?fieldManager|/services\\?limit");
        QVERIFY2(requests.last(3).join(' ').contains(QRegularExpression("^PATCH .* GET .* PATCH ")),
                 qPrintable(requests.join('\n')));
    }

    void aPauseHoldsTheWriteBack()
    {
        Session session(options());
        QCOMPARE(outcomeOf(session, m_request,
                           [](Fix& fix) {
                               connect(&fix, &Fix::stepChanged, &fix, [&fix](int, const StepStatus& status) {
                                   if (status.state == StepStatus::State::Paused)
                                       fix.cancel();
                               });
                               fix.setPaused(true);
                               confirmRightly(fix);
                           }),
                 "refused");
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());
    }

    void aChangeDuringAPauseCancelsThePlan()
    {
        Session session(options());
        const auto changeWhilePaused = [this](Fix& fix) {
            connect(&fix, &Fix::stepChanged, &fix, [this, &fix](int, const StepStatus& status) {
                if (status.state != StepStatus::State::Paused)
                    return;
                TIDEWATCH_VERIFY_OK(m_sandbox.api().patch(m_service, Manifest().annotate("example.com/pool", "red")));
                fix.setPaused(false);
            });
            fix.setPaused(true);
            confirmRightly(fix);
        };
        QCOMPARE(outcomeOf(session, m_request, changeWhilePaused), "refused");
        QCOMPARE(m_sandbox.auditedWrites().summaries(), QStringList());
    }

    void readOnlyModeStopsADryRunThatIsWaitingItsTurn()
    {
        testing::Gateway gateway(m_sandbox);
        gateway.inject("PATCH .*dryRun", sandbox::Fault::throttle(3));
        Session session(options(gateway.kubeconfig));
        QTimer watcher;
        watcher.callOnTimeout([&] { session.setReadOnly(gateway.pendingFaults() == 0); });
        watcher.start(10ms);
        QCOMPARE(outcomeOf(session, m_request, confirmRightly), "refused");
        QCOMPARE(m_sandbox.auditedWrites().dryRuns.size(), 0);
    }

    void aWriteIsNotDoneUntilItShows()
    {
        testing::Gateway gateway(m_sandbox);
        gateway.inject("PATCH [^?]*\\?fieldManager", {.code = 200, .body = "{}"});
        Session session(options(gateway.kubeconfig));
        m_request.timeout = 2s;
        QCOMPARE(outcomeOf(session, m_request, confirmRightly), "unverified");
        QVERIFY(readJournal()->runs.first().isUnfinished());

        const Manifest declared = Manifest().set("spec.tidb.service.annotations[example.com/pool]", "blue");
        TIDEWATCH_VERIFY_OK(m_sandbox.api().patch(m_sandbox.api().get("TidbCluster", m_ns, "db"), declared));
        QCOMPARE(outcomeOf(session, m_request, confirmRightly), "already-done");
        QVERIFY(!readJournal()->runs.first().isUnfinished());
    }

private:
    SessionOptions options(const QString& kubeconfig = {}) const
    {
        return {.connection = {.kubeconfig = kubeconfig.isEmpty() ? m_sandbox.kubeconfig() : kubeconfig},
                .namespaces = {m_ns},
                .probes = false};
    }

    sandbox::Sandbox m_sandbox;
    QTemporaryDir m_state;
    int m_cases = 0;
    QString m_ns;
    Manifest m_service;
    ActionRequest m_request;
};

TIDEWATCH_TEST(TestExecutor)
#include "executor_test.moc"

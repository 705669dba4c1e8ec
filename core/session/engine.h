#pragma once

#include "core/actions/prober.h"
#include "core/actions/rights_reviewer.h"
#include "core/mirror/fresh_read.h"
#include "core/mirror/mirror.h"
#include "core/mirror/survey.h"
#include "core/session/session.h"

#include <mutex>

namespace tidewatch {
namespace replay {
class Player;
}

/// The reconcile loop of one session: client, mirror, rules and probes, all on the thread that it is moved to.
class Engine : public QObject {
    Q_OBJECT
public:
    explicit Engine(SessionOptions options);
    ~Engine() override;

    /// These three are safe on any thread.
    State latestState() const;
    SessionOptions latestOptions() const;
    WriteGate& gate() { return m_gate; }

    void start();
    void setRuleSettings(const RuleSettings& settings);
    void setOtherResources(const QStringList& names);
    void cancelLogin();
    void retryLogin();
    /// Asks the questions that read-only mode held back.
    void reconsider();

    /// For a session that reads files.
    void seek(Time position);
    void play(int speed);
    Result<QJsonObject> readFromFile(const ObjectRef& object) const;

    /// Each calls `done` once, unless the engine ends first.
    void get(const kube::Request& request, const kube::Client::Done& done);
    void write(const kube::Write& write, kube::RunMode mode, QDeadlineTimer notAfter, const kube::Client::Done& done);
    void takeBack(const kube::Write& write, const kube::Client::Done& done);
    /// The first call with an `owner` starts a read, which goes on until endRead().
    void askFacts(const void* owner, const FactsWanted& wanted, const FreshRead::Done& done);
    void findMissingRights(const QList<Right>& rights, RightsReviewer::Answers answers,
                           const RightsReviewer::Done& done);
    void endRead(const void* owner) { m_freshReads.erase(owner); }

signals:
    void published(const tidewatch::State& state, const QStringList& changedParts);
    void loginOutput(const QString& text);
    void loginFinished();
    void otherResourceRefused(const QString& name, const QString& reason);

private:
    void startLive();
    void startFromFiles();
    void schedulePublish();
    void publish();
    QStringList analyzeLive(State& state);
    QStringList outline(State& state);
    QStringList analyzeFiles(State& state);
    QStringList runRules(Store& store, State& state);
    void identifyCluster();
    void obeyMarks();
    Connection describeConnection() const;
    kube::Client::Done releasing(quint64 call, const kube::Client::Done& done);
    Error notConnected() const;

    mutable std::mutex m_mutex; ///< for the two members below, which only this thread changes
    SessionOptions m_options;
    State m_state;

    WriteGate m_gate;
    ClusterIdentity m_cluster;
    std::optional<Error> m_configError;
    std::unique_ptr<kube::Client> m_client;
    std::unique_ptr<Mirror> m_mirror;
    std::unique_ptr<Survey> m_survey;
    std::unique_ptr<Prober> m_prober;
    std::unique_ptr<RightsReviewer> m_reviewer;
    std::unique_ptr<replay::Player> m_player; ///< in place of the five above
    std::map<quint64, kube::CallPtr> m_calls;
    std::map<const void*, std::unique_ptr<FreshRead>> m_freshReads;
    quint64 m_nextCall = 0;
    Analyzer m_analyzer;
    PartReports m_outline; ///< until the first lists are in
    bool m_outlined = false;
    bool m_loaded = false;
    bool m_rerunAll = false;
    QTimer m_publishTimer{this};
};

} // namespace tidewatch

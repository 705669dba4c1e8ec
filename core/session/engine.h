#pragma once

#include "core/actions/write_gate.h"
#include "core/rules/analyzer.h"
#include "core/session/origin.h"
#include "core/session/past_fixes.h"
#include "core/session/session.h"

#include <QPromise>
#include <QTimer>

#include <map>
#include <mutex>

namespace tidewatch {

/// The loop of one session, on the thread that it is moved to: it runs the rules on what its origin has, passes their
/// questions back, and publishes the result.
class Engine : public QObject {
    Q_OBJECT
public:
    explicit Engine(SessionOptions options);

    /// These three are safe on any thread.
    State latestState() const;
    WriteGate& gate() { return m_gate; }
    /// Calls `start(origin, deliver)` on the engine's thread. That returns an error, or delivers once and returns any
    /// call that has to live until then. The future is cancelled if the engine ends first.
    template <typename T, typename Start>
    QFuture<Result<T>> request(const Start& start);

    Origin& origin() { return *m_origin; }
    void start();
    void setRuleSettings(const RuleSettings& settings);
    /// `serial` comes back with the states that take it into account.
    void setInterest(const Interest& interest, quint64 serial);
    /// Runs every rule again, and asks the questions that read-only mode held back.
    void reconsider();

signals:
    void published(const tidewatch::State& state, const QStringList& changedParts, quint64 serial);

private:
    void schedule(Duration within);
    void publish();
    QStringList analyze(Store& store, State& state);
    void passOnQuestions(const QString& ns, const Snapshot& snapshot);
    void want(const QString& owner, const QList<Question>& questions);

    mutable std::mutex m_mutex;
    State m_state; ///< only this thread changes it, under the mutex

    SessionOptions m_options;
    WriteGate m_gate;
    std::unique_ptr<Origin> m_origin;
    std::map<quint64, kube::CallPtr> m_calls;
    quint64 m_nextCall = 0;
    Analyzer m_analyzer;
    PastFixes m_pastFixes;
    QTimer m_journalTimer{this};
    Interest m_interest;
    quint64 m_serial = 0;
    quint64 m_servedSerial = 0;
    QHash<QString, QList<Question>> m_questions;
    bool m_analyzed = false; ///< the last state came from the rules
    bool m_rerunAll = false;
    QTimer m_publishTimer{this};
};

template <typename T, typename Start>
QFuture<Result<T>> Engine::request(const Start& start)
{
    const auto promise = std::make_shared<QPromise<Result<T>>>();
    promise->start();
    QMetaObject::invokeMethod(this, [this, promise, start] {
        const quint64 id = m_nextCall++;
        const Deliver<T> deliver = [this, promise, id](Result<T> result) {
            promise->addResult(std::move(result));
            promise->finish();
            m_calls.erase(id);
        };
        if (Result<kube::CallPtr> call = start(*m_origin, deliver); !call)
            deliver(call.error());
        else if (*call)
            m_calls[id] = std::move(*call);
    });
    return promise->future();
}

} // namespace tidewatch

#pragma once

#include "core/kube/client.h"
#include "core/mirror/store.h"
#include "core/sources/source.h"

#include <QTimer>

#include <map>

namespace tidewatch {

/// Puts questions for as long as they are wanted, and their answers into a store.
class Asker : public QObject {
    Q_OBJECT
public:
    static constexpr int mostAtOnce = 8;

    struct Means {
        /// Sends a GET or a dry run. `done` runs only if this succeeds, and never inside it.
        std::function<Result<kube::CallPtr>(const Question::Request& request, kube::Client::Done done)> send;
        std::function<Time()> now;
    };

    Asker(Store& store, Means means);

    /// Replaces what this owner wanted. Owners that want the same share a request. Returns whether the store has
    /// thereby got an answer that was at hand.
    bool want(const QString& owner, const QList<Question>& questions);
    /// Asks afresh and before all else. The reply goes to `done` alone.
    void askNow(const Question& question, kube::Client::Done done);
    /// The wanted questions that have had neither an answer nor a failure.
    int unanswered() const;

signals:
    void replied(const tidewatch::Question& question, const tidewatch::Result<tidewatch::kube::Response>& reply);

private:
    using Clock = std::chrono::steady_clock;
    using Id = std::pair<QString, QString>;
    struct Entry {
        Question question;
        QMultiHash<QString, QString> wanters; ///< for each owner, the namespaces in which it looks for the answer
        QSet<QString> urgentFor;
        QSet<QString> keptIn;
        KeptAnswerPtr answer;
        Clock::time_point due;
        int failures = 0;
        bool admitted = false; ///< it is among the source's `mostSubjects`
        bool deferred = false; ///< its answer only says that it was not
        kube::CallPtr call;
        kube::Client::Done done;

        bool isUrgent() const { return done || !urgentFor.isEmpty(); }
        bool isWanted() const { return done || !wanters.isEmpty(); }
    };

    void advance();
    void forgetUnwanted(Clock::time_point now);
    bool admit(Entry& entry);
    void send(const Id& id, Entry& entry);
    void finish(const Id& id, const Result<kube::Response>& reply);
    bool keep(Entry& entry, const QString& ns);

    Store& m_store;
    Means m_means;
    std::map<Id, Entry> m_entries;
    QHash<QString, QList<Id>> m_wanted;
    QHash<const Source*, int> m_admitted;
    quint64 m_errands = 0;
    QTimer m_advance;
};

} // namespace tidewatch

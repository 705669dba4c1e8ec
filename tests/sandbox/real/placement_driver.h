#pragma once

#include "tests/sandbox/backends/pd_state.h"

#include <QJsonObject>
#include <QMap>
#include <QUrl>
#include <QUrlQuery>

#include <chrono>

namespace tidewatch::sandbox {

/// What the PD of one database knows, and its answers to an operator.
///
/// A store or a member lives on a disk, not in a pod: a pod on a new disk is a new one, and one that was removed
/// cannot come back.
class PlacementDriver {
public:
    struct Process {
        QString component; ///< `pd`, `tikv` or `tiflash`
        QString name;      ///< that of its pod, except for a PD under operator v2, which has that of its instance
        QString host;
        QString disk; ///< the uid of its first volume
    };

    explicit PlacementDriver(qint64 clusterId = 0);

    /// Takes all of the database's processes that run now.
    void observe(const QList<Process>& running);
    HttpAnswer answer(const QByteArray& verb, const QUrl& url, const QJsonObject& body);
    int leadersOn(const QString& pod) const;

private:
    using Clock = std::chrono::steady_clock;
    enum class Life { Serving, Removing, Removed };
    struct Entry {
        Process process;
        qint64 id = 0;
        Life life = Life::Serving;
        bool runs = true;
        bool evicted = false;
        Clock::time_point silentSince = {};
        Clock::time_point removingSince = {};

        bool isMember() const { return process.component == "pd"; }
        QString stateName() const;
        int leaders() const;
    };

    void buryDrainedStores();
    QList<Entry> members() const;
    QJsonObject describe(const Entry& entry) const;
    HttpAnswer answerOfMembers(const QByteArray& verb, const QStringList& path);
    HttpAnswer answerOfStores(const QByteArray& verb, const QStringList& path, const QUrlQuery& query);
    HttpAnswer answerOfSchedulers(const QByteArray& verb, const QStringList& path, const QJsonObject& body);

    qint64 m_clusterId;
    qint64 m_lastMemberId = 9100200300400500;
    qint64 m_lastStoreId = 100;
    QMap<qint64, Entry> m_entries; ///< members and stores, by id
    QString m_leader;
};

} // namespace tidewatch::sandbox

#pragma once

#include "tests/sandbox/backends/pd_state.h"
#include "tests/sandbox/real/member_process.h"

#include <QJsonObject>
#include <QMap>
#include <QUrl>

#include <chrono>

namespace tidewatch::sandbox {

/// Stands in for the PD of one database, beside a real operator.
class PlacementDriver {
public:
    explicit PlacementDriver(qint64 clusterId = 0);

    /// Takes all of the database's processes that run now.
    void observe(const QList<MemberProcess>& running);
    HttpAnswer answer(const QByteArray& verb, const QUrl& url, const QJsonObject& body);
    int leadersOn(const QString& pod) const;

private:
    using Clock = std::chrono::steady_clock;
    enum class Life { Serving, Removing, Removed };
    struct Entry {
        MemberProcess process;
        qint64 id = 0;
        Life life = Life::Serving;
        bool runs = true;
        bool evicted = false;
        Clock::time_point silentSince = {};
        Clock::time_point removingSince = {};

        bool isMember() const { return process.component == "pd"; }
        PdStore asStore() const;
    };

    PdState state();
    void buryDrainedStores();
    HttpAnswer removeStore(Entry& store);
    HttpAnswer obey(const QByteArray& verb, const QStringList& path, const QJsonObject& body);

    qint64 m_clusterId;
    qint64 m_lastMemberId = 9100200300400500;
    qint64 m_lastStoreId = 100;
    QMap<qint64, Entry> m_entries; ///< members and stores, by id
    QString m_leader;
};

} // namespace tidewatch::sandbox

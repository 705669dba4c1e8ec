#pragma once

#include "tests/sandbox/real/member_process.h"

#include <QList>
#include <QMap>

namespace tidewatch::sandbox {

/// The TiKV and TiFlash stores of one database, as a real PD hears of them over gRPC.
///
/// PD alone says what state a store is in. The stores keep a dozen regions where those states, and PD's evictions,
/// want them: they do not wait for PD to order each move.
class StoreClient {
public:
    /// Lets new stores join, and sends the heartbeats of those that run. Failures throw.
    void report(const QString& leaderUrl, const QList<MemberProcess>& running);
    QMap<QString, int> leadersByPod() const;

private:
    struct Store {
        MemberProcess process;
        quint64 id = 0;
        qint64 startedAt = 0; ///< 0 unless it runs, and PD has let it in
        QString state = "Up";
        bool evicted = false;
    };
    struct Region {
        QList<quint64> stores;
        quint64 leader = 0;
        quint64 changes = 1; ///< serves as the version of its peers and as its term
    };

    QByteArray call(const QString& method, const QList<QByteArray>& bodies) const;
    void admit(Store& store);
    void learnStates();
    Store storeWithId(quint64 id) const;
    void place(Region& region, qsizetype index) const;
    QByteArray heartbeatOf(const Region& region, qsizetype index) const;

    QString m_url;
    quint64 m_clusterId = 0;
    QMap<QString, Store> m_stores; ///< by disk
    QList<Region> m_regions;
};

} // namespace tidewatch::sandbox

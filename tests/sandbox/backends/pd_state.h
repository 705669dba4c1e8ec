#pragma once

#include <QList>
#include <QString>

class QUrl;

namespace tidewatch::sandbox {

struct HttpAnswer {
    int code = 200;
    QByteArray body = "{}";
};

HttpAnswer noSuchPage();

struct PdMember {
    qint64 id = 0;
    QString name;
    QString host;
    bool healthy = true;
};

struct PdStore {
    qint64 id = 0;
    QString host;         ///< it starts with the name of the store's pod
    QString state = "Up"; ///< or Disconnected, Down, Offline, Tombstone
    bool isTiflash = false;
    int leaders = 0;
    int regions = 0;
    qint64 capacityBytes = 0;
    qint64 usedBytes = 0;
    int downPeers = 0; ///< regions whose peer on this store is down
    int pendingPeers = 0;
    bool evicted = false; ///< the evict-leader scheduler lists it
    QString disk = {};
};

/// What the PD of one database knows.
struct PdState {
    qint64 clusterId = 0;
    QList<PdMember> members = {};
    QString leader = {};
    QList<PdStore> stores = {};
    int maxReplicas = 3;

    /// The newest store of the pod. Throws if it has none.
    PdStore& storeOf(const QString& pod);
    bool hasQuorum() const;
};

/// PD's answer to a GET, in the shapes of `tests/sources/samples`.
HttpAnswer answerAsPd(const PdState& pd, const QUrl& url);

} // namespace tidewatch::sandbox

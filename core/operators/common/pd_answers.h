#pragma once

#include "core/domain/disk_use.h"
#include "core/sources/source.h"

// What PD's HTTP API says, as values.
namespace tidewatch::pd {

struct Store {
    QString id;
    QString host;  ///< starts with the name of its pod
    QString state; ///< Up, Disconnected, Down, Offline or Tombstone
    bool isTiflash = false;
    int leaders = 0;
    int regions = 0;
    qint64 capacity = 0; ///< the smaller of its disk and its configured limit; zero if unknown
    qint64 available = 0;
    std::optional<Time> heartbeat;

    bool isTombstone() const { return state == "Tombstone"_L1; }
    QString pod() const { return host.section(u'.', 0, 0); }
    /// Databases that share a PD across namespaces may have pods of one name.
    bool runsIn(const QString& ns, const QString& pod) const;
};

struct Member {
    QString id;
    QString name; ///< its pod's, perhaps with a DNS suffix
};

/// The regions that fail one of PD's checks.
struct Regions {
    qint64 count = 0;
    QStringList stores; ///< of the peers at fault, as far as a long answer was read
};

/// With a store down, a check lists all its regions, and has no shorter form. The count comes first.
inline constexpr qsizetype longestRegionCheck = qsizetype(1) << 20;

Result<QString> decodeClusterId(const QByteArray& body);
Result<QList<Store>> decodeStores(const QByteArray& body);
Result<QList<Member>> decodeMembers(const QByteArray& body);
Result<int> decodeCopies(const QByteArray& body);
Result<double> decodeLowSpaceRatio(const QByteArray& body);
/// The ids of the stores.
Result<QStringList> decodeEvictions(const QByteArray& body);
Result<MemberLoad::Drain> decodeDrain(const QByteArray& body);
Result<Regions> decodeDownPeers(const QByteArray& body);
Result<Regions> decodePendingPeers(const QByteArray& body);

/// Both keep what those read. A region's keys are the user's data, and go.
QByteArray redactAnswer(const QByteArray& body, const Masker& masker);
QByteArray redactRegionCheck(const QByteArray& body, const Masker& masker);

} // namespace tidewatch::pd

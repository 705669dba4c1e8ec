#pragma once

#include "core/operators/common/pd_answers.h"

namespace tidewatch::pd {

/// Where a database's PD is, and what its operator is doing to the stores.
struct Address {
    ObjectRef database;
    ObjectRef service;
    int port = 2379;
    QString clusterId; ///< the resource's; empty until its operator has seen PD
    bool tls = false;
    bool joinsUnknown = false; ///< it is another database's, and nothing says which cluster id to expect there

    QStringList storePods;      ///< those of its own TiKV
    QStringList restartingPods; ///< of those: the ones whose leaders the operator may be holding off
};

/// One database's PD, as far as it has answered. Nothing is believed of one with another cluster id.
class Pd {
public:
    Pd(const Snapshot& snapshot, Address address);

    const Address& address() const { return m_address; }
    /// The cluster id first, and the rest once that is right.
    QList<Question> questions() const;

    /// Tombstones too, until PD purges them.
    Answer<QList<Store>> stores() const;
    Answer<QList<Store>> storesHoweverOld() const;
    Answer<QList<Member>> members() const;
    Answer<int> copies() const;
    Answer<double> lowSpaceRatio() const;
    Answer<QStringList> evictions() const;
    Answer<Regions> downPeers() const;
    Answer<Regions> pendingPeers() const;
    Answer<MemberLoad::Drain> drainOf(const Store& store) const;

    /// Of the stores that a pod has had, the one that serves, or else the newest. A tombstone comes last.
    std::optional<Store> storeOf(const QString& pod) const;

private:
    const Snapshot& m_snapshot;
    Address m_address;
};

} // namespace tidewatch::pd

#pragma once

#include "tests/sandbox/real/store_client.h"
#include "tests/sandbox/stand_in.h"

#include <QDeadlineTimer>

namespace tidewatch::sandbox {

/// The address in 127.0.0.0/8 of the pod in a host name `<pod>.<peer service>.<namespace>`.
QString loopbackAddressOf(const QString& host);

/// The real PD of one database: a `pd-server` for each of its PD pods, on an address of its own, and the stores that
/// report to them. For a private network only.
class RealPd {
public:
    RealPd(Connection& connection, const ControlPlane& plane, QString executable);
    ~RealPd();
    Q_DISABLE_COPY_MOVE(RealPd)

    /// Takes all of the database's processes that run now, and starts and ends servers to match.
    void observe(const QList<MemberProcess>& running);
    /// Finds the leader, and lets the stores report to it. Failures throw.
    void beat();
    /// The leader's host. Empty until there has been one.
    QString leader() const { return m_leader; }
    QMap<QString, int> leadersByPod() const { return m_stores.leadersByPod(); }

private:
    struct Server {
        MemberProcess member;
        QProcess* process = nullptr; ///< lives on the connection's thread
        bool isWanted = false;
        int startedAs = 0; ///< which of all starts was its last
    };

    QStringList argumentsFor(const MemberProcess& member) const;
    void tend(QObject* parent);
    void findLeader();

    Connection& m_connection;
    const ControlPlane& m_plane;
    const QString m_executable;
    QMap<QString, Server> m_servers; ///< by disk
    QString m_founder;               ///< the disk of the one server that did not join
    int m_starts = 0;
    QDeadlineTimer m_nextStart;
    QString m_leader;
    QList<MemberProcess> m_running;
    StoreClient m_stores;
};

} // namespace tidewatch::sandbox

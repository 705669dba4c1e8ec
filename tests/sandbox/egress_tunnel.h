#pragma once

#include "tests/sandbox/control_plane.h"

#include <QMutex>
#include <QStringList>
#include <QThread>

class QSslSocket;

namespace tidewatch::sandbox {

class Backends;

/// Takes the API server's connections to nodes and pods. The backends answer those that are theirs, and all others are
/// called unreachable. So no address in a fixture is ever dialled.
class EgressTunnel {
public:
    /// The kubelets show `certificate`. Throws if it cannot listen there.
    EgressTunnel(const QString& socketPath, CertificateFiles certificate, Backends& backends);
    ~EgressTunnel();
    Q_DISABLE_COPY_MOVE(EgressTunnel)

    /// Each `host:port` that was asked for.
    QStringList attempts() const;

private:
    void connectTo(QSslSocket* socket, const QString& address);

    const CertificateFiles m_certificate;
    Backends& m_backends;
    QThread m_thread;
    mutable QMutex m_mutex;
    QStringList m_attempts;
};

} // namespace tidewatch::sandbox

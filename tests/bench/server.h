#pragma once

#include "tests/sandbox/sandbox.h"

namespace tidewatch::bench {

/// The paths of the kinds that make up nearly all of the estate.
QStringList sixLists();

/// A sandbox that holds the estate. It may belong to another process, so that one filling serves many runs.
class Server {
public:
    /// Starts a sandbox of its own, and fills it.
    explicit Server(int clusters);
    /// Uses the sandbox in the folder that `--hold` printed.
    explicit Server(const QString& folder);

    QString folder() const { return m_folder; }
    QString kubeconfig() const { return m_folder + "/kubeconfig"; }
    QString caFile() const { return m_folder + "/ca.crt"; }

    QString address() const { return m_facts.text("address"); }
    QString token() const { return m_facts.text("token"); }
    int clusters() const { return m_facts.number("clusters"); }
    /// A command that lacks only its addresses.
    QStringList curl() const;
    /// The reads that the server has logged.
    qint64 requestsSoFar() const;

private:
    std::unique_ptr<sandbox::Sandbox> m_sandbox;
    QString m_folder;
    fixtures::Manifest m_facts;
};

} // namespace tidewatch::bench

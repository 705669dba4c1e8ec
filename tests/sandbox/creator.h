#pragma once

#include "tests/fixtures/estate.h"
#include "tests/sandbox/api.h"

#include <QSet>

namespace tidewatch::sandbox {

/// Brings fixtures about on a real server, which assigns its own uids, addresses and ports, and takes no status on
/// creation. Failures throw.
class Creator {
public:
    /// With `controllersRun`, the StatefulSet controller makes a set's pods and the binder binds claims. The fixture's
    /// labels, node and status are then put on what they made.
    Creator(Api api, bool controllersRun);

    void create(const fixtures::Estate& estate);

private:
    Api authorOf(const Manifest& fixture) const;
    Manifest withRealUids(Manifest object) const;
    void ensureNamespace(const QString& name);
    Manifest createObject(const Manifest& fixture, const fixtures::Estate& estate);
    Manifest createService(const Manifest& fixture) const;
    Manifest adoptPod(const Manifest& fixture) const;
    void completeBinding(const Manifest& claim, const fixtures::Estate& estate) const;
    void finish(const Manifest& fixture, const Manifest& created) const;

    Api m_api;
    bool m_controllersRun;
    QHash<QString, QString> m_realUids; ///< by fixture uid; empty for an object that is yet to be created
    QSet<QString> m_namespaces;
};

} // namespace tidewatch::sandbox

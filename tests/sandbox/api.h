#pragma once

#include "tests/sandbox/connection.h"

namespace tidewatch::sandbox {

/// Blocking calls to the API server as one user. Writes are validated strictly.
///
/// A `kind` is `Pod`, or in full `core.pingcap.com/v1alpha1/Cluster`; a bare `Cluster` is KubeBlocks'. `ns` is empty
/// for a cluster-scoped object. A `target` only says which object is meant, so a fixture will do.
class Api {
public:
    Api(Connection& connection, Identity who, std::function<void(const Manifest&)> onWritten = {});

    /// The same user under another user agent, and so another field manager.
    Api withAgent(const QString& userAgent) const;

    /// Empty if there is no such object. Any other failure throws, so that it cannot pass for absence.
    Manifest get(const QString& kind, const QString& ns, const QString& name) const;
    Manifest get(const Manifest& target) const;
    /// Across all namespaces if `ns` is empty. A failure throws.
    QList<Manifest> list(const QString& kind, const QString& ns = {}) const;

    /// Leaves out the uid, version and times that the server assigns.
    Reply create(Manifest object) const;
    Reply update(const Manifest& object) const;
    /// A JSON merge patch.
    Reply patch(const Manifest& target, const Manifest& changes) const;
    Reply patchStatus(const Manifest& target, const QJsonObject& status) const;
    /// Reads, edits and writes back, again after a conflict. Unlike a merge patch, it can change one array element.
    Reply edit(const Manifest& target, const std::function<void(Manifest&)>& change) const;
    Reply editStatus(const Manifest& target, const std::function<void(Manifest&)>& change) const;
    /// `options` are DeleteOptions, such as `{{"gracePeriodSeconds", 0}}`.
    Reply remove(const Manifest& target, const QJsonObject& options = {}) const;
    /// Assigns a pod to a node, as a scheduler does.
    Reply bind(const Manifest& pod, const QString& nodeName) const;

    Reply send(const QByteArray& verb, const QString& path, const QByteArray& body = {},
               const QByteArray& contentType = "application/json") const;
    QString pathOf(const Manifest& target) const;

private:
    Reply write(const QByteArray& verb, const QString& path, const Manifest& body) const;
    Reply rewrite(const QString& path, const std::function<void(Manifest&)>& change) const;
    Manifest read(const QString& path) const;

    Connection* m_connection;
    Identity m_who;
    std::function<void(const Manifest&)> m_onWritten;
};

/// The items of a list, each with the kind and version that the server leaves out of them.
QList<Manifest> itemsOf(const Manifest& list);

} // namespace tidewatch::sandbox

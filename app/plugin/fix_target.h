#pragma once

#include "core/session/session.h"

namespace tidewatch::plugin {

/// `pvc/NAME` as a kind and a name, for any kind of the catalogue. `cluster/NAME` is a database of any operator.
Result<ObjectRef> parseTarget(const QString& argument);
/// Those in which an object from parseTarget() can be.
QList<const Resource*> resourcesNamed(const ObjectRef& named);
bool isDatabase(const ObjectRef& object);
/// The one object in scope with that kind and name. If there is none, the one that an earlier `action` on this server
/// was about, so that it can be finished or found done.
Result<ObjectRef> resolveTarget(const ObjectRef& named, const State& state, std::optional<Action> action);

/// Where the user has named no namespace, asks the server which ones the object concerns, so that only those are read.
/// A node or a volume is not bound to the context's namespace.
Result<SessionOptions> narrowedTo(const ObjectRef& named, SessionOptions options);

/// Refuses unless `id` is the UID or the address of the connection's cluster.
Result<> requireCluster(const QString& id, const Connection& connection);

/// Completes a request that names no action, or whose target is a database and so stands for one of its objects.
/// Where there is not exactly one fix that it can mean, it prints the choices and gives the command's outcome.
std::variant<ActionRequest, Outcome> chooseFix(ActionRequest request, std::optional<Action> action,
                                               const Session& session);

} // namespace tidewatch::plugin

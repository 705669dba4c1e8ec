#pragma once

#include "core/domain/state.h"

namespace tidewatch::plugin {

/// `pvc/NAME` as a kind and a name, for any kind of the catalogue. `cluster/NAME` is a database of any operator.
Result<ObjectRef> parseTarget(const QString& argument);
/// Those in which an object from parseTarget() can be.
QList<const Resource*> resourcesNamed(const ObjectRef& named);
bool isDatabase(const ObjectRef& object);
/// The one object in scope with that kind and name. If there is none, the one that an earlier `action` on this server
/// was about, so that it can be finished or found done.
Result<ObjectRef> resolveTarget(const ObjectRef& named, const State& state, std::optional<Action> action);

/// Refuses unless `id` is the UID or the address of the connection's cluster.
Result<> requireCluster(const QString& id, const Connection& connection);

} // namespace tidewatch::plugin

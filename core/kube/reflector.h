#pragma once

#include "core/base/json.h"
#include "core/kube/client.h"

namespace tidewatch::kube {

struct Collection {
    ApiResource resource;
    QString ns; ///< empty for all namespaces
    QString labelSelector;
    QString fieldSelector;
    bool metadataOnly = false;
    /// Its watch is renewed less often, and is given up where a gateway allows only so many.
    bool quiet = false;
};

/// Receives one collection. A JsonView is valid only during the call, and no call may destroy the reflector.
class CollectionSink {
public:
    enum class Event { Changed, Deleted };

    virtual ~CollectionSink() = default;

    /// Forget the items of any list that did not finish.
    virtual void listStarted() = 0;
    virtual void listItem(const JsonView& object) = 0;
    /// The items since listStarted() are the whole collection.
    virtual void listFinished() = 0;
    virtual void watchEvent(Event event, const JsonView& object) = 0;
    /// Changes are no longer arriving. The reflector keeps trying; listFinished() or resumed() ends this state.
    virtual void interrupted(const Error& cause) = 0;
    /// The watch runs again from where it stopped, with nothing lost.
    virtual void resumed() = 0;
    /// Listing is allowed and watching is not, or there are too many watches: the reflector keeps listing instead.
    /// It says so again after each list, and calls resumed() if watching becomes possible.
    virtual void polling() = 0;
    /// True once a watch has had the time to deliver its backlog; false when it has ended.
    virtual void watching(bool) { }
};

enum class Follow {
    ListOnce, ///< exactly one of listFinished() and interrupted() is called, and then nothing
    Watch,
};

/// Lists a collection page by page, consistently, and keeps up with it until the result is destroyed.
[[nodiscard]] CallPtr reflect(Client& client, const Collection& collection, Follow follow, CollectionSink& sink);

} // namespace tidewatch::kube

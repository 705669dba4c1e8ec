#pragma once

#include "core/mirror/records/event.h"
#include "core/sources/source.h"

namespace tidewatch {

using EventList = QList<std::shared_ptr<const Event>>;

/// From a list as the server gives it, newest first. The events' own metadata is left out.
Result<EventList> decodeEvents(const QByteArray& body);

/// Every event of one object. The mirror leaves most of them out.
struct EventsOf {
    ObjectRef object;

    Question question() const;
    /// Newest first. Until there is an answer, those that the mirror has.
    QList<const Event*> in(const Snapshot& snapshot) const;
};

} // namespace tidewatch

#pragma once

#include "core/mirror/object.h"

namespace tidewatch {

class Snapshot;

/// The mirror holds the events of claims, and most warnings of all else. EventsOf asks for any others.
struct Event : Object {
    static constexpr Kind kind = Kind::of<Event>();

    ObjectRef subject;
    QString volumeName; ///< set if its subject is a volume
    QString reporter;
    bool warning = false;
    QString reason;
    QString message;
    int count = 1;
    Time firstSeen;
    Time lastSeen;

    QList<IndexKey> indexKeys() const override;
    static KindInfo describe();
    static std::shared_ptr<Object> decode(const JsonView& json);
};

/// Those in the mirror, the newest first.
QList<const Event*> eventsAbout(const Snapshot& snapshot, const ObjectRef& subject);
/// The newest with this reason; null if there is none.
const Event* latestEvent(const Snapshot& snapshot, const ObjectRef& subject, QStringView reason);
/// Whether the lack of an event means anything.
bool areEventsKnown(const Snapshot& snapshot, const ObjectRef& subject);

} // namespace tidewatch

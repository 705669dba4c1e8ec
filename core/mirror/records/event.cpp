#include "core/mirror/records/event.h"

#include "core/mirror/snapshot.h"

#include <algorithm>

namespace tidewatch {

QList<IndexKey> Event::indexKeys() const
{
    return {{Index::SubjectUid, subjectUid}};
}

KindInfo Event::describe()
{
    return {.recorded = "involvedObject type reason message", .hasHistory = false};
}

std::shared_ptr<Object> Event::decode(const JsonView& json)
{
    auto event = std::make_shared<Event>();
    event->subjectUid = json["involvedObject"]["uid"].text();
    if (json["involvedObject"]["kind"].utf8() == "PersistentVolume")
        event->volumeName = json["involvedObject"]["name"].text();
    event->warning = json["type"].utf8() == "Warning";
    event->reason = json["reason"].text();
    event->message = json["message"].text();
    event->count = std::max({1, json["count"].count(), json["series"]["count"].count()});
    // Which of these is set depends on the reporter's client library.
    for (const JsonView& field : {json["series"]["lastObservedTime"], json["lastTimestamp"], json["eventTime"],
                                  json["metadata"]["creationTimestamp"]}) {
        if (const auto time = field.time()) {
            event->lastSeen = *time;
            break;
        }
    }
    return event;
}

QList<const Event*> eventsAbout(const Snapshot& snapshot, const ObjectRef& subject)
{
    QList<const Event*> events = snapshot.lookUp<Event>(subject.ns, Index::SubjectUid, subject.uid);
    std::ranges::stable_sort(events, std::greater(), &Event::lastSeen);
    return events;
}

const Event* latestEvent(const Snapshot& snapshot, const ObjectRef& subject, QStringView reason)
{
    for (const Event* event : eventsAbout(snapshot, subject)) {
        if (event->reason == reason)
            return event;
    }
    return nullptr;
}

bool areEventsKnown(const Snapshot& snapshot, const ObjectRef& subject)
{
    const Resource* events = eventResource(subject.kind);
    return events && snapshot.coverage(*events, subject.ns).isKnown();
}

} // namespace tidewatch

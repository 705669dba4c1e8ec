#include "core/mirror/records/event.h"

#include "core/mirror/snapshot.h"

#include <algorithm>

namespace tidewatch {

QList<IndexKey> Event::indexKeys() const
{
    return {{Index::SubjectUid, subject.uid}};
}

KindInfo Event::describe()
{
    return {.recorded = "involvedObject type reason message source.component reportingComponent", .hasHistory = false};
}

std::shared_ptr<Object> Event::decode(const JsonView& json)
{
    auto event = std::make_shared<Event>();
    const JsonView subject = json["involvedObject"];
    event->subject = {subject["kind"].text(), subject["namespace"].text(), subject["name"].text(),
                      subject["uid"].text(), subject["apiVersion"].text().section(u'/', -2, -2)};
    if (event->subject.kind == "PersistentVolume"_L1)
        event->volumeName = event->subject.name;
    event->reporter = (json["source"]["component"] ? json["source"]["component"] : json["reportingComponent"]).text();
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
    event->firstSeen = json["firstTimestamp"].time().value_or(json["eventTime"].time().value_or(event->lastSeen));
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
    // Those of a cluster-scoped object are in some namespace, which only a list of its own kind knows.
    return (!subject.ns.isEmpty() || events->subject == subject.kind)
        && snapshot.coverage(*events, subject.ns).isKnown();
}

} // namespace tidewatch

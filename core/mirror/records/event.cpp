#include "core/mirror/records/event.h"

namespace tidewatch {

QList<IndexKey> Event::indexKeys() const
{
    return {{Index::SubjectUid, subjectUid}};
}

std::shared_ptr<Object> Event::decode(const JsonView& json)
{
    auto event = std::make_shared<Event>();
    event->subjectUid = json["involvedObject"]["uid"].text();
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

} // namespace tidewatch

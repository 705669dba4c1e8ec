#include "core/sources/object_events.h"

#include "core/base/secrets.h"

#include <QJsonArray>
#include <QJsonDocument>

#include <algorithm>

namespace tidewatch {
namespace {

QByteArray redactEvents(const QByteArray& body, const Masker& masker)
{
    QJsonArray items;
    for (const auto& item : QJsonDocument::fromJson(body)["items"].toArray()) {
        const QJsonObject event = item.toObject();
        QJsonObject kept;
        for (const QString field :
             {"type", "reason", "message", "count", "series", "firstTimestamp", "lastTimestamp", "eventTime"})
            kept.insert(field, masker.value(event.value(field)));
        items.append(kept);
    }
    return toCompactJson(QJsonObject{{"items", items}});
}

constexpr Source objectEvents{.name = "events",
                              .title = "The list of events",
                              .period = 30s,
                              .deadline = 5s,
                              .right = "list events",
                              .redact = redactEvents,
                              .mostSubjects = 20};

TypedKey<EventList> eventsKeyOf(const ObjectRef& object)
{
    return {{&objectEvents, object.ns, object.kind + u'/' + object.name, object.uid}};
}

} // namespace

Result<EventList> decodeEvents(const QByteArray& body)
{
    JsonParser parser;
    const Result<JsonView> list = parser.parse(body);
    if (!list)
        return list.error();
    EventList events = (*list)["items"].map(
        [](const JsonView& item) { return std::static_pointer_cast<const Event>(Event::decode(item)); });
    std::ranges::stable_sort(events, std::greater(), &Event::lastSeen);
    return events;
}

Question EventsOf::question() const
{
    // A kubelet gives its node's name as the UID. The events of cluster-scoped objects are kept in `default`.
    const QString selector = object.kind == "Node"_L1 ? "involvedObject.kind=Node,involvedObject.name=" + object.name
                                                      : "involvedObject.uid=" + object.uid;
    const kube::Request request{.path = kube::collectionPath({{}, u"v1"_s, u"events"_s, u"Event"_s},
                                                             object.ns.isEmpty() ? u"default"_s : object.ns),
                                .query = {{u"fieldSelector"_s, selector}}};
    return eventsKeyOf(object).question(object, request, decodeEvents);
}

QList<const Event*> EventsOf::in(const Snapshot& snapshot) const
{
    const Answer<EventList> answer = eventsKeyOf(object).in(snapshot);
    if (!answer)
        return eventsAbout(snapshot, object);
    QList<const Event*> events;
    for (const std::shared_ptr<const Event>& event : *answer)
        events.append(event.get());
    return events;
}

} // namespace tidewatch

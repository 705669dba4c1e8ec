#include "core/replay/dump_moment.h"

#include <QRegularExpression>

#include <algorithm>

namespace tidewatch::replay {
namespace {

bool namesHappening(const QString& key)
{
    static const QRegularExpression past(
        uR"(\A(?!.*(?:expir|deadline|until|next|estimated|expected)))"
        uR"((?:last|first|start|begin|finish|complet|creat|podCreate|eventTime|time(?:Started|Completed)))"_s,
        QRegularExpression::CaseInsensitiveOption);
    return past.match(key).hasMatch();
}

// A time that is yet to come was written by a wrong clock.
void noteTime(const std::optional<Time>& time, Time& newest)
{
    if (time && *time > newest && *time <= localNow() + 5min)
        newest = *time;
}

void noteMember(const JsonView::Member& member, Time& newest)
{
    if (const std::optional<Time> time = member.value.time(); time > newest && namesHappening(member.key()))
        noteTime(time, newest);
}

void noteAllWithin(const JsonView& value, Time& newest)
{
    for (const JsonView& item : value.items())
        noteAllWithin(item, newest);
    for (const JsonView::Member& member : value.members()) {
        noteMember(member, newest);
        noteAllWithin(member.value, newest);
    }
}

} // namespace

Time latestHappening(const JsonView& object, Time soFar)
{
    Time newest = soFar;
    const JsonView metadata = object["metadata"];
    noteTime(metadata["creationTimestamp"].time(), newest);
    // It is the deadline of the deletion, which was asked for a grace period earlier.
    if (const std::optional<Time> deadline = metadata["deletionTimestamp"].time())
        noteTime(*deadline - std::chrono::seconds(std::max(0, metadata["deletionGracePeriodSeconds"].count())), newest);
    for (const JsonView& entry : metadata["managedFields"].items())
        noteTime(entry["time"].time(), newest);
    noteAllWithin(object["status"], newest);
    // An event's times, and a Lease's.
    for (const JsonView::Member& member : object.members())
        noteMember(member, newest);
    noteAllWithin(object["series"], newest);
    noteTime(object["spec"]["renewTime"].time(), newest);
    return newest;
}

} // namespace tidewatch::replay

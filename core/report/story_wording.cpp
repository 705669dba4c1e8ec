#include "core/report/story_wording.h"

#include "core/domain/disk_use.h"
#include "core/mirror/records/claim.h"
#include "core/mirror/records/event.h"

namespace tidewatch::report {
namespace {

/// "100Gi, 31% used"
QString describeDisks(const Snapshot& snapshot, const MemberSummary& member)
{
    QStringList disks;
    for (const MemberClaim& held : member.claims) {
        const auto* claim = snapshot.find<Claim>(held.object);
        const QList<DiskUse> readings = claim ? diskFactsOf(snapshot, *claim).readings : QList<DiskUse>();
        QString text = held.size.describe();
        if (!readings.isEmpty() && readings.first().capacity > 0)
            text += u", %1% used"_s.arg(
                qRound(100 - 100 * double(readings.first().available) / double(readings.first().capacity)));
        disks.append(text);
    }
    return disks.join("; ");
}

} // namespace

QString verdictOf(const Story& story)
{
    const QString name = story.subject.describe();
    if (!story.report.findings.isEmpty())
        return story.incidents().first().cause->summary;
    return story.report.isComplete() ? u"No finding on %1."_s.arg(name)
                                     : u"No finding on %1, but not every check could run."_s.arg(name);
}

TextTable memberTableOf(const Story& story)
{
    constexpr qsizetype mostRows = 30;
    QList<MemberSummary> members = story.members;
    if (members.size() > mostRows)
        std::ranges::stable_sort(members, {}, &MemberSummary::state);
    TextTable table{.header = {"Member", "Status", "Role", "Node", "Restarts", "Disk"}};
    for (const MemberSummary& member : members.mid(0, mostRows))
        table.rows.append({member.name, member.status, member.role, member.node,
                           member.pod ? QString::number(member.restarts) : QString(),
                           describeDisks(story.snapshot, member)});
    if (members.size() > mostRows)
        table.rows.append({u"and %1 more"_s.arg(members.size() - mostRows), {}, {}, {}, {}, {}});
    return table;
}

TextTable eventTableOf(const Story& story)
{
    constexpr qsizetype mostRows = 15;
    QList<Story::Happening> events = story.events();
    // Routine events give way to warnings.
    qsizetype surplus = events.size() - mostRows;
    events.removeIf([&surplus](const Story::Happening& one) { return !one.event->warning && surplus-- > 0; });
    TextTable table{.header = {"Age", "Object", "Reason", "Message"}};
    for (const auto& [object, event] : events.last(std::min(events.size(), mostRows)))
        table.rows.append({shortDuration(story.report.time - event->lastSeen), object.name,
                           event->reason + (event->count > 1 ? u" (x%1)"_s.arg(event->count) : QString()),
                           event->message.simplified()});
    return table;
}

QString titleOfLog(const LogOf& log)
{
    return u"Log of %1, container %2"_s.arg(log.pod.name, log.container)
        + (log.previous ? ", before its last restart" : "");
}

QStringList endOfLog(const Story::Log& log)
{
    constexpr qsizetype mostLines = 12;
    constexpr qsizetype longestLine = 400;
    QStringList lines = log.lines.last(std::min(log.lines.size(), mostLines));
    for (QString& line : lines) {
        line.replace(u'\t', "    ");
        if (line.size() > longestLine)
            line = line.left(longestLine) + u'…';
    }
    return lines.isEmpty() ? QStringList{u"(empty)"_s} : lines;
}

} // namespace tidewatch::report

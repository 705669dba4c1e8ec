#include "core/report/report.h"

#include "core/domain/cluster_summary.h"
#include "core/rules/clusters/membership.h"
#include "core/sources/notes.h"

namespace tidewatch {
namespace {

bool sickerFirst(const ClusterSummary& a, const ClusterSummary& b)
{
    return std::tie(a.health, a.object.ns, a.object.name) < std::tie(b.health, b.object.ns, b.object.name);
}

std::optional<Error> whyNothingWasRead(const Connection& connection)
{
    if (connection.phase == Connection::Phase::Live || connection.phase == Connection::Phase::Stale)
        return std::nullopt;
    return connection.error.value_or(Error{.kind = Error::Kind::Network, .detail = u"its lists have not arrived"_s});
}

void addClusters(const Snapshot& snapshot, const PartReport& part, Report& report)
{
    report.clusters += part.clusters;
    if (part.findings.isEmpty())
        return;
    const Membership membership(snapshot, part);
    for (const Finding& finding : part.findings) {
        if (const qsizetype index = membership.indexOf(finding.object); index >= 0)
            ++report.findingsPerCluster[part.clusters[index].get()];
    }
}

} // namespace

Report reportOf(const State& state)
{
    const std::optional<Playback>& playback = state.connection.playback;
    Report report{.context = state.connection.context,
                  .server = state.connection.server,
                  .serverVersion = state.connection.serverVersion,
                  .source = playback ? playback->describe() : QString(),
                  .namespaces = state.snapshot.scope(),
                  .time = state.now(),
                  .connectionFlags = state.connection.commandFlags,
                  .watched = state.connection.watched,
                  .failure = whyNothingWasRead(state.connection)};
    if (report.failure)
        return report;
    report.gaps = state.snapshot.gaps();
    QList<Question> asked;
    for (const QList<Question>& questions : state.questions)
        asked += questions;
    report.notes = notesOn(state.snapshot.notes()) + notesOn(asked, state.snapshot);
    report.findings = allFindings(state.parts);
    for (const auto& part : state.parts)
        addClusters(state.snapshot, *part, report);
    std::ranges::stable_sort(report.clusters, [](const auto& a, const auto& b) { return sickerFirst(*a, *b); });
    return report;
}

QList<Reported<Finding>> findingsIn(const Reports& reports)
{
    QList<Reported<Finding>> all;
    for (const Report& report : reports) {
        for (const Finding& finding : report.findings)
            all.append({&report, &finding});
    }
    std::ranges::stable_sort(all, [](const auto& a, const auto& b) { return worseFirst(*a.item, *b.item); });
    return all;
}

QList<std::pair<const Report*, Incident>> incidentsIn(const Reports& reports)
{
    QList<std::pair<const Report*, Incident>> all;
    for (const Report& report : reports) {
        for (const Incident& incident : foldUnderCauses(report.findings))
            all.append({&report, incident});
    }
    std::ranges::stable_sort(all, [](const auto& a, const auto& b) { return graverFirst(a.second, b.second); });
    return all;
}

QList<Reported<ClusterSummary>> clustersIn(const Reports& reports)
{
    QList<Reported<ClusterSummary>> all;
    for (const Report& report : reports) {
        for (const auto& cluster : report.clusters)
            all.append({&report, cluster.get()});
    }
    std::ranges::stable_sort(all, [](const auto& a, const auto& b) { return sickerFirst(*a.item, *b.item); });
    return all;
}

} // namespace tidewatch

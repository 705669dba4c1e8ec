#include "models/problems/problems_model.h"

#include "core/domain/cluster_summary.h"

#include <algorithm>

namespace tidewatch {
namespace {

QString describeDatabases(const QList<State>& states)
{
    QMap<Health, int> counts;
    int total = 0;
    for (const State& state : states) {
        for (const std::shared_ptr<const PartReport>& report : state.parts) {
            total += int(report->clusters.size());
            for (const std::shared_ptr<const ClusterSummary>& cluster : report->clusters)
                ++counts[cluster->health];
        }
    }
    QStringList healths;
    for (const auto& [health, count] : counts.asKeyValueRange())
        healths.prepend(u"%1 %2"_s.arg(count).arg(toString(health)));
    return counted(total, u"database"_s) + (healths.isEmpty() ? QString() : u" (%1)"_s.arg(healths.join(", ")));
}

qsizetype countObjects(const QList<State>& states, Kind kind)
{
    qsizetype count = 0;
    for (const State& state : states) {
        for (const QString& part : state.parts.keys())
            count += part.isEmpty() ? 0 : state.snapshot.objects(kind, part).size();
        count += state.snapshot.objects(kind, {}).size();
    }
    return count;
}

QString describePlace(const QList<State>& states)
{
    const bool everywhere
        = std::ranges::all_of(states, [](const State& state) { return state.snapshot.scope().isEmpty(); });
    if (states.size() > 1)
        return (everywhere ? u"all namespaces of "_s : u"the chosen namespaces of "_s)
            + counted(states.size(), u"context"_s);
    return everywhere ? u"all namespaces"_s : listed(states.first().snapshot.scope()) + u" only"_s;
}

} // namespace

QStringList describeBlindSpots(const QList<ContextRow>& contexts)
{
    QStringList sentences;
    for (const ContextRow& context : contexts) {
        if (context.isComplete())
            continue;
        const QString place = contexts.size() > 1 ? context.name + u": "_s : QString();
        sentences.append(place + (context.isLive() ? describeGaps(context.gaps) : context.state().text + u'.'));
    }
    return sentences;
}

QString describeChecked(const QList<State>& states)
{
    QStringList things{describeDatabases(states)};
    const std::pair<Kind, QString> kinds[]
        = {{Kind::Pod, "pod"}, {Kind::Service, "Service"}, {Kind::Claim, "PVC"}, {Kind::Node, "node"}};
    for (const auto& [kind, noun] : kinds) {
        if (const qsizetype count = countObjects(states, kind); count > 0)
            things.append(counted(count, noun));
    }
    QStringList notes{u"Disk use is read only for the rows in sight on Clusters and Expansions."_s};
    for (const State& state : states)
        notes += notesOn(state.snapshot.notes());
    notes.removeDuplicates();
    return (QStringList{u"Checked %1, in %2."_s.arg(listed(things), describePlace(states))} + notes.mid(0, 4))
        .join(u"\n\n"_s);
}

} // namespace tidewatch

#include "core/mirror/store.h"
#include "core/operators/catalogue.h"
#include "core/rules/analyzer.h"
#include "tests/bench/corpus.h"
#include "tests/bench/estate.h"
#include "tests/bench/figures.h"
#include "tests/bench/parts.h"

namespace tidewatch::bench {
namespace {

/// The mirror and the rules of a session, without its connection.
class Reconciler {
public:
    Reconciler(const QList<Served>& corpus, int clusters)
    {
        for (const Resource* resource : standardCatalogue().resources())
            m_store.setCoverage(*resource, {}, {Coverage::State::Live});
        for (const Served& object : corpus) {
            if (object.cluster < clusters)
                apply(object, object.json);
        }
        publish();
    }

    Seconds costOfChanging(const Served& object)
    {
        const QByteArray json = changedVersionOf(object, ++m_changes);
        const auto start = std::chrono::steady_clock::now();
        apply(object, json);
        publish();
        return std::chrono::steady_clock::now() - start;
    }

private:
    void apply(const Served& object, const QByteArray& json)
    {
        m_store.changed(*standardCatalogue().find(object.group, object.kind), *m_parser.parse(json), localNow());
    }

    // The window holds on to each state, so the next change has to copy whatever it touches.
    void publish()
    {
        const DirtyParts dirty = m_store.takeDirtyParts();
        m_shown = m_store.snapshot();
        if (dirty.all)
            m_analyzer.updateAll(m_shown, localNow(), {});
        else
            m_analyzer.update(m_shown, dirty.parts, localNow(), {});
        m_shownReports = m_analyzer.reports();
    }

    JsonParser m_parser;
    Store m_store{standardCatalogue()};
    Analyzer m_analyzer;
    Snapshot m_shown;
    PartReports m_shownReports;
    int m_changes = 0;
};

void measureChangeInCrowd(const Server& server)
{
    QList<Served> crowd = corpusOf(server);
    for (Served& object : crowd) {
        if (object.cluster >= 0)
            object.json.replace(namespaceOfCluster(object.cluster).toUtf8(), "crowd");
    }
    Reconciler reconciler(crowd, server.clusters());
    QList<Cost> costs;
    for (const Served& object : std::as_const(crowd)) {
        if (object.cluster == 1)
            costs.append({reconciler.costOfChanging(object)});
    }
    printTarget("the same in a namespace of 1,000 clusters", show(median(costs).time), "1 s", median(costs).time <= 1s);
}

} // namespace

void measureOneChange(const Server& server)
{
    const int few = server.clusters() / 10;
    Reconciler small(corpusOf(server), few);
    Reconciler large(corpusOf(server), server.clusters());
    QMap<QString, std::pair<QList<Cost>, QList<Cost>>> byKind;
    for (const Served& object : corpusOf(server)) {
        if (object.cluster >= 0 && object.cluster < few) {
            byKind[object.kind].first.append({small.costOfChanging(object)});
            byKind[object.kind].second.append({large.costOfChanging(object)});
        }
    }

    const auto growth = [](const auto& costs) { return median(costs.second).time / median(costs.first).time; };
    const auto worst = std::max_element(byKind.cbegin(), byKind.cend(),
                                        [&](const auto& a, const auto& b) { return growth(a) < growth(b); });
    printTarget(QString("One change through the mirror and rules, for the kind that grows most (%1)").arg(worst.key()),
                QString("%1 at %2 clusters, %3 at %4")
                    .arg(show(median(worst->first).time), QString::number(few), show(median(worst->second).time),
                         QString::number(server.clusters())),
                "1.25 times", growth(*worst) <= 1.25);
    measureChangeInCrowd(server);
}

} // namespace tidewatch::bench

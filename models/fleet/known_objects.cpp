#include "models/fleet/known_objects.h"

#include "core/domain/cluster_summary.h"
#include "core/rules/analyzer.h"
#include "core/rules/churn/churn.h"
#include "core/rules/expansion/volume_group.h"
#include "core/rules/services/service_diff.h"
#include "models/clusters/cluster_row.h"

namespace tidewatch {
namespace {

QList<ObjectRef> partsOfClusters(const PartReport& report)
{
    QList<ObjectRef> objects;
    for (const auto& diff : report.detailsOf<services::ServiceDiff>())
        objects.append(diff->service);
    for (const auto& group : report.detailsOf<expansion::VolumeGroup>()) {
        for (const expansion::ClaimProgress& progress : group->claims)
            objects.append(progress.claim);
    }
    for (const auto& cluster : report.clusters) {
        for (const MemberSummary* member : membersOf(*cluster)) {
            if (member->pod)
                objects.append(*member->pod);
        }
    }
    for (const auto& churn : report.detailsOf<ChurnDetail>())
        objects.append(churn->history->object);
    return objects;
}

} // namespace

QList<KnownObject> knownNodes(const State& state)
{
    QStringList names;
    for (const Object* node : state.snapshot.objects(Kind::Node, {}))
        names.append(node->name);
    for (const auto& report : state.parts) {
        for (const auto& cluster : report->clusters)
            names += nodesOf(*cluster);
    }
    names.removeDuplicates();
    QList<KnownObject> known;
    for (const QString& name : std::as_const(names))
        known.append({{.kind = u"Node"_s, .name = name}});
    return known;
}

QList<KnownObject> knownObjects(const PartReports& reports)
{
    QList<KnownObject> known;
    QSet<QString> seen;
    const auto add = [&](const ObjectRef& object, const std::optional<Finding>& finding = {}) {
        const qsizetype before = seen.size();
        seen.insert(object.kind + u'|' + object.path());
        if (seen.size() > before)
            known.append({object, finding});
    };
    for (const Finding& finding : allFindings(reports))
        add(finding.object, finding);
    for (const auto& report : reports) {
        for (const auto& cluster : report->clusters)
            add(cluster->object);
    }
    for (const auto& report : reports) {
        for (const ObjectRef& object : partsOfClusters(*report))
            add(object);
    }
    return known;
}

} // namespace tidewatch

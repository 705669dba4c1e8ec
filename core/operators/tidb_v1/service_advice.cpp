#include "core/base/text.h"
#include "core/domain/pending_changes.h"
#include "core/operators/tidb_v1/actions/cluster_edit.h"
#include "core/operators/tidb_v1/facts.h"
#include "core/operators/tidb_v1/operator.h"
#include "core/operators/tidb_v1/services.h"
#include "core/rules/services/writers.h"

#include <QJsonDocument>

namespace tidewatch::services {
namespace {

constexpr Source classFields{.name = "service-class-field"};

/// A definition that lacks `spec.tidb.service.loadBalancerClass` answers 200 all the same, so only the returned object
/// tells.
bool definitionPrunesClass(Inspection& inspection, const Snapshot& snapshot, const TidbCluster& cluster,
                           const QString& value)
{
    const TypedKey<bool> key{{&classFields, cluster.ns, cluster.name, cluster.uid}};
    const kube::Write declare{.target = cluster.ref(),
                              .patch = kube::Patch().add(u"/spec/tidb/service/loadBalancerClass"_s, value)};
    inspection.questions << key.question(cluster.ref(), declare, [](const QByteArray& body) {
        return QJsonDocument::fromJson(body)["spec"_L1]["tidb"_L1]["service"_L1]["loadBalancerClass"_L1].isString();
    });
    const Answer<bool> kept = key.in(snapshot);
    return kept && !*kept;
}

void describeHoldUp(Finding& finding, const Inspection& inspection, const Snapshot& snapshot,
                    const TidbCluster& cluster, const TidbComponent& component)
{
    QStringList stopped{u"scaling, upgrades and status of %1"_s.arg(component.title())};
    QStringList later;
    for (const TidbComponent& other : cluster.components) {
        if (other.type > component.type)
            later << other.title();
    }
    if (!later.isEmpty())
        stopped << "all syncing of " + listed(later, later.size());
    stopped << u"the clean-up of PVCs"_s << u"volume expansion of every component"_s;
    const bool now = finding.verdict == Verdict::Blocked;
    finding.evidence << (now ? u"Each sync ends there, with no event or condition. That stops %1."_s
                             : u"Each sync would then end there. That would stop %1."_s)
                            .arg(stopped.join("; "));
    if (!now)
        return;
    if (const std::optional<Backlog> backlog = askOperators(&Operator::backlogBehind, snapshot, *inspection.service)) {
        for (const PendingChange& change : backlog->pending.changes)
            finding.evidence << u"Waiting now: %1."_s.arg(change.clause);
        if (!backlog->pending.gaps.isEmpty())
            finding.evidence << u"More may be waiting: %1."_s.arg(listed(backlog->pending.gaps));
    }
    if (const FieldDiffs pending = inspection.fields(Difference::Pending); !pending.isEmpty())
        finding.evidence << u"Waiting now: the change to %1."_s.arg(listFields(pending));
}

void adviseOnTidbService(Finding& finding, Inspection& inspection, const Snapshot& snapshot, const TidbCluster& cluster)
{
    const QString value = inspection.live.spec.value("loadBalancerClass"_L1).toString();
    if (value.isEmpty()) {
        finding.advice = u"Remove spec.tidb.service.loadBalancerClass from TidbCluster %1. To move to that class, "
                         "create a separate Service."_s.arg(cluster.name);
        finding.offer(Action::DeclareInCluster, u"Remove the class from TidbCluster %1"_s.arg(cluster.name));
        return offerUnmanaging(finding, cluster);
    }
    const std::optional<QVersionNumber> version = tidb_v1::installationOf(snapshot, cluster).version;
    const std::optional<bool> known = tidb_v1::knowsLoadBalancerClass(snapshot, cluster);
    const QString declare
        = u"set spec.tidb.service.loadBalancerClass to %1 in TidbCluster %2"_s.arg(value, cluster.name);
    const QString unmanage = u"remove spec.tidb.service: the Service and its load balancer stay as they are, and the "
                             "operator stops updating them"_s;
    const bool pruned = known != false && definitionPrunesClass(inspection, snapshot, cluster, value);
    if (version && known == false) {
        finding.advice = u"Operator %1 has no field for the class. Either %2; or upgrade the operator and its CRDs to "
                         "1.6.1 or later and then declare the class."_s.arg(version->toString(), unmanage);
    } else if (pruned) {
        finding.advice = u"The TidbCluster CRD drops the field for the class, as a dry run shows. Either %1; or "
                         "install the CRDs of 1.6.1 or later and then %2."_s.arg(unmanage, declare);
    } else {
        finding.offer(Action::DeclareInCluster, u"Declare the class in TidbCluster %1"_s.arg(cluster.name));
        finding.advice = known ? capitalized(declare) + u'.'
                               : u"The operator's version could not be read. If it and its CRDs are 1.6.1 or later, "
                                 "%1. With any version you can %2."_s.arg(declare, unmanage);
    }
    offerUnmanaging(finding, cluster);
    if (known != true || pruned)
        inspection.diff.separateManifest = separateManifest(inspection);
}

void adviseOnRefusal(Finding& finding, Inspection& inspection, const Snapshot& snapshot, const TidbCluster& cluster)
{
    if (const TidbComponent* component = tidb_v1::componentOf(cluster, *inspection.service))
        describeHoldUp(finding, inspection, snapshot, cluster, *component);
    const FieldDiffs refused = inspection.fields(Difference::Immutable);
    if (refused.isEmpty())
        return;
    if (tidb_v1::isTidbService(cluster, *inspection.service)) {
        adviseOnTidbService(finding, inspection, snapshot, cluster);
    } else if (refused.first().field.isSpec("loadBalancerClass"_L1)) {
        finding.advice = u"No operator version carries a class for this Service. Create a separate Service with the "
                         "same selector and ports, move clients to it, and then set this one's type to ClusterIP in "
                         "%1. That last step destroys the present load balancer."_s.arg(inspection.baseline->title);
        inspection.diff.separateManifest = separateManifest(inspection);
    }
}

bool valueMoves(const FieldDiff& row)
{
    const std::optional<KnownWriter> writer = knownWriterOf(row.field, row.owner.manager);
    return !row.desired.isUndefined() || (writer && writer->habit == KnownWriter::Habit::Changes);
}

void adviseOnContest(Finding& finding, const Inspection& inspection, const TidbCluster& cluster)
{
    const FieldDiffs rows = inspection.fields(Difference::Contested);
    const QString noun = rows.size() > 1                  ? u"keys"_s
        : rows.first().field.group == Field::Group::Label ? u"label"_s
                                                          : u"annotation"_s;
    finding.advice = u"Declare the %1 under spec.tidb.service in %2, exactly as on the Service, so that both sides "
                     "agree."_s.arg(noun, inspection.baseline->title);
    if (std::ranges::any_of(rows, valueMoves))
        finding.advice += u" That holds only until the value changes, and this one does change: the lasting fix is to "
                          "remove spec.tidb.service, which leaves the Service as it is."_s;
    finding.offer(Action::DeclareInCluster, u"Declare the %1 in %2"_s.arg(noun, inspection.baseline->title));
    offerUnmanaging(finding, cluster);
}

} // namespace

const TidbCluster* declaringCluster(const Inspection& inspection, const Snapshot& snapshot)
{
    const auto* cluster
        = inspection.baseline ? snapshot.find<TidbCluster>(inspection.baseline->owner.value_or(ObjectRef())) : nullptr;
    return cluster && tidb_v1::isTidbService(*cluster, *inspection.service) ? cluster : nullptr;
}

void offerUnmanaging(Finding& finding, const TidbCluster& cluster)
{
    finding.offer(Action::UnmanageService, u"Stop TidbCluster %1 from managing the Service"_s.arg(cluster.name));
}

} // namespace tidewatch::services

namespace tidewatch::tidb_v1 {

void TidbV1Operator::adviseOnService(const Snapshot& snapshot, services::Inspection& inspection, Finding& finding) const
{
    const services::Baseline& baseline = *inspection.baseline;
    const auto* cluster = snapshot.find<TidbCluster>(baseline.owner.value_or(ObjectRef()));
    if (!cluster)
        return;
    if (finding.rule == Rule::ServiceBlocked)
        services::adviseOnRefusal(finding, inspection, snapshot, *cluster);
    else if (finding.verdict == Verdict::Contested && isTidbService(*cluster, *inspection.service))
        services::adviseOnContest(finding, inspection, *cluster);
    else if (finding.verdict == Verdict::Edited && !baseline.writeDue)
        finding.evidence << u"The operator compares with its own annotation, so it has not noticed."_s;
    else if (finding.verdict == Verdict::Pending && baseline.idle.isEmpty() && baseline.unproven)
        finding.advice = u"If this lasts, the operator is probably older than 1.6.1. It then ignores the class, and "
                         "its updates are still refused: upgrade it, or remove spec.tidb.service."_s;
}

bool TidbV1Operator::hasLetGoOf(const Snapshot& snapshot, const Service& service) const
{
    return clusterOf(snapshot, service) != nullptr;
}

} // namespace tidewatch::tidb_v1

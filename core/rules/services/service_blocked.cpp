#include "core/base/text.h"
#include "core/domain/operator.h"
#include "core/domain/pending_changes.h"
#include "core/operators/tidb_v1/facts.h"
#include "core/operators/tidb_v1/services.h"
#include "core/rules/services/verdicts.h"
#include "core/rules/services/writers.h"

#include <QJsonDocument>

namespace tidewatch::services {
namespace {

/// Whether the TidbCluster's definition has `spec.tidb.service.loadBalancerClass`.
struct ClassFieldAnswer : ProbeAnswer {
    std::optional<bool> kept;
};

/// A definition that lacks the field answers 200 all the same, so only the returned object tells.
Probe classFieldProbe(const TidbCluster& cluster, const QString& value)
{
    const kube::Write declare{.target = cluster.ref(),
                              .patch = kube::Patch().add(u"/spec/tidb/service/loadBalancerClass"_s, value)};
    return {"service-class-field/" + cluster.name, cluster.uid, declare, [](const Result<kube::Response>& reply) {
                auto answer = std::make_shared<ClassFieldAnswer>();
                if (reply) {
                    const QJsonValue block = QJsonDocument::fromJson(reply->body)["spec"_L1]["tidb"_L1]["service"_L1];
                    answer->kept = block["loadBalancerClass"_L1].isString();
                }
                return answer;
            }};
}

bool definitionPrunesClass(Inspection& inspection, const Snapshot& snapshot, const TidbCluster& cluster,
                           const QString& value)
{
    const Probe probe = classFieldProbe(cluster, value);
    inspection.probes << probe;
    const auto answer
        = std::dynamic_pointer_cast<const ClassFieldAnswer>(snapshot.answer(cluster.ns, probe.key, probe.version));
    return answer && answer->kept == false;
}

QString describeConflict(const FieldDiff& row, const Baseline& baseline)
{
    const QString path = row.field.path();
    const QString live = spokenValue(row.field, row.live);
    const QString wanted = spokenValue(row.field, row.desired);
    if (row.live.isUndefined())
        return u"%1 sets %2 to %3, and it can be set only when a load balancer is made."_s.arg(
            capitalized(baseline.title), path, wanted);
    if (row.desired.isUndefined())
        return u"%1 is %2 and may not change. The operator's update leaves it out, which would remove it."_s.arg(path,
                                                                                                                 live);
    return u"%1 is %2 and may not change, but %3 sets it to %4."_s.arg(path, live, baseline.title, wanted);
}

QString describeDryRun(const UpdateAnswer& answer)
{
    return answer.kind == UpdateAnswer::Kind::Refused
        ? "The server refused a dry run of that update: " + answer.message
        : "A dry run of that update proved nothing either way: " + answer.message;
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
    stopped << u"the clean-up of claims"_s << u"volume expansion of every component"_s;
    const bool now = finding.verdict == Verdict::Blocked;
    finding.evidence << (now ? u"Each sync pass ends there, with no event or condition. That stops %1."_s
                             : u"Each sync pass would then end there. That would stop %1."_s)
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

void advise(Finding& finding, Inspection& inspection, const Snapshot& snapshot, const FieldDiffs& refused)
{
    const Baseline& baseline = *inspection.baseline;
    const bool ofClass = refused.first().field.isSpec("loadBalancerClass"_L1);
    if (const TidbCluster* cluster = declaringCluster(inspection, snapshot)) {
        adviseOnTidbService(finding, inspection, snapshot, *cluster);
    } else if (baseline.source == Baseline::Source::TidbCluster && ofClass) {
        finding.advice = u"No operator version carries a class for this Service. Create a separate Service with the "
                         "same selector and ports, move clients to it, and then set this one's type to ClusterIP in "
                         "%1. That last step destroys the present load balancer."_s.arg(baseline.title);
        inspection.diff.separateManifest = separateManifest(inspection);
    } else if (baseline.isOperator()) {
        finding.advice = u"%1 has no setting for this. Only a new Service can have the value that it wants, and "
                         "making one changes the address that clients use."_s.arg(baseline.title);
    } else {
        finding.advice = u"Put the live value in %1, or leave the field out. Do not delete the Service to change it: "
                         "that changes its addresses, and can destroy its load balancer."_s.arg(
                             deployerOf(*inspection.service).value_or(u"the manifest"_s));
    }
}

void describeHoldUp(Finding& finding, const Inspection& inspection, const Snapshot& snapshot)
{
    const TidbCluster* cluster = tidb_v1::clusterOf(snapshot, *inspection.service);
    if (const TidbComponent* component = cluster ? tidb_v1::componentOf(*cluster, *inspection.service) : nullptr)
        describeHoldUp(finding, inspection, snapshot, *cluster, *component);
}

std::optional<Finding> judgeTakenPort(const Inspection& inspection, const Snapshot& snapshot)
{
    const Baseline& baseline = *inspection.baseline;
    const auto taken = std::ranges::find_if(inspection.wantedPorts, &WantedNodePort::holder);
    if (taken == inspection.wantedPorts.end())
        return std::nullopt;
    const bool now = baseline.idle.isEmpty();
    const QString port = QString::number(taken->number);
    const QString holder = taken->holder->ref().path();
    const FieldDiff row{
        .field = taken->field, .desired = taken->number, .live = valueOf(fieldsOf(inspection.live), taken->field)};
    Finding finding = findingAbout(inspection, Rule::ServiceBlocked, now ? Verdict::Blocked : Verdict::Latent,
                                   now ? Severity::Critical : Severity::Warning, {row});
    finding.summary
        = u"The server %1 update of Service %2 by the operator, because Service %3 holds node port %4."_s.arg(
            now ? u"refuses every"_s : u"will refuse the next"_s, inspection.service->name, holder, port);
    finding.evidence << u"%1 sets %2 to %3. A node port belongs to one Service in the whole cluster."_s.arg(
        baseline.title, taken->field.path(), port);
    if (!now)
        finding.evidence << u"Nothing is sent for now, because %1."_s.arg(baseline.idle);
    describeHoldUp(finding, inspection, snapshot);
    finding.advice = u"Choose another node port in %1, or free this one in Service %2. The operator then carries out "
                     "all that waits."_s.arg(baseline.title, holder);
    finding.related << taken->holder->ref();
    return finding;
}

} // namespace

std::optional<Finding> judgeBlocked(Inspection& inspection, const Snapshot& snapshot)
{
    const FieldDiffs refused = inspection.fields(Difference::Immutable);
    if (refused.isEmpty())
        return judgeTakenPort(inspection, snapshot);
    const Baseline& baseline = *inspection.baseline;
    const Service& service = *inspection.service;
    const bool now = baseline.writeDue && baseline.idle.isEmpty();

    Finding finding = findingAbout(inspection, Rule::ServiceBlocked, now ? Verdict::Blocked : Verdict::Latent,
                                   now ? Severity::Critical : Severity::Warning, refused);
    const QString writer = baseline.isOperator()    ? u"the operator"_s
        : baseline.source == Baseline::Source::Helm ? u"Helm"_s
                                                    : u"kubectl apply"_s;
    finding.summary
        = (now ? u"The server refuses every update of Service %1 by %2, because %3 may not change."_s
               : u"The server will refuse the next update of Service %1 by %2, because %3 may not change."_s)
              .arg(service.name, writer, listFields(refused));
    for (const FieldDiff& row : refused)
        finding.evidence << describeConflict(row, baseline);
    if (inspection.answered)
        finding.evidence << describeDryRun(*inspection.answered);
    if (!baseline.idle.isEmpty())
        finding.evidence << u"Nothing is sent for now, because %1."_s.arg(baseline.idle);
    else if (!now && baseline.isOperator())
        finding.evidence << u"No update is due now. Any change to the Service's settings, labels or annotations makes "
                            "one due."_s;
    finding.evidence << baseline.notes;

    describeHoldUp(finding, inspection, snapshot);
    advise(finding, inspection, snapshot, refused);
    return finding;
}

} // namespace tidewatch::services

#include "core/base/text.h"
#include "core/operators/tidb_v1/actions/cluster_edit.h"
#include "core/operators/tidb_v1/services.h"

#include <QJsonArray>

namespace tidewatch::services {
namespace {

QString mapNameOf(const Field& field)
{
    return field.group == Field::Group::Label ? u"labels"_s : u"annotations"_s;
}

bool declaresAll(const QJsonObject& block, const FieldDiffs& rows)
{
    return std::ranges::all_of(rows, [&](const FieldDiff& row) {
        const Field& field = row.field;
        return (field.isMetadata() ? block[mapNameOf(field)][field.name] : block[field.name]) == row.live;
    });
}

void addDeclarations(kube::Patch& patch, QJsonObject block, const FieldDiffs& rows)
{
    for (const FieldDiff& row : rows) {
        const QString member = row.field.isMetadata() ? mapNameOf(row.field) : row.field.name;
        const QString pointer = kube::Patch::pointer(tidbServicePointer, member);
        if (row.live.isUndefined()) {
            patch.remove(pointer);
        } else if (!row.field.isMetadata()) {
            patch.add(pointer, row.live);
        } else if (block.value(member).isObject()) {
            patch.add(kube::Patch::pointer(pointer, row.field.name), row.live);
        } else {
            patch.add(pointer, QJsonObject{{row.field.name, row.live}});
            block[member] = QJsonObject();
        }
    }
}

/// The fields that show an earlier declaration: they match, and the operator is not who put them on the Service. That
/// the Service merely matches shows nothing, as it also does for an instant after each time that it is stripped.
FieldDiffs earlierDeclarations(const PlanInput& input, const Inspection& inspection)
{
    QJsonArray journalled;
    for (const JournalRun& run : input.journal) {
        if (run.memo["service"_L1] == inspection.service->uid)
            journalled = run.memo["declared"_L1].toArray();
    }
    const FieldDiffs& rows = inspection.diff.fields;
    const auto selector
        = std::ranges::find(rows, Field::Group::Selector, [](const FieldDiff& row) { return row.field.group; });
    const QString creator = selector == rows.end() ? QString() : selector->owner.manager;

    FieldDiffs earlier;
    for (const FieldDiff& row : rows) {
        if (row.desired != row.live)
            continue;
        const QString& manager = row.owner.manager;
        const bool foreign = manager != creator && !inspection.baseline->isOwnManager(manager);
        const bool ofClass = row.field.isSpec("loadBalancerClass"_L1);
        if (journalled.contains(row.field.path()) || (ofClass && (foreign || row.lastApplied.isUndefined()))
            || (row.field.isMetadata() && ((foreign && !manager.isEmpty()) || !row.controller.isEmpty())))
            earlier << row;
    }
    // A class that was taken out of the cluster has no row left.
    const Field lbClass{Field::Group::Spec, u"loadBalancerClass"_s};
    if (earlier.isEmpty() && journalled.contains(lbClass.path()))
        earlier.append({.field = lbClass});
    return earlier;
}

Result<Plan> nothingToDeclare(const PlanInput& input, const Inspection& inspection, const TidbCluster& cluster)
{
    const Service& service = *inspection.service;
    if (const Finding* blocked = input.finding(Rule::ServiceBlocked, service.ref())) {
        return refusal(inspection.fields(Difference::Immutable).isEmpty()
                           ? blocked->summary
                           : u"This operator would ignore a class declared in TidbCluster %1."_s.arg(cluster.name),
                       blocked->advice);
    }
    if (const FieldDiffs earlier = earlierDeclarations(input, inspection); !earlier.isEmpty()) {
        return alreadyDone(u"TidbCluster %1 already agrees with Service %2 on %3."_s.arg(cluster.name, service.name,
                                                                                         listFields(earlier)));
    }
    return refusal(u"At this moment Service %1 carries nothing that the operator would strip."_s.arg(service.name),
                   u"If it is flapping, it was read just after a removal: try again."_s);
}

/// With an operator of unknown version, only its own update of the Service proves that it read the class.
Progress awaitOperatorsUpdate(const Snapshot& mirror, const ObjectRef& target)
{
    const auto* service = mirror.find<Service>(target);
    if (!service)
        return {Progress::State::Failed, u"Service %1 has been deleted."_s.arg(target.name)};
    if (!service->annotations.value(tidb_v1::lastAppliedKey).contains("\"loadBalancerClass\""_L1)) {
        return {Progress::State::Waiting,
                u"The operator has not updated Service %1. One older than 1.6.1 never will."_s.arg(target.name)};
    }
    return {Progress::State::Done, u"The operator has updated Service %1."_s.arg(target.name)};
}

QStringList declarationConsequences(const Inspection& inspection, const FieldDiffs& rows, bool needsProof)
{
    QStringList lines;
    for (const FieldDiff& row : rows) {
        lines << (row.live.isUndefined()
                      ? u"spec.tidb.service no longer sets the class %1."_s.arg(spokenValue(row.field, row.desired))
                      : u"spec.tidb.service declares %1 as %2, the value on the Service."_s.arg(
                          row.field.describe(), spokenValue(row.field, row.live)));
    }
    if (needsProof)
        lines << u"The operator's version could not be read. One older than 1.6.1 ignores the class."_s;
    const FieldDiffs moved = inspection.fields(Difference::Pending) + inspection.fields(Difference::Edited);
    if (!moved.isEmpty())
        lines << u"The operator's next update also sets %1 as declared."_s.arg(listFields(moved));
    return lines;
}

} // namespace

Result<Plan> planDeclareInCluster(const PlanInput& input)
{
    const Result<Inspection> inspection = inspectTarget(input);
    if (!inspection)
        return inspection.error();
    const Service& service = *inspection->service;
    const TidbCluster* cluster = declaringCluster(*inspection, input.snapshot);
    if (!cluster)
        return refusal(u"No TidbCluster's spec.tidb.service describes Service %1."_s.arg(service.name));
    const Finding* finding = offeringFinding(input, service);
    if (!finding)
        return nothingToDeclare(input, *inspection, *cluster);

    // Declaring the class alone would turn a blocked Service with a foreign key into a flapping one.
    const bool ofClass = finding->rule == Rule::ServiceBlocked;
    const FieldDiffs rows = (ofClass ? inspection->fields(Difference::Immutable) : FieldDiffs())
        + inspection->fields(Difference::Contested);
    const bool needsProof = ofClass && !rows.first().live.isUndefined() && inspection->baseline->idle.isEmpty()
        && !tidb_v1::knowsLoadBalancerClass(input.snapshot, *cluster).has_value();

    Plan plan = planClusterEdit(service, *cluster, finding->verdict);
    plan.title = finding->offerOf(Action::DeclareInCluster)->title;
    plan.consequences = declarationConsequences(*inspection, rows, needsProof) + plan.consequences;
    warnOfLostBalancer(plan, inspection->fields(Difference::Pending) + inspection->fields(Difference::Edited));
    if (const Finding* blocked = ofClass ? nullptr : input.finding(Rule::ServiceBlocked, service.ref())) {
        plan.consequences << u"The server will still refuse any update by the operator, because of %1."_s.arg(
            blocked->fields.first().path);
    }
    plan.result
        = u"TidbCluster %1 now agrees with Service %2 on %3."_s.arg(cluster->name, service.name, listFields(rows));
    QJsonArray paths;
    for (const FieldDiff& row : rows)
        paths << row.field.path();
    plan.memo = {{"service", service.uid}, {"declared", paths}};

    Step& step = plan.steps.first();
    step.title = u"Copy %1 into TidbCluster %2"_s.arg(listFields(rows), cluster->name);
    addDeclarations(step.write.patch, tidbServiceBlock(*cluster).value_or(QJsonObject()), rows);
    step.checkDryRun = [rows](const JsonView& returned) -> std::optional<QString> {
        if (declaresAll(returned["spec"]["tidb"]["service"].toValue().toObject(), rows))
            return std::nullopt;
        return u"The server dropped the field, so the TidbCluster CRD does not have it. Install the CRDs of operator "
               "1.6.1 or later, or use unmanage-service."_s;
    };
    step.done = [rows, needsProof, owner = cluster->ref(), target = service.ref()](const Snapshot& mirror, Time) {
        const Progress declared = awaitServiceBlock(
            mirror, owner, [&](const std::optional<QJsonObject>& block) { return block && declaresAll(*block, rows); });
        return declared.state == Progress::State::Done && needsProof ? awaitOperatorsUpdate(mirror, target) : declared;
    };
    return plan;
}

} // namespace tidewatch::services

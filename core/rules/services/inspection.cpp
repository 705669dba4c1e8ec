#include "core/rules/services/inspection.h"

#include "core/base/lists.h"
#include "core/domain/operator.h"
#include "core/rules/services/applied.h"

namespace tidewatch::services {
namespace {

QString addressOf(const JsonView& service)
{
    const JsonView ingress = service["status"]["loadBalancer"]["ingress"].items().value(0);
    const JsonView spec = service["spec"];
    for (const JsonView& address : {ingress["ip"], ingress["hostname"], spec["clusterIP"], spec["externalName"]}) {
        if (!address.utf8().empty())
            return address.text();
    }
    return {};
}

/// Leaves `managedFields` alone, which is most of a Service and matters only for a row of the diff.
Inspection readLive(const Service& service)
{
    thread_local JsonParser parser;
    const Result<JsonView> parsed = parser.parse(service.json.unpacked());
    const JsonView json = parsed ? *parsed : JsonView();
    Inspection inspection{.service = &service,
                          .live = {service.labels, service.annotations, json["spec"].toValue().toObject()}};
    inspection.diff.service = service.ref();
    inspection.diff.type = json["spec"]["type"].isString() ? json["spec"]["type"].text() : u"ClusterIP"_s;
    inspection.diff.address = addressOf(json);
    return inspection;
}

QString whyNoBaseline(const Snapshot& snapshot, const Service& service)
{
    const OwnerRef* owner = service.controller();
    if (!owner)
        return u"No operator, Helm release or kubectl apply has recorded what it should be."_s;
    if (askOperators(&Operator::hasLetGoOf, snapshot, service))
        return u"%1 %2 owns it but no longer declares it, so the operator leaves it alone."_s.arg(owner->kind,
                                                                                                  owner->name);
    return u"What its owner, %1 %2, wants of it is not known."_s.arg(owner->kind, owner->name);
}

void findAppliedBaseline(Inspection& inspection, const Snapshot& snapshot, const RuleSettings& settings)
{
    const Service& service = *inspection.service;
    const auto adopt = [&](const Result<std::shared_ptr<Baseline>>& found) {
        if (found)
            inspection.baseline = *found;
        else
            inspection.diff.notes << found.error().detail;
    };
    const std::optional<HelmRelease> release = HelmRelease::of(service, inspection.live);
    if (release && settings.helmBaselines) {
        inspection.questions << release->question();
        return adopt(release->baseline(snapshot));
    }
    adopt(kubectlBaseline(service));
    // An apply that does not mention the release may be from before Helm took the Service over.
    if (release
        && (!inspection.baseline
            || !inspection.baseline->desired.annotations.contains(u"meta.helm.sh/release-name"_s))) {
        inspection.baseline = nullptr;
        inspection.diff.awaitsHelm = true;
        inspection.diff.notes
            << u"Helm release %1 installed it. Helm keeps the manifest in a Secret, which Tidewatch reads "
               "only if you ask."_s.arg(release->name());
    }
    if (!inspection.baseline && inspection.diff.notes.isEmpty())
        inspection.diff.notes << whyNoBaseline(snapshot, service);
}

kube::Write updateOf(const Inspection& inspection, const Shape& sent)
{
    // With no resourceVersion, a Service that changes all the time cannot answer with a conflict.
    QJsonObject metadata = jsonOf(*inspection.service).value("metadata"_L1).toObject();
    metadata.remove("resourceVersion"_L1);
    metadata.remove("managedFields"_L1);
    return {.verb = kube::Write::Verb::Replace,
            .target = inspection.service->ref(),
            .object = sent.writtenOver({{"metadata", metadata}})};
}

/// What we expect the server to refuse, unless the server has said otherwise.
QList<Field> findRefusedFields(Inspection& inspection, const Snapshot& snapshot)
{
    const Shape sent = inspection.baseline->nextWrite(inspection.live);
    const QList<Field> refused = refusedFields(inspection.live.spec, sent.spec);
    if (refused.isEmpty())
        return {};
    const UpdateQuestion question(*inspection.service, inspection.live.spec, sent.spec);
    inspection.questions << question.about(updateOf(inspection, sent));
    inspection.answered = question.answerIn(snapshot, textsOf(refused, &Field::path));
    if (!inspection.answered || inspection.answered->kind != UpdateAnswer::Kind::Accepted)
        return refused;

    for (const Field& field : refused) {
        const bool kept = inspection.answered->returnedSpec.value(field.name) == inspection.live.spec.value(field.name);
        const QString note = kept ? u"A dry run of the owner's update passed with %1 unchanged: a webhook keeps it."_s
                                  : u"A dry run of the owner's update passed: this server lets %1 change."_s;
        inspection.diff.notes << note.arg(field.path());
    }
    return {};
}

} // namespace

Inspection inspect(const Snapshot& snapshot, const Service& service, const RuleSettings& settings, Rows rows)
{
    Inspection inspection = readLive(service);
    inspection.baseline = askOperators(&Operator::serviceBaseline, snapshot, service, inspection.live.spec);
    if (!inspection.baseline)
        findAppliedBaseline(inspection, snapshot, settings);

    ServiceDiff& diff = inspection.diff;
    QList<Field> refused;
    if (inspection.baseline) {
        diff.baseline = inspection.baseline->title;
        if (inspection.baseline->isOperator())
            diff.operatorManagers = inspection.baseline->managers;
        diff.hasLastApplied = inspection.baseline->lastApplied.has_value();
        diff.notes << inspection.baseline->notes;
        refused = findRefusedFields(inspection, snapshot);
        if (inspection.baseline->writeDue && inspection.baseline->isOperator())
            inspection.wantedPorts
                = wantedNodePorts(snapshot, service, inspection.baseline->nextWrite(inspection.live));
    }
    if (inspection.answered && inspection.answered->kind == UpdateAnswer::Kind::Refused)
        diff.refusal = inspection.answered->message;
    if (rows == Rows::All || !refused.isEmpty()
        || (inspection.baseline && !isAsDeclared(inspection.live, *inspection.baseline)))
        diff.fields = compareService(jsonOf(service), inspection.baseline.get(), refused);
    return inspection;
}

std::shared_ptr<const ServiceDiff> diffOf(const PartReport& report, const Object& service)
{
    for (const DetailPtr& detail : report.details) {
        if (const auto* diff = dynamic_cast<const ServiceDiff*>(detail.get()); diff && diff->service.uid == service.uid)
            return {detail, diff};
    }
    return nullptr;
}

std::shared_ptr<const ServiceDiff> withFields(const std::shared_ptr<const ServiceDiff>& diff, const Snapshot& snapshot,
                                              const RuleSettings& settings)
{
    const auto* service = snapshot.find<Service>(diff->service);
    if (!service || !diff->fields.isEmpty())
        return diff;
    return std::make_shared<const ServiceDiff>(inspect(snapshot, *service, settings).diff);
}

} // namespace tidewatch::services

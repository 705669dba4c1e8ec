#include "core/mirror/records/claim.h"

#include "core/base/names.h"

namespace tidewatch {
namespace {

Claim::Resize decodeResize(const JsonView& status)
{
    using enum Claim::Resize;
    static constexpr Named<Claim::Resize> names[] = {
        {ControllerInProgress, "ControllerResizeInProgress"},
        {ControllerInProgress, "ControllerExpansionInProgress"},
        {ControllerInfeasible, "ControllerResizeInfeasible"},
        {ControllerInfeasible, "ControllerResizeFailed"},
        {ControllerInfeasible, "ControllerExpansionFailed"},
        {NodePending, "NodeResizePending"},
        {NodePending, "NodeExpansionPending"},
        {NodeInProgress, "NodeResizeInProgress"},
        {NodeInProgress, "NodeExpansionInProgress"},
        {NodeInfeasible, "NodeResizeInfeasible"},
        {NodeInfeasible, "NodeResizeFailed"},
        {NodeInfeasible, "NodeExpansionFailed"},
    };
    const JsonView current = status["allocatedResourceStatuses"]["storage"];
    return valueIn(names, (current ? current : status["resizeStatus"]).text()).value_or(None);
}

std::optional<ObjectRef> decodeDataSource(const JsonView& json)
{
    const JsonView source = json["spec"]["dataSourceRef"] ? json["spec"]["dataSourceRef"] : json["spec"]["dataSource"];
    if (!source)
        return std::nullopt;
    const QString ns = source["namespace"].text();
    return ObjectRef{.kind = source["kind"].text(),
                     .ns = ns.isEmpty() ? json["metadata"]["namespace"].text() : ns,
                     .name = source["name"].text(),
                     .group = source["apiGroup"].text()};
}

} // namespace

VolumeMode decodeVolumeMode(const JsonView& mode)
{
    return mode.utf8() == "Block" ? VolumeMode::Block : VolumeMode::Filesystem;
}

bool LabelRequirement::matches(const StringMap& labels) const
{
    const bool listed = labels.contains(key) && values.contains(labels.value(key));
    switch (test) {
    case Test::In: return listed;
    case Test::NotIn: return !listed;
    case Test::Exists: return labels.contains(key);
    case Test::DoesNotExist: return !labels.contains(key);
    case Test::Unknown: break;
    }
    return false;
}

QList<LabelRequirement> decodeRequirements(const JsonView& matchExpressions)
{
    using Test = LabelRequirement::Test;
    static constexpr Named<Test> tests[]
        = {{Test::In, "In"}, {Test::NotIn, "NotIn"}, {Test::Exists, "Exists"}, {Test::DoesNotExist, "DoesNotExist"}};
    return matchExpressions.map([](const JsonView& json) {
        return LabelRequirement{json["key"].text(), valueIn(tests, json["operator"].text()).value_or(Test::Unknown),
                                json["values"].texts()};
    });
}

QList<IndexKey> Claim::indexKeys() const
{
    QList<IndexKey> keys = Object::indexKeys();
    if (phase == Phase::Pending && dataSource && dataSource->kind == resource->apiKind)
        keys.append({Index::CloneSource, dataSource->ns});
    return keys;
}

KindInfo Claim::describe()
{
    // A restored claim gets its annotations back.
    return {.recorded = "spec status", .keepsLastApplied = true};
}

std::shared_ptr<Object> Claim::decode(const JsonView& json)
{
    static constexpr Named<Phase> phases[] = {{Phase::Bound, "Bound"}, {Phase::Lost, "Lost"}};
    const JsonView spec = json["spec"];
    const JsonView status = json["status"];

    auto claim = std::make_shared<Claim>();
    claim->phase = valueIn(phases, status["phase"].text()).value_or(Phase::Pending);
    claim->volumeName = spec["volumeName"].text();
    // The old annotation wins, as it does in Kubernetes.
    if (const JsonView annotated = json["metadata"]["annotations"]["volume.beta.kubernetes.io/storage-class"])
        claim->storageClass = annotated.text();
    else if (const JsonView named = spec["storageClassName"])
        claim->storageClass = named.text();
    claim->attributesClass = spec["volumeAttributesClassName"].text();
    claim->accessModes = spec["accessModes"].texts();
    claim->volumeMode = decodeVolumeMode(spec["volumeMode"]);
    claim->selector = decodeRequirements(spec["selector"]["matchExpressions"]);
    for (const JsonView::Member& label : spec["selector"]["matchLabels"].members())
        claim->selector.append({label.key(), LabelRequirement::Test::In, {label.value.text()}});
    claim->dataSource = decodeDataSource(json);

    claim->request = spec["resources"]["requests"]["storage"].quantity().value_or(Quantity());
    claim->requestAsWritten = spec["resources"]["requests"]["storage"].text();
    claim->capacity = status["capacity"]["storage"].quantity();
    claim->allocated = status["allocatedResources"]["storage"].quantity();
    claim->requestOwner = findFieldOwner(json, {"spec", "resources", "requests", "storage"});
    claim->resize = decodeResize(status);
    claim->conditions = decodeConditions(status["conditions"]);
    return claim;
}

} // namespace tidewatch

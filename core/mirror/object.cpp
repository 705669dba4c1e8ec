#include "core/mirror/object.h"

#include "core/base/recent.h"

namespace tidewatch {
namespace {

OwnerRef decodeOwner(const JsonView& json)
{
    const QString apiVersion = json["apiVersion"].text();
    return {.group = apiVersion.contains(u'/') ? apiVersion.section(u'/', 0, 0) : QString(),
            .kind = json["kind"].text(),
            .name = json["name"].text(),
            .uid = json["uid"].text(),
            .controller = json["controller"].boolean()};
}

bool ownsField(JsonView fields, const std::vector<std::string_view>& path)
{
    for (const std::string_view key : path) {
        fields = fields["f:" + std::string(key)];
        if (!fields)
            return false;
        if (fields.size() == 0)
            break;
    }
    return true;
}

} // namespace

const Condition* findCondition(const QList<Condition>& conditions, const QString& type)
{
    const auto found = std::ranges::find(conditions, type, &Condition::type);
    return found == conditions.end() ? nullptr : &*found;
}

const OwnerRef* Object::controller() const
{
    const auto found = std::ranges::find(owners, true, &OwnerRef::controller);
    return found == owners.end() ? nullptr : &*found;
}

QList<IndexKey> Object::indexKeys() const
{
    QList<IndexKey> keys;
    for (const OwnerRef& owner : owners)
        keys.append({Index::OwnerUid, owner.uid});
    if (const QString instance = instanceLabel(); !instance.isEmpty())
        keys.append({Index::InstanceLabel, instance});
    return keys;
}

ObjectPtr decodeObject(const Resource& resource, const JsonView& json, KeepJson keep)
{
    const std::shared_ptr<Object> object = resource.kind->decode(json);
    const JsonView metadata = json["metadata"];
    object->resource = &resource;
    object->ns = metadata["namespace"].text();
    object->name = metadata["name"].text();
    object->uid = metadata["uid"].text();
    object->resourceVersion = metadata["resourceVersion"].text();
    object->generation = metadata["generation"].integer();
    object->cutShort = json.isCutShort();
    object->created = metadata["creationTimestamp"].time().value_or(Time());
    if (const JsonView deleting = metadata["deletionTimestamp"])
        object->deleting = deleting.time().value_or(Time());
    object->labels = metadata["labels"].textMap();
    object->annotations = metadata["annotations"].textMap();
    object->finalizers = metadata["finalizers"].texts();
    object->owners = metadata["ownerReferences"].map(decodeOwner);
    object->owners = sharedList(object->owners, qHash(object->owners.value(0).uid));
    if (resource.kind->keepsJson || keep == KeepJson::Always)
        object->json = PackedBytes(json.toBytes());
    const auto isCopy = [](const StringMap::Entry& entry) { return isLastApplied(entry.key); };
    if (!resource.kind->keepsLastApplied && !object->annotations.isEmpty())
        object->annotations.removeIf(isCopy);
    return object;
}

bool isLastApplied(QStringView annotation)
{
    return annotation.endsWith(u"/last-applied-configuration");
}

QList<Condition> decodeConditions(const JsonView& conditions)
{
    return conditions.map([](const JsonView& json) {
        return Condition{.type = json["type"].text(),
                         .isTrue = json["status"].utf8() == "True",
                         .reason = json["reason"].text(),
                         .message = json["message"].text(),
                         .since = json["lastTransitionTime"].time()};
    });
}

std::optional<Time> lastSpecWrite(const JsonView& object, std::string_view except)
{
    std::optional<Time> newest;
    for (const JsonView& entry : object["metadata"]["managedFields"].items()) {
        if (entry["fieldsV1"]["f:spec"] && entry["manager"].utf8() != except)
            newest = std::max(newest, entry["time"].time());
    }
    return newest;
}

std::optional<FieldOwner> findFieldOwner(const JsonView& object, const std::vector<std::string_view>& path)
{
    std::optional<FieldOwner> newest;
    for (const JsonView& entry : object["metadata"]["managedFields"].items()) {
        if (!ownsField(entry["fieldsV1"], path))
            continue;
        const FieldOwner owner{entry["manager"].text(), entry["time"].time()};
        if (!newest || owner.time > newest->time)
            newest = owner;
    }
    return newest;
}

} // namespace tidewatch

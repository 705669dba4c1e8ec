#include "core/mirror/store.h"

#include "core/mirror/records/event.h"
#include "core/mirror/records/node.h"
#include "core/mirror/records/storage.h"
#include "core/mirror/records/volume.h"

namespace tidewatch {
namespace {

bool isSameVersion(const ObjectPtr& object, const JsonView& json)
{
    const JsonView metadata = json["metadata"];
    return object && object->uid == metadata["uid"].text()
        && object->resourceVersion == metadata["resourceVersion"].text();
}

bool isNodeHeartbeat(const ObjectPtr& before, const ObjectPtr& after)
{
    const auto* old = dynamic_cast<const Node*>(before.get());
    const auto* current = dynamic_cast<const Node*>(after.get());
    return old && current && current->isHeartbeatAfter(*old);
}

} // namespace

ObjectPtr Store::stored(const Resource& resource, const JsonView& json) const
{
    return m_snapshot.find(resource, json["metadata"]["namespace"].text(), json["metadata"]["name"].text());
}

ObjectPtr Store::listed(const Resource& resource, const JsonView& json) const
{
    const ObjectPtr known = stored(resource, json);
    if (isSameVersion(known, json))
        return known;
    return decodeObject(resource, json, known ? KeepJson::Always : KeepJson::IfNeeded);
}

void Store::replace(const Resource& resource, const QString& ns, const QList<ObjectPtr>& objects)
{
    if (m_tap) {
        if (objects.isEmpty())
            m_tap->listStarted(resource, ns);
        m_tap->listFinished(resource, ns);
    }
    QSet<QString> present;
    for (const ObjectPtr& object : objects) {
        present.insert(object->uid);
        if (const ObjectPtr before = m_snapshot.find(resource, object->ns, object->name); before != object)
            put(before, object);
    }
    for (const ObjectPtr& object : m_snapshot.collection(resource, ns)) {
        if (!present.contains(object->uid))
            remove(object);
    }
}

void Store::changed(const Resource& resource, const JsonView& json, Time seen)
{
    if (m_tap)
        m_tap->changed(resource, json, seen);
    const ObjectPtr before = stored(resource, json);
    if (isSameVersion(before, json))
        return;
    const bool recorded = before && before->uid == json["metadata"]["uid"].text() && resource.kind->hasHistory;
    const ObjectPtr after = decodeObject(resource, json, recorded ? KeepJson::Always : KeepJson::IfNeeded);
    put(before, after);
    if (recorded)
        m_recorder.record(m_snapshot, *before, *after, seen);
    else if (resource.kind->hasHistory)
        m_recorder.recordCreation(m_snapshot, *after, seen);
}

void Store::deleted(const Resource& resource, const JsonView& json)
{
    if (m_tap)
        m_tap->deleted(resource, json);
    const ObjectPtr object = stored(resource, json);
    if (object && object->uid == json["metadata"]["uid"].text())
        remove(object);
}

void Store::put(const ObjectPtr& before, const ObjectPtr& after)
{
    if (before && before->uid != after->uid)
        remove(before);
    m_snapshot.put(after);
    if (isNodeHeartbeat(before, after)) {
        m_dirty.parts.insert({});
        return;
    }
    if (before)
        markReadersOf(*before);
    markReadersOf(*after);
}

void Store::remove(const ObjectPtr& object)
{
    if (object->resource->kind->hasHistory)
        m_recorder.recordDeletion(m_snapshot, object);
    m_snapshot.remove(object);
    markReadersOf(*object);
}

void Store::markReadersOf(const Object& object)
{
    const Kind kind = object.resource->kind;
    m_dirty.all = m_dirty.all || object.cutShort || kind->concernsAll;
    m_dirty.parts.insert(object.ns);
    m_dirty.parts.insert(object.homeNamespace());
    const auto markHomeOf = [this](const Volume* volume) {
        if (volume)
            m_dirty.parts.insert(volume->homeNamespace());
    };
    if (kind == Kind::VolumeAttachment) {
        markHomeOf(m_snapshot.find<Volume>({}, static_cast<const VolumeAttachment&>(object).volumeName));
    } else if (kind == Kind::Event) {
        markHomeOf(m_snapshot.find<Volume>({}, static_cast<const Event&>(object).volumeName));
    } else if (kind == Kind::Volume) {
        std::ranges::for_each(volumesSharingDisk(m_snapshot, static_cast<const Volume&>(object)), markHomeOf);
    } else if (kind == Kind::Claim) {
        if (const auto& source = static_cast<const Claim&>(object).dataSource)
            m_dirty.parts.insert(source->ns);
    }
}

void Store::setScope(const QStringList& namespaces)
{
    if (m_tap)
        m_tap->scopeSet(namespaces);
    m_snapshot.setScope(namespaces);
}

void Store::setServed(const QList<kube::ApiResource>& resources)
{
    if (m_tap)
        m_tap->servedSet(resources);
    m_snapshot.setServed(resources);
}

void Store::setCoverage(const Resource& resource, const QString& ns, const Coverage& coverage)
{
    if (m_tap)
        m_tap->coverageSet(resource, ns, coverage);
    const Coverage before = m_snapshot.coverage(resource, ns);
    m_snapshot.setCoverage(resource, ns, coverage);
    if (before.state != coverage.state || before.polled != coverage.polled)
        m_dirty.all = true;
}

void Store::clearCoverage(const Resource& resource, const QString& ns)
{
    if (m_tap)
        m_tap->coverageCleared(resource, ns);
    m_snapshot.clearCoverage(resource, ns);
    m_dirty.all = true;
}

void Store::setAnswer(const QString& ns, const QString& key, const QString& version,
                      std::shared_ptr<const KeptAnswer> answer)
{
    m_snapshot.setAnswer(ns, key, version, std::move(answer));
    m_dirty.parts.insert(ns);
}

} // namespace tidewatch

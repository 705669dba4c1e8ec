#include "core/mirror/change_recorder.h"

#include "core/mirror/change.h"

#include <algorithm>

namespace tidewatch {
namespace {

qsizetype bytesHeldBy(const Change& change)
{
    constexpr qsizetype perAllocation = 32;
    const auto text = [](const QString& string) { return string.size() * 2 + perAllocation; };
    qsizetype bytes = qsizetype(sizeof(Change)) + text(change.resourceVersion) + text(change.writer);
    for (const FieldChange& field : change.fields)
        bytes += qsizetype(sizeof(FieldChange)) + text(field.path) + text(field.before) + text(field.after);
    return bytes;
}

/// Pods, Jobs and what belongs to them come and go under one name by design.
bool isMeantToLast(const Object& object)
{
    const auto passes = [](const QString& kind) { return kind == "Pod"_L1 || kind == "Job"_L1; };
    const Resource& resource = *object.resource;
    return resource.scope == Resource::Scope::Namespaced && !passes(resource.apiKind)
        && std::ranges::none_of(object.owners, passes, &OwnerRef::kind);
}

} // namespace

void ChangeRecorder::record(Snapshot& snapshot, const Object& before, const Object& after, Time seen)
{
    append(snapshot, snapshot.history(after.ref()).get(), before, after, seen);
}

void ChangeRecorder::recordCreation(Snapshot& snapshot, const Object& object, Time seen)
{
    const auto found = std::ranges::find_if(m_deleted, [&](const Deleted& deleted) {
        const Object& old = *deleted.object;
        return old.resource == object.resource && old.name == object.name && old.ns == object.ns;
    });
    if (found == m_deleted.end())
        return;
    const Deleted last = m_deleted.takeAt(found - m_deleted.begin());
    forget(snapshot, last.object->ref());
    // One that has only come back into a list's selection is the same object.
    if (last.object->uid != object.uid)
        append(snapshot, last.history.get(), *last.object, object, seen);
}

void ChangeRecorder::recordDeletion(Snapshot& snapshot, const ObjectPtr& object)
{
    const std::shared_ptr<const History> history = snapshot.history(object->ref());
    if (history && std::ranges::any_of(history->changes, &Change::remade)) {
        auto kept = std::make_shared<History>(*history);
        kept->deleted = object;
        snapshot.setHistory(object->ref(), std::move(kept));
    } else {
        forget(snapshot, object->ref());
    }
    if (isMeantToLast(*object))
        m_deleted.prepend({object, history});
    if (m_deleted.size() > mostDeleted)
        forget(snapshot, m_deleted.takeLast().object->ref());
}

void ChangeRecorder::append(Snapshot& snapshot, const History* earlier, const Object& before, const Object& after,
                            Time seen)
{
    auto history = std::make_shared<History>(earlier ? History{after.ref(), earlier->changes, earlier->total}
                                                     : History{after.ref()});
    qsizetype growth = 0;
    if (before.uid != after.uid) {
        for (const Change& change : std::as_const(history->changes))
            growth += bytesHeldBy(change);
    }
    if (history->changes.size() >= changesPerObject) {
        growth -= bytesHeldBy(history->changes.constFirst());
        // A copy of a QList keeps the room that takeFirst() leaves, and would grow by it with every change.
        QList<Change> kept;
        kept.reserve(changesPerObject);
        std::copy(history->changes.cbegin() + 1, history->changes.cend(), std::back_inserter(kept));
        history->changes = std::move(kept);
    }
    history->changes.append(describeChange(before, after, seen));
    ++history->total;
    growth += bytesHeldBy(history->changes.last());
    snapshot.setHistory(after.ref(), std::move(history));

    if (!m_byUid.contains(after.uid))
        m_byUid.insert(after.uid, m_quietestFirst.insert(m_quietestFirst.end(), {after.ref()}));
    const auto tracked = m_byUid.value(after.uid);
    m_quietestFirst.splice(m_quietestFirst.end(), m_quietestFirst, tracked);
    tracked->bytes += growth;
    m_used += growth;
    while (m_used > m_budget && m_quietestFirst.size() > 1)
        forget(snapshot, m_quietestFirst.front().object);
}

void ChangeRecorder::forget(Snapshot& snapshot, const ObjectRef& object)
{
    if (!m_byUid.contains(object.uid))
        return;
    snapshot.setHistory(object, nullptr);
    const auto tracked = m_byUid.take(object.uid);
    m_used -= tracked->bytes;
    m_quietestFirst.erase(tracked);
}

} // namespace tidewatch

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

} // namespace

void ChangeRecorder::record(Snapshot& snapshot, const Object& before, const Object& after, Time seen)
{
    const auto earlier = snapshot.history(after.ref());
    auto history = std::make_shared<History>(earlier ? *earlier : History{.object = after.ref()});
    qsizetype growth = 0;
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

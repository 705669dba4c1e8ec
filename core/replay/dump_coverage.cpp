#include "core/replay/dump_coverage.h"

#include "core/base/text.h"
#include "core/mirror/records/pod.h"
#include "core/mirror/records/surveyed.h"
#include "core/mirror/records/workload.h"

#include <algorithm>

namespace tidewatch::replay {
namespace {

/// Why a list may hold only some objects of its kinds.
std::optional<QString> signOfSelection(const ListContents& list)
{
    if (list.form == ListContents::Form::Page)
        return u"The dump holds only one page of their list."_s;
    if (list.form == ListContents::Form::Documents
        && std::ranges::all_of(list.counts, [](qint64 count) { return count == 1; }))
        return u"The dump holds a single one, not their list."_s;
    // The objects of one kind often share a label. Those of several kinds hardly do, unless they were picked by it.
    if (list.counts.size() > 1 && !list.commonLabels.isEmpty())
        return u"Every object of their list has the label %1=%2, so it may have been filtered."_s.arg(
            list.commonLabels.keys().first(), list.commonLabels.values().first());
    return std::nullopt;
}

/// kubectl takes one namespace or all of them.
bool spansAllNamespaces(const ListContents& list)
{
    return list.form != ListContents::Form::Documents && list.namespaces.size() > 1;
}

QStringList sortedNames(const QSet<QString>& names)
{
    QStringList sorted = names.values();
    sorted.sort();
    return sorted;
}

QStringList scopeOfDump(const QList<ListContents>& lists)
{
    QSet<QString> namespaces;
    for (const ListContents& list : lists) {
        // Events that were dumped from all namespaces do not make the dump of one incomplete.
        if (std::ranges::all_of(list.counts.keys(), [](const Resource* held) { return held->kind == Kind::Event; }))
            continue;
        if (spansAllNamespaces(list))
            return {};
        namespaces += list.namespaces;
    }
    return sortedNames(namespaces);
}

/// kubectl lists the events of every kind together.
bool speaksFor(const ListContents& list, const Resource& resource)
{
    return list.counts.contains(&resource)
        || (resource.kind == Kind::Event
            && std::ranges::any_of(list.counts.keys(), [](const Resource* held) { return held->kind == Kind::Event; }));
}

void coverResource(Store& store, const Resource& resource, const QList<ListContents>& lists, AbsentKinds absent)
{
    using enum Coverage::State;
    Coverage elsewhere{NotInDump};
    QSet<QString> known;
    for (const ListContents& list : lists) {
        if (!speaksFor(list, resource))
            continue;
        if (const std::optional<QString> sign = signOfSelection(list))
            elsewhere = {Missing, *sign};
        else if (resource.scope != Resource::Scope::Namespaced || spansAllNamespaces(list)
                 || (absent == AbsentKinds::Empty && list.namespaces.isEmpty() && list.guessedNamespace.isEmpty()))
            return store.setCoverage(resource, {}, {Live});
        else if (store.snapshot().hasNamespace(list.guessedNamespace) && !list.guessedNamespace.isEmpty())
            known.insert(list.guessedNamespace);
        else
            known += list.namespaces;
    }
    if (elsewhere.state == NotInDump && !known.isEmpty())
        elsewhere.message = u"It holds them for %1 only."_s.arg(listed(sortedNames(known)));
    store.setCoverage(resource, {}, elsewhere);
    for (const QString& ns : std::as_const(known))
        store.setCoverage(resource, ns, {Live});
}

/// A list that was filtered by hand or by label gives itself away where a running StatefulSet has no pod in it.
const StatefulSet* setWithUnlistedPods(const Snapshot& snapshot, const QString& ns)
{
    QSet<QString> stems;
    for (const Pod* pod : snapshot.all<Pod>(ns))
        stems.insert(pod->name.section(u'-', 0, -2));
    for (const StatefulSet* set : snapshot.all<StatefulSet>(ns)) {
        if (set->readyReplicas > 0 && !stems.contains(set->name))
            return set;
    }
    return nullptr;
}

void doubtUnlistedPods(Store& store)
{
    const Resource& pods = *store.snapshot().catalogue().find({}, u"Pod"_s);
    for (const QString& ns : store.snapshot().namespaces()) {
        const StatefulSet* set = setWithUnlistedPods(store.snapshot(), ns);
        if (set && store.snapshot().coverage(pods, ns).isKnown())
            store.setCoverage(pods, ns,
                              {Coverage::State::Missing,
                               u"StatefulSet %1 has ready pods, and the dump holds none of them."_s.arg(set->name)});
    }
}

} // namespace

void ListContents::add(const Object& object)
{
    if (counts.isEmpty())
        commonLabels = object.labels;
    commonLabels.removeIf([&](const StringMap::Entry& label) { return !object.labels.contains(label); });
    ++counts[object.resource];
    if (!object.ns.isEmpty() && object.resource->onlyIn.isEmpty())
        namespaces.insert(object.ns);
}

void inferCoverage(Store& store, const QList<ListContents>& lists, AbsentKinds absent)
{
    store.setScope(scopeOfDump(lists));
    for (const Resource* resource : store.snapshot().catalogue().resources()) {
        const auto holdsIt = [resource](const ListContents& list) { return speaksFor(list, *resource); };
        if (absent == AbsentKinds::Empty && std::ranges::none_of(lists, holdsIt))
            store.setCoverage(*resource, {}, {Coverage::State::Live});
        else
            coverResource(store, *resource, lists, absent);
    }
    const Coverage::State unlisted = absent == AbsentKinds::Empty ? Coverage::State::Live : Coverage::State::Missing;
    store.setCoverage(surveyedResource(Kind::Custom), {}, {unlisted, u"a dump may lack some custom resources"_s});
    store.setCoverage(surveyedResource(Kind::ForeignClone), {},
                      {unlisted, u"the dump may lack the PVCs of other namespaces"_s});
    doubtUnlistedPods(store);
}

} // namespace tidewatch::replay

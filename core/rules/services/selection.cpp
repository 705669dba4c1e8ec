#include "core/rules/services/selection.h"

#include "core/base/secrets.h"

#include <QSet>

#include <algorithm>

namespace tidewatch::services {
namespace {

/// An older recording withheld port names and the labels of templates. Such a value may be any.
bool isWithheldValue(const QString& value)
{
    return value.startsWith("withheld-"_L1) && holdsMask(value);
}

QStringList unmetKeys(const StringMap& selector, const StringMap& labels)
{
    QStringList keys;
    for (const StringMap::EntryPtr& label : selector) {
        if (!labels.contains(*label) && !isWithheldValue(labels.value(label->key)))
            keys.append(label->key);
    }
    return keys;
}

} // namespace

Selection::Selection(const Snapshot& snapshot, QString ns)
    : m_snapshot(snapshot)
    , m_ns(std::move(ns))
{
}

void Selection::indexPods()
{
    if (m_pods)
        return;
    m_pods.emplace();
    for (const Pod* pod : m_snapshot.all<Pod>(m_ns)) {
        for (const StringMap::EntryPtr& label : pod->labels)
            (*m_pods)[{label->key, label->value}].append(pod);
    }
}

void Selection::indexWorkloads()
{
    if (m_templates)
        return;
    m_templates.emplace();
    const auto add = [this](const Object* workload, const StringMap& labels) {
        for (const StringMap::EntryPtr& label : labels)
            (*m_templates)[{label->key, isWithheldValue(label->value) ? QString() : label->value}].append(
                {workload, &labels});
    };
    for (const StatefulSet* set : m_snapshot.all<StatefulSet>(m_ns)) {
        add(set, set->podLabels);
        m_setsByServiceName.insert(set->serviceName, set);
    }
    for (const Workload* workload : m_snapshot.all<Workload>(m_ns))
        add(workload, workload->podLabels);
}

QList<QList<const Pod*>> Selection::podsByLabel(const StringMap& selector)
{
    indexPods();
    QList<QList<const Pod*>> lists;
    for (const StringMap::EntryPtr& label : selector)
        lists.append(m_pods->value({label->key, label->value}));
    std::ranges::stable_sort(lists, {}, [](const QList<const Pod*>& pods) { return pods.size(); });
    return lists;
}

QList<const Pod*> Selection::podsOf(const Service& service)
{
    // The snapshot has this index already, and nearly every operator selects by it.
    const QString instance = service.selector.value(u"app.kubernetes.io/instance"_s);
    QList<const Pod*> pods = instance.isEmpty() ? podsByLabel(service.selector).value(0)
                                                : m_snapshot.lookUp<Pod>(m_ns, Index::InstanceLabel, instance);
    pods.removeIf([&](const Pod* pod) {
        const auto has = [pod](const StringMap::EntryPtr& label) { return pod->labels.contains(*label); };
        return pod->hasFinished() || !std::ranges::all_of(service.selector, has);
    });
    return pods;
}

QList<const Object*> Selection::workloadsOf(const Service& service)
{
    indexWorkloads();
    std::optional<std::pair<QList<Template>, QList<Template>>> rarest;
    for (const StringMap::EntryPtr& label : service.selector) {
        const std::pair lists(m_templates->value({label->key, label->value}), m_templates->value({label->key, {}}));
        if (!rarest || lists.first.size() + lists.second.size() < rarest->first.size() + rarest->second.size())
            rarest = lists;
    }
    QList<const Object*> workloads;
    for (const Template& candidate : rarest ? rarest->first + rarest->second : QList<Template>()) {
        if (unmetKeys(service.selector, *candidate.labels).isEmpty())
            workloads.append(candidate.workload);
    }
    return workloads;
}

QList<const StatefulSet*> Selection::namesakesOf(const Service& service)
{
    indexWorkloads();
    QList<const StatefulSet*> sets = m_setsByServiceName.values(service.name);
    for (QString name = service.name; !name.isEmpty();
         name = name.left(std::max<qsizetype>(name.lastIndexOf(u'-'), 0))) {
        if (const auto* set = m_snapshot.find<StatefulSet>(m_ns, name); set && !sets.contains(set))
            sets.append(set);
    }
    return sets;
}

QList<NearMiss> Selection::nearMissesOf(const Service& service)
{
    QList<NearMiss> misses;
    QSet<const Pod*> seen;
    const auto consider = [&](const QList<const Pod*>& pods, qsizetype mostKeys) {
        for (const Pod* pod : pods) {
            const QStringList keys = seen.contains(pod) ? QStringList() : unmetKeys(service.selector, pod->labels);
            if (!keys.isEmpty() && keys.size() <= mostKeys && !pod->hasFinished())
                misses.append({pod, keys});
            seen.insert(pod);
        }
    };
    for (const StatefulSet* set : namesakesOf(service))
        consider(m_snapshot.lookUp<Pod>(m_ns, Index::OwnerUid, set->uid), service.selector.size());
    // A pod that fails by one label has at least one of any two.
    for (const QList<const Pod*>& pods : podsByLabel(service.selector).mid(0, 2))
        consider(pods, 1);
    std::ranges::stable_sort(misses, {}, [](const NearMiss& miss) { return miss.keys.size(); });
    return misses;
}

bool declaresTarget(const Pod& pod, const Service::Target& target)
{
    const auto isTarget = [&](const Container::Port& port) {
        return target.name.isEmpty() ? port.number == target.number
                                     : port.name == target.name || isWithheldValue(port.name);
    };
    return std::ranges::any_of(
        pod.containers, [&](const Container& container) { return std::ranges::any_of(container.ports, isTarget); });
}

} // namespace tidewatch::services

#include "core/mirror/catalogue.h"

#include <algorithm>

namespace tidewatch {

Catalogue::Catalogue(QList<CatalogueEntry> entries)
    : m_entries(std::move(entries))
{
    for (const Resource& resource : builtInResources())
        m_resources.append(&resource);
    for (const CatalogueEntry& entry : m_entries) {
        m_operators.append(entry.answers);
        // Operators may share a list.
        for (const Resource& resource : entry.resources) {
            if (std::ranges::none_of(m_resources, [&](const Resource* known) { return *known == resource; }))
                m_resources.append(&resource);
        }
    }
    std::ranges::stable_sort(m_resources, {}, [](const Resource* resource) { return !resource->kind->isDatabase; });
}

const Resource* Catalogue::find(const QString& group, const QString& apiKind) const
{
    for (const Resource* resource : m_resources) {
        if (resource->apiKind == apiKind && resource->group == group)
            return resource;
    }
    return findOtherResource(group, apiKind);
}

bool Catalogue::isCustom(const QString& group, const QString& apiKind) const
{
    if (!group.contains(u'.') || group.endsWith(u".k8s.io"))
        return false;
    // To read a kind for some detail is not to know what it does with claims.
    const Resource* known = find(group, apiKind);
    return !known || (known->need == Resource::Need::Optional && !known->kind->topics.contains(Topic::Claims));
}

QList<Kind> Catalogue::kindsOf(const Operator* answers) const
{
    QList<Kind> kinds;
    for (const Resource& resource : m_entries.at(m_operators.indexOf(answers)).resources) {
        if (resource.need == Resource::Need::Required && !resource.kind->topics.isEmpty()
            && !kinds.contains(resource.kind))
            kinds.append(resource.kind);
    }
    return kinds;
}

QList<Kind> Catalogue::kindsAbout(Topic topic) const
{
    QList<Kind> kinds;
    for (const Resource* resource : m_resources) {
        if (resource->need == Resource::Need::Required && resource->kind->topics.contains(topic)
            && !kinds.contains(resource->kind))
            kinds.append(resource->kind);
    }
    return kinds;
}

} // namespace tidewatch

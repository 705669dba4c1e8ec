#include "core/replay/dump_reader.h"

#include "core/base/text.h"
#include "core/replay/bundle.h"

#include <algorithm>

namespace tidewatch::replay {

DumpReader::DumpReader(const Catalogue& catalogue, ObjectObserver observer)
    : m_catalogue(catalogue)
    , m_observer(std::move(observer))
{
}

Result<> DumpReader::read(Input& input)
{
    if (input.isMember() && m_logs.readFile(input))
        return input.wasCancelled() ? *input.failure() : Result<>();
    input.firstAfterSpace();
    const QString name = input.name().section(u'/', input.isMember() ? -2 : -1);
    const bool isData = name.endsWith(".json"_L1) || name.endsWith(".yaml"_L1) || name.endsWith(".yml"_L1);
    const bool namesVersion = input.held().find("apiVersion") != std::string_view::npos;
    const bool isEmptyList = isData && input.held().starts_with("[]");
    if (input.isMember() && !input.failure() && !looksLikeDump(input.held()) && !isEmptyList
        && !input.held().starts_with(DumpLogs::sectionStart)) {
        m_withoutObjects.append(name);
        return {};
    }

    const DumpFile file = readDumpFile(input, m_catalogue, m_logs, m_observer);
    const bool wasDump
        = file.holdsKubernetes || input.failure() || (file.isGarbled && namesVersion && (isData || !input.isMember()));
    if (file.fault && wasDump && (!input.isMember() || input.wasCancelled()))
        return *file.fault;
    if (file.fault && wasDump)
        m_damaged.append(name + ": " + file.fault->detail);
    else if (!file.fault && (!file.objects.isEmpty() || !file.versions.isEmpty()))
        add(file, input);
    else if (!file.holdsLogs && (!file.holdsState || !input.isMember()))
        m_withoutObjects.append(name);
    // A kubectl that failed leaves an empty file, or its error.
    m_mayLackKinds |= file.fault && (wasDump || (file.isGarbled && !input.isMember()));
    if (!m_firstFault && (wasDump || !input.isMember()))
        m_firstFault = file.fault;
    if (file.holdsState && !file.fault)
        m_moment = std::max(m_moment, file.moment);
    return {};
}

void DumpReader::add(const DumpFile& file, const Input& input)
{
    m_versions.insert(file.versions);
    if (!file.holdsState) {
        m_manifests += file.objects;
        m_manifestFiles.append(input.name().section(u'/', -1));
        return;
    }
    m_objects += file.objects;
    m_lists += file.lists;
    // must-gather gives each object a file, in a folder that is named after its kind.
    const std::optional<BundlePlace> place = input.isMember() && file.objects.size() == 1 && file.lists.isEmpty()
        ? placeOfFile(input.name(), *file.objects.first()->resource)
        : std::nullopt;
    if (place && place->isFolderOfKind && !file.documents.counts.isEmpty())
        m_listsByFolder[input.name().section(u'/', 0, -2)].add(*file.objects.first());
    else
        m_lists.append(file.documents);
}

Result<> DumpReader::fill(Store& store, AbsentKinds absent)
{
    const auto isFollowed = [](const ObjectPtr& object) { return object->resource->kind != Kind::Custom; };
    m_onlyManifests = std::ranges::none_of(m_objects, isFollowed);
    if (m_onlyManifests && std::ranges::none_of(m_manifests, isFollowed))
        return m_firstFault.value_or(
            Error{Error::Kind::Input,
                  {},
                  u"The dump holds no object of a kind that Tidewatch reads."_s,
                  u"Dump at least pods, services, statefulsets, pvc, pv and your databases' own resources."_s});

    QHash<const Resource*, QList<ObjectPtr>> byResource;
    for (const ObjectPtr& object : std::as_const(m_onlyManifests ? m_manifests : m_objects))
        byResource[object->resource].append(object);
    for (const auto [resource, objects] : std::as_const(byResource).asKeyValueRange())
        store.replace(*resource, {}, objects);
    QList<kube::ApiResource> served;
    for (const Resource* resource : m_catalogue.resources()) {
        if (byResource.contains(resource))
            served.append({resource->group, m_versions.value(resource), resource->plural, resource->apiKind,
                           resource->scope != Resource::Scope::Cluster});
    }
    store.setServed(served);
    if (!m_onlyManifests) {
        inferCoverage(store, m_lists + m_listsByFolder.values(), m_mayLackKinds ? AbsentKinds::Unknown : absent);
        return {};
    }
    inferCoverage(store, {}, AbsentKinds::Unknown);
    for (const Resource* resource : byResource.keys())
        store.setCoverage(*resource, {}, {Coverage::State::Missing, u"The file holds only their manifests."_s});
    return {};
}

QStringList DumpReader::notes() const
{
    QStringList notes;
    const auto note = [&](const QStringList& files, const QString& sentence) {
        if (!files.isEmpty())
            notes.append(sentence.arg(counted(files.size(), u"file"_s), listed(files, 3)));
    };
    note(m_withoutObjects, u"Skipped %1 with no objects that Tidewatch reads: %2."_s);
    note(m_damaged, u"Skipped %1 that cannot be read: %2."_s);
    note(m_onlyManifests ? QStringList() : m_manifestFiles, u"Skipped %1 of manifests, with no status or uid: %2."_s);
    if (m_mayLackKinds)
        notes.append(u"So a kind that is absent is a gap, even with --whole-dump."_s);
    if (m_logs.isFull())
        notes.append(u"Logs past the first %1 MiB were not kept."_s.arg(DumpLogs::mostBytes >> 20));
    return notes;
}

} // namespace tidewatch::replay

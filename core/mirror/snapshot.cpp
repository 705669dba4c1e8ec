#include "core/mirror/snapshot.h"

#include "core/mirror/history.h"
#include "core/mirror/records/surveyed.h"
#include "core/mirror/table.h"

#include <QHash>

namespace tidewatch {
namespace snapshot_storage {

struct StoredAnswer {
    QString version;
    std::shared_ptr<const KeptAnswer> answer;
};

const Catalogue& builtInOnly()
{
    static const Catalogue catalogue;
    return catalogue;
}

TableKey tableKey(const Resource& resource, const QString& ns, const QString& name)
{
    return {name, ns, quintptr(&resource)};
}

QString partName(const Resource& resource, const QString& ns)
{
    return resource.scope == Resource::Scope::Namespaced ? ns : QString();
}

Gap gapOf(const Object& cutShort)
{
    return {
        .resource = cutShort.resource, .ns = cutShort.ns, .state = Coverage::State::Missing, .object = cutShort.name};
}

void forgetCutShort(QList<ObjectPtr>& cutShort, const Object& object)
{
    cutShort.removeIf([&](const ObjectPtr& known) {
        return known->resource == object.resource && known->ns == object.ns && known->name == object.name;
    });
}

} // namespace snapshot_storage
using namespace snapshot_storage;

// Qt's containers copy on write, so changing a part copies only the table that changes.
struct Snapshot::Part : QSharedData {
    std::vector<std::pair<Kind, Table>> tables;
    QHash<QString, std::shared_ptr<const History>> histories;
    QHash<QString, StoredAnswer> answers;

    const Table& table(Kind kind) const
    {
        static const Table empty;
        const auto found = std::ranges::find(tables, kind, &std::pair<Kind, Table>::first);
        return found == tables.end() ? empty : found->second;
    }
    Table& table(Kind kind)
    {
        const auto found = std::ranges::find(tables, kind, &std::pair<Kind, Table>::first);
        return found == tables.end() ? tables.emplace_back(kind, Table()).second : found->second;
    }
    bool isEmpty() const
    {
        return std::ranges::all_of(tables, [](const auto& table) { return table.second.isEmpty(); });
    }
};

struct Snapshot::Data : QSharedData {
    const Catalogue* catalogue = nullptr;
    QHash<QString, QSharedDataPointer<Part>> parts;
    QStringList scope;
    QList<kube::ApiResource> served;
    QHash<std::pair<const Resource*, QString>, Coverage> coverage;
    QList<ObjectPtr> cutShort; ///< sorted by namespace and name
};

Snapshot::Snapshot()
    : Snapshot(builtInOnly())
{
}
Snapshot::Snapshot(const Catalogue& catalogue)
    : d(new Data)
{
    d->catalogue = &catalogue;
}
Snapshot::Snapshot(const Snapshot&) = default;
Snapshot& Snapshot::operator=(const Snapshot&) = default;
Snapshot::~Snapshot() = default;

const Catalogue& Snapshot::catalogue() const
{
    return *d->catalogue;
}

const Snapshot::Part& Snapshot::part(const QString& ns) const
{
    static const Part empty;
    const auto found = d->parts.constFind(ns);
    return found == d->parts.constEnd() ? empty : **found;
}

Snapshot::Part& Snapshot::ownPart(const QString& ns)
{
    QSharedDataPointer<Part>& part = d->parts[ns];
    if (!part)
        part.reset(new Part);
    return *part;
}

QList<const Object*> Snapshot::objects(Kind kind, const QString& ns) const
{
    const QList<Table::Shard>& shards = part(ns).table(kind).shards();
    QList<const Object*> objects;
    for (const Table::Shard& shard : shards) {
        for (const ObjectPtr& object : shard.objects)
            objects.append(object.get());
    }
    if (shards.size() > 1)
        std::ranges::sort(objects, {}, &Object::name);
    return objects;
}

const Object* Snapshot::object(Kind kind, const QString& ns, const QString& name) const
{
    const auto& table = part(ns).table(kind).shardOf(name).objects;
    const auto found = table.lowerBound({.name = name});
    return found != table.end() && found.key().name == name ? found->get() : nullptr;
}

QList<const Object*> Snapshot::indexed(Kind kind, const QString& ns, const IndexKey& key) const
{
    return part(ns).table(kind).shardOf(key.second).index.value(key);
}

QList<const Object*> Snapshot::indexedAnywhere(Kind kind, const IndexKey& key) const
{
    QList<const Object*> objects;
    for (const auto& part : d->parts)
        objects += part->table(kind).shardOf(key.second).index.value(key);
    std::ranges::stable_sort(objects, {}, &Object::ns);
    return objects;
}

ObjectPtr Snapshot::find(const Resource& resource, const QString& ns, const QString& name) const
{
    return part(partName(resource, ns)).table(resource.kind).shardOf(name).objects.value(tableKey(resource, ns, name));
}

ObjectPtr Snapshot::find(const ObjectRef& ref) const
{
    const Resource* resource = catalogue().find(ref.group, ref.kind);
    const ObjectPtr object = resource ? find(*resource, ref.ns, ref.name) : nullptr;
    return object && (ref.uid.isEmpty() || ref.uid == object->uid) ? object : nullptr;
}

QList<ObjectPtr> Snapshot::collection(const Resource& resource, const QString& ns) const
{
    const bool everywhere = ns.isEmpty() && resource.scope == Resource::Scope::Namespaced;
    QStringList names = everywhere ? d->parts.keys() : QStringList{partName(resource, ns)};
    names.sort();
    QList<ObjectPtr> objects;
    for (const QString& name : std::as_const(names)) {
        for (const Table::Shard& shard : part(name).table(resource.kind).shards()) {
            for (const ObjectPtr& object : shard.objects) {
                if (object->resource == &resource && (ns.isEmpty() || object->ns == ns))
                    objects.append(object);
            }
        }
    }
    return objects;
}

void Snapshot::put(const ObjectPtr& object)
{
    const Resource& resource = *object->resource;
    ownPart(partName(resource, object->ns))
        .table(resource.kind)
        .put(tableKey(resource, object->ns, object->name), object);
    forgetCutShort(d->cutShort, *object);
    if (object->cutShort) {
        d->cutShort.append(object);
        std::ranges::sort(d->cutShort, {}, [](const ObjectPtr& odd) { return std::tie(odd->ns, odd->name); });
    }
}

void Snapshot::remove(const ObjectPtr& object)
{
    const Resource& resource = *object->resource;
    const QString name = partName(resource, object->ns);
    Part& part = ownPart(name);
    part.table(resource.kind).remove(tableKey(resource, object->ns, object->name));
    if (part.isEmpty())
        d->parts.remove(name);
    forgetCutShort(d->cutShort, *object);
}

bool Snapshot::hasNamespace(const QString& ns) const
{
    return !ns.isEmpty() && inScope(ns)
        && (d->parts.contains(ns) || !indexed(Kind::Volume, {}, {Index::ClaimNamespace, ns}).isEmpty());
}

QStringList Snapshot::namespaces() const
{
    QStringList names = d->parts.keys();
    for (const Table::Shard& shard : part({}).table(Kind::Volume).shards()) {
        for (const auto [key, volumes] : shard.index.asKeyValueRange()) {
            if (key.first == Index::ClaimNamespace)
                names.append(key.second);
        }
    }
    names.removeIf([this](const QString& ns) { return ns.isEmpty() || !inScope(ns); });
    names.removeDuplicates();
    names.sort();
    return names;
}

QStringList Snapshot::scope() const
{
    return d->scope;
}

bool Snapshot::inScope(const QString& ns) const
{
    return d->scope.isEmpty() || d->scope.contains(ns);
}

void Snapshot::setScope(const QStringList& namespaces)
{
    d->scope = namespaces;
}

Coverage Snapshot::coverage(const Resource& resource, const QString& ns) const
{
    const auto own = d->coverage.constFind({&resource, partName(resource, ns)});
    return own != d->coverage.constEnd() ? *own : d->coverage.value({&resource, QString()});
}

void Snapshot::setCoverage(const Resource& resource, const QString& ns, const Coverage& coverage)
{
    d->coverage.insert({&resource, ns}, coverage);
}

void Snapshot::clearCoverage(const Resource& resource, const QString& ns)
{
    d->coverage.remove({&resource, ns});
}

QList<Gap> Snapshot::gaps(const QList<Kind>& kinds, const QString& ns) const
{
    QList<Gap> gaps;
    for (const auto* resources : {&catalogue().resources(), &surveyedResources()}) {
        for (const Resource* resource : *resources) {
            if (std::ranges::find(kinds, resource->kind) == kinds.end())
                continue;
            if (const Coverage known = coverage(*resource, ns); !known.isKnown())
                gaps.append({resource, partName(*resource, ns), known.state, known.message});
        }
    }
    for (const ObjectPtr& odd : d->cutShort) {
        const Resource& resource = *odd->resource;
        if (kinds.contains(resource.kind) && (partName(resource, ns).isEmpty() || odd->ns == ns))
            gaps.append(gapOf(*odd));
    }
    return gaps;
}

QList<Gap> Snapshot::gapsInScope(const Resource& resource) const
{
    QList<Gap> gaps;
    const bool whole = d->scope.isEmpty() || resource.scope != Resource::Scope::Namespaced;
    for (const QString& ns : whole ? QStringList{QString()} : d->scope) {
        if (const Coverage known = coverage(resource, ns); !known.isKnown())
            gaps.append({&resource, ns, known.state, known.message});
    }
    return gaps;
}

QList<Gap> Snapshot::notes() const
{
    QList<Gap> gaps;
    for (const Resource* resource : catalogue().resources()) {
        if (!resource->lostWithout.isEmpty())
            gaps += gapsInScope(*resource);
        if (const Coverage known = coverage(*resource, d->scope.value(0)); known.polled && known.isKnown())
            gaps.append({.resource = resource, .state = known.state});
    }
    return gaps;
}

QList<Gap> Snapshot::gaps() const
{
    QList<Gap> gaps;
    for (const Resource* resource : catalogue().resources()) {
        if (resource->need == Resource::Need::Required)
            gaps += gapsInScope(*resource);
    }
    // A dump can fall short in single namespaces of a list that spans all.
    QMap<std::pair<QString, QString>, Gap> narrow;
    for (const auto [key, known] : d->coverage.asKeyValueRange()) {
        const auto& [resource, ns] = key;
        if (d->scope.isEmpty() && !known.isKnown() && resource->need == Resource::Need::Required
            && known.state != coverage(*resource, {}).state
            && coverage(*resource, {}).state != Coverage::State::Forbidden)
            narrow.insert({resource->qualifiedName(), ns}, {resource, ns, known.state, known.message});
    }
    gaps += narrow.values();
    for (const ObjectPtr& odd : d->cutShort) {
        if (odd->resource->need == Resource::Need::Required && (odd->ns.isEmpty() || inScope(odd->ns)))
            gaps.append(gapOf(*odd));
    }
    return gaps;
}

std::optional<kube::ApiResource> Snapshot::served(const QString& group, const QString& apiKind) const
{
    for (const kube::ApiResource& resource : d->served) {
        if (resource.kind == apiKind && resource.group == group)
            return resource;
    }
    return std::nullopt;
}

void Snapshot::setServed(const QList<kube::ApiResource>& resources)
{
    d->served = resources;
}

std::shared_ptr<const History> Snapshot::history(const ObjectRef& ref) const
{
    return part(ref.ns).histories.value(ref.uid);
}

QList<std::shared_ptr<const History>> Snapshot::histories(const QString& ns) const
{
    return part(ns).histories.values();
}

void Snapshot::setHistory(const ObjectRef& ref, std::shared_ptr<const History> history)
{
    if (history)
        ownPart(ref.ns).histories[ref.uid] = std::move(history);
    else if (this->history(ref))
        ownPart(ref.ns).histories.remove(ref.uid);
}

bool Snapshot::hasAnswers(const QString& ns) const
{
    return !part(ns).answers.isEmpty();
}

std::shared_ptr<const KeptAnswer> Snapshot::answer(const QString& ns, const QString& key, const QString& version) const
{
    const StoredAnswer stored = part(ns).answers.value(key);
    return stored.version == version ? stored.answer : nullptr;
}

void Snapshot::setAnswer(const QString& ns, const QString& key, const QString& version,
                         std::shared_ptr<const KeptAnswer> answer)
{
    if (answer)
        ownPart(ns).answers[key] = {version, std::move(answer)};
    else if (part(ns).answers.contains(key))
        ownPart(ns).answers.remove(key);
}

} // namespace tidewatch

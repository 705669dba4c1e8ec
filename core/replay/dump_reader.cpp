#include "core/replay/dump_reader.h"

#include "core/mirror/records/surveyed.h"
#include "core/replay/dump_moment.h"

#include <algorithm>

namespace tidewatch::replay {
namespace {

Error dumpFault(const QString& clause)
{
    return {.kind = Error::Kind::Input, .detail = clause};
}

/// A tool that rewrote 3 as "3" or 3.0 would make every component read as scaled to nothing.
bool hasMangledReplicas(Kind kind, const JsonView& spec)
{
    const auto mangled
        = [](const JsonView& holder) { return holder["replicas"] && holder["replicas"].integer(-1) < 0; };
    const auto inComponent = [&](const JsonView::Member& member) {
        return mangled(member.value) || std::ranges::any_of(member.value.items(), mangled);
    };
    return mangled(spec) || (kind->isDatabase && std::ranges::any_of(spec.members(), inComponent));
}

} // namespace

DumpReader::DumpReader(const Catalogue& catalogue, ObjectObserver observer)
    : m_catalogue(catalogue)
    , m_observer(std::move(observer))
{
}

Result<> DumpReader::read(Input& input)
{
    const std::optional<char> first = input.firstAfterSpace();
    if (!first)
        return input.problem(u"the file is empty"_s);
    m_documents = {.form = ListContents::Form::Documents};
    static constexpr std::string_view listKeys[] = {"items"};
    const auto split = *first == '{' || *first == '[' ? io::splitJson : io::splitYaml;
    Result<> result = split(input, {listKeys}, [&](const io::Piece& piece) -> Result<> {
        const Result<> taken = take(piece);
        if (taken)
            return {};
        const QString noun = piece.kind == io::Piece::Kind::Text ? u"text"_s
            : piece.kind == io::Piece::Kind::ListEnd             ? u"list"_s
                                                                 : u"object"_s;
        return input.problem(u"the %1 at line %2 %3"_s.arg(noun, QString::number(piece.line), taken.error().detail),
                             u"Give a recording, or the whole output of kubectl get with -o json or -o yaml."_s);
    });
    m_lists.append(m_documents);
    return result;
}

Result<> DumpReader::take(const io::Piece& piece)
{
    switch (piece.kind) {
    case io::Piece::Kind::ListStart: listStarted(piece.json); return {};
    case io::Piece::Kind::ListEnd: return listFinished(piece.json);
    case io::Piece::Kind::Text: return piece.text.starts_with("---") ? Result<>() : dumpFault(u"is not JSON"_s);
    case io::Piece::Kind::Value:
        return !m_openList && piece.json["items"].isArray() ? wholeList(piece.json) : object(piece.json);
    default: return dumpFault(piece.fault);
    }
}

Result<> DumpReader::wholeList(const JsonView& list)
{
    listStarted(list);
    for (const JsonView& item : list["items"].items()) {
        if (Result<> taken = object(item); !taken)
            return taken;
    }
    return listFinished(list);
}

void DumpReader::listStarted(const JsonView& head)
{
    m_openList.emplace();
    m_itemApiVersion = head["apiVersion"].text();
    const QString kind = head["kind"].text();
    m_itemKind = kind.endsWith("List"_L1) ? kind.chopped(4) : QString();
}

Result<> DumpReader::listFinished(const JsonView& list)
{
    // kubectl prints the kind after the items, and YAML has nothing else to show that it is complete.
    if (list && !list["kind"].utf8().ends_with("List"))
        return dumpFault(u"lacks the line \"kind: List\" after its items, so the file was cut off"_s);
    ListContents contents = std::exchange(m_openList, {}).value_or(ListContents());
    if (!list["metadata"]["continue"].utf8().empty())
        contents.form = ListContents::Form::Page;
    m_lists.append(contents);
    m_itemKind.clear();
    return {};
}

Result<> DumpReader::object(const JsonView& json)
{
    const QString kind = json["kind"] ? json["kind"].text() : m_itemKind;
    const QString apiVersion = json["apiVersion"] ? json["apiVersion"].text() : m_itemApiVersion;
    if (kind.isEmpty() || apiVersion.isEmpty())
        return dumpFault(u"has no kind and apiVersion"_s);
    if (kind.endsWith("List"_L1) && json["items"].size() > 0)
        return dumpFault(u"is a list inside a list"_s);

    m_moment = latestHappening(json, m_moment);

    const qsizetype slash = apiVersion.indexOf(u'/');
    const QString group = apiVersion.first(std::max<qsizetype>(slash, 0));
    const QString version = apiVersion.mid(slash + 1);
    for (const Resource* resource : m_catalogue.resources()) {
        if (resource->apiKind != kind || resource->group != group || !resource->selects(json))
            continue;
        if (!resource->versions.contains(version))
            return dumpFault(u"is a %1 of %2, which this release cannot read"_s.arg(kind, apiVersion));
        m_versions.insert(resource, version);
        if (Result<> kept = keep(*resource, json); !kept)
            return kept;
    }
    // These say nothing of what a list spans. A dump has no plurals, and nothing asks for this one.
    if (m_catalogue.isCustom(group, kind) && json["metadata"]["namespace"]) {
        const Resource& resource = customResource(group, kind.toLower(), kind);
        if (m_observer)
            m_observer(resource, json);
        m_customObjects[&resource].append(decodeObject(resource, json));
    }
    return {};
}

Result<> DumpReader::keep(const Resource& resource, const JsonView& json)
{
    const ObjectPtr record = decodeObject(resource, json);
    if (record->name.isEmpty())
        return dumpFault(u"has no name"_s);
    if (record->ns.isEmpty() != (resource.scope == Resource::Scope::Cluster))
        return dumpFault(record->ns.isEmpty() ? u"has no namespace"_s : u"has a namespace, which no such object has"_s);
    if (hasMangledReplicas(resource.kind, json["spec"]))
        return dumpFault(u"has a count of replicas that is not a plain whole number"_s);
    if (m_observer)
        m_observer(resource, json);
    m_objects[&resource].append(record);
    (m_openList ? *m_openList : m_documents).add(*record);
    return {};
}

Result<> DumpReader::fill(Store& store, AbsentKinds absent)
{
    if (m_objects.isEmpty())
        return Error{Error::Kind::Input,
                     {},
                     u"The dump holds no object of a kind that Tidewatch reads."_s,
                     u"Dump at least pods, services, statefulsets, pvc, pv and your databases' own resources."_s};
    QList<kube::ApiResource> served;
    for (const Resource* resource : m_catalogue.resources()) {
        if (!m_objects.contains(resource))
            continue;
        store.replace(*resource, {}, m_objects.take(resource));
        served.append({resource->group, m_versions.value(resource), resource->plural, resource->apiKind,
                       resource->scope != Resource::Scope::Cluster});
    }
    for (const auto [resource, objects] : std::as_const(m_customObjects).asKeyValueRange())
        store.replace(*resource, {}, objects);
    store.setServed(served);
    inferCoverage(store, m_lists, absent);
    return {};
}

} // namespace tidewatch::replay

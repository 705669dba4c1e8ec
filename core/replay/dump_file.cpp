#include "core/replay/dump_file.h"

#include "core/mirror/records/surveyed.h"
#include "core/replay/bundle.h"
#include "core/replay/dump_moment.h"

#include <QJsonObject>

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

/// `kubectl create --dry-run` prints a status of zeros.
bool saysSomething(const JsonView& value)
{
    return !value.utf8().empty() || value.integer() != 0 || std::ranges::any_of(value.items(), saysSomething)
        || std::ranges::any_of(value.members(), saysSomething, &JsonView::Member::value);
}

bool hasBeenOnServer(const JsonView& object)
{
    const JsonView metadata = object["metadata"];
    return metadata["uid"] || metadata["resourceVersion"] || saysSomething(object["status"]);
}

struct ObjectType {
    QString apiVersion;
    QString kind;

    bool isKnown() const { return !apiVersion.isEmpty() && !kind.isEmpty(); }
    QString group() const { return apiVersion.section(u'/', -2, -2); }
    bool isOf(const Resource& resource) const { return resource.apiKind == kind && resource.group == group(); }
};

/// The server's own lists, such as a PodList, say it once for all their items.
ObjectType itemTypeOf(const JsonView& list)
{
    const QString kind = list["kind"].text();
    return {list["apiVersion"].text(), kind.endsWith("List"_L1) ? kind.chopped(4) : QString()};
}

class DumpFileReader {
public:
    DumpFileReader(io::Input& input, const Catalogue& catalogue, DumpLogs& logs, const ObjectObserver& observer)
        : m_input(input)
        , m_catalogue(catalogue)
        , m_logs(logs)
        , m_observer(observer)
    {
    }

    DumpFile run()
    {
        static constexpr std::string_view listKeys[] = {"items"};
        const std::optional<char> first = m_input.firstAfterSpace();
        m_isJson = first == '{' || first == '[';
        const auto sink = [this](const io::Piece& piece) {
            const Result<> taken = take(piece);
            return taken ? taken : faultAt(piece, taken.error().detail);
        };
        const Result<> read = !first ? m_input.problem(u"the file is empty"_s)
            : m_isJson               ? io::splitJson(m_input, {listKeys}, sink)
                                     : io::splitYaml(m_input, {listKeys}, sink);
        finishRun();
        m_file.isGarbled |= !read && (!first || !m_isJson || m_input.failure());
        if (!read)
            m_file.fault = read.error();
        else if (m_file.holdsState && m_homeless)
            m_file.fault = m_input.problem(u"%1 has no namespace"_s.arg(*m_homeless));
        return std::move(m_file);
    }

private:
    Error faultAt(const io::Piece& piece, const QString& clause) const
    {
        const QString noun = piece.kind == io::Piece::Kind::Text ? u"text"_s
            : piece.kind == io::Piece::Kind::ListEnd             ? u"list"_s
                                                                 : u"object"_s;
        return m_input.problem(u"the %1 at line %2 %3"_s.arg(noun, QString::number(piece.line), clause),
                               u"Give a recording, or the whole output of kubectl get with -o json or -o yaml."_s);
    }

    Result<> take(const io::Piece& piece)
    {
        using enum io::Piece::Kind;
        if (piece.kind == ListStart) {
            startList(piece.json);
        } else if (piece.kind == ListEnd) {
            return finishList(piece.json);
        } else if (piece.kind == Value) {
            const bool isList = piece.json["items"].isArray() || piece.json["kind"].utf8().ends_with("List");
            return isList && !m_list && !piece.json["metadata"]["name"] ? wholeList(piece.json) : item(piece.json);
        } else if (piece.text.starts_with(DumpLogs::sectionStart)) {
            m_logs.readSection(piece.text, m_input);
            m_file.holdsLogs = true;
        } else if (!piece.text.starts_with("---")) {
            m_file.isGarbled = true;
            return dumpFault(piece.kind == Text ? u"is not an object"_s : piece.fault);
        }
        return {};
    }

    Result<> wholeList(const JsonView& list)
    {
        startList(list);
        for (const JsonView& json : list["items"].items()) {
            if (Result<> taken = item(json); !taken)
                return taken;
        }
        return finishList(list);
    }

    void startList(const JsonView& head)
    {
        m_list.emplace();
        m_itemType = itemTypeOf(head);
        m_file.holdsKubernetes |= !m_itemType.apiVersion.isEmpty();
    }

    Result<> item(const JsonView& json)
    {
        if (!m_list || json["kind"] || m_itemType.isKnown() || !json["metadata"]["name"])
            return object(json);
        // With sorted keys, a list names its kind after its items.
        m_untyped.append(PackedBytes(json.toBytes()));
        return {};
    }

    Result<> finishList(const JsonView& list)
    {
        // kubectl prints the kind after the items, and YAML has nothing else to show that it is complete.
        if (list && !m_isJson && !list["kind"].utf8().ends_with("List"))
            return dumpFault(u"lacks the line \"kind: List\" after its items, so the file was cut off"_s);
        m_itemType = itemTypeOf(list);
        // troubleshoot.sh leaves it to the file's name.
        const bool guesses = !m_itemType.isKnown() && m_input.isMember() && !list["kind"]
            && (!m_untyped.isEmpty() || m_list->counts.isEmpty());
        if (const Resource* named = guesses ? resourceOfFile(m_input.name(), m_catalogue) : nullptr)
            m_itemType = {(named->group.isEmpty() ? QString() : named->group + u'/') + named->versions.value(0),
                          named->apiKind};
        JsonParser parser;
        for (const PackedBytes& bytes : std::exchange(m_untyped, {})) {
            const Result<JsonView> json = parser.parse(bytes.unpacked());
            if (const Result<> taken = json ? object(*json) : json.error(); !taken)
                return dumpFault("has an item that " + taken.error().detail);
        }
        ListContents contents = *std::exchange(m_list, {});
        if (!list["metadata"]["continue"].utf8().empty())
            contents.form = ListContents::Form::Page;
        if (m_itemType.isKnown())
            addTypedList(std::move(contents));
        else
            m_file.lists.append(contents);
        m_itemType = {};
        return {};
    }

    void addTypedList(ListContents list)
    {
        m_file.holdsKubernetes = m_file.holdsState = true;
        const Resource* listed = nullptr;
        for (const Resource* resource : m_catalogue.resources()) {
            // One that is wanted from all namespaces is not settled by a list of one.
            if (m_itemType.isOf(*resource) && resource->scope != Resource::Scope::AnyNamespace) {
                list.counts.insert(resource, list.counts.value(resource));
                m_file.versions.insert(resource, m_file.versions.value(resource, resource->versions.value(0)));
                listed = resource;
            }
        }
        const std::optional<BundlePlace> place
            = listed && m_input.isMember() ? placeOfFile(m_input.name(), *listed) : std::nullopt;
        if (place && listed->scope == Resource::Scope::Namespaced && list.namespaces.isEmpty())
            list.guessedNamespace = place->ns;
        if (m_runKinds.contains(m_itemType.kind))
            finishRun();
        m_runKinds.append(m_itemType.kind);
        m_run.append(list);
    }

    /// `kubectl cluster-info dump` prints a list of each kind for one namespace, and then for the next. An empty list
    /// names no namespace, but its neighbours do.
    void finishRun()
    {
        QSet<QString> namespaces;
        for (const ListContents& list : std::as_const(m_run))
            namespaces += list.namespaces;
        for (ListContents& list : m_run) {
            if (list.namespaces.isEmpty() && namespaces.size() == 1)
                list.guessedNamespace = *namespaces.begin();
        }
        m_file.lists += std::exchange(m_run, {});
        m_runKinds.clear();
    }

    Result<> object(const JsonView& json)
    {
        const ObjectType type{json["apiVersion"] ? json["apiVersion"].text() : m_itemType.apiVersion,
                              json["kind"] ? json["kind"].text() : m_itemType.kind};
        if (!type.isKnown())
            return dumpFault(u"has no kind and apiVersion"_s);
        m_file.holdsKubernetes = true;
        if (type.kind.endsWith("List"_L1) && json["items"].size() > 0)
            return dumpFault(u"is a list inside a list"_s);
        m_file.holdsState |= hasBeenOnServer(json);
        m_file.moment = latestHappening(json, m_file.moment);
        if (type.kind == "Event"_L1 && json["involvedObject"])
            m_logs.keepEvent(json);

        const QString version = type.apiVersion.section(u'/', -1);
        for (const Resource* resource : m_catalogue.resources()) {
            if (!type.isOf(*resource) || !resource->selects(json))
                continue;
            if (!resource->versions.contains(version))
                return dumpFault(u"is a %1 of %2, which this release cannot read"_s.arg(type.kind, type.apiVersion));
            m_file.versions.insert(resource, version);
            if (Result<> kept = keep(*resource, json); !kept)
                return kept;
        }
        // These say nothing of what a list spans. A dump has no plurals, and nothing asks for this one.
        if (m_catalogue.isCustom(type.group(), type.kind) && json["metadata"]["namespace"])
            add(customResource(type.group(), type.kind.toLower(), type.kind), json);
        return {};
    }

    Result<> keep(const Resource& resource, const JsonView& json)
    {
        const QString name = json["metadata"]["name"].text();
        const bool hasNamespace = !json["metadata"]["namespace"].utf8().empty();
        const bool needsNamespace = resource.scope != Resource::Scope::Cluster;
        if (name.isEmpty())
            return dumpFault(u"has no name"_s);
        if (hasNamespace != needsNamespace && hasBeenOnServer(json))
            return dumpFault(needsNamespace ? u"has no namespace"_s : u"has a namespace, which no such object has"_s);
        if (hasMangledReplicas(resource.kind, json["spec"]))
            return dumpFault(u"has a count of replicas that is not a plain whole number"_s);
        if (hasNamespace == needsNamespace) {
            (m_list ? *m_list : m_file.documents).add(add(resource, json));
            return {};
        }
        // As kubectl would apply the manifest.
        if (needsNamespace)
            m_homeless = resource.apiKind + u' ' + name;
        QJsonObject manifest = json.toValue().toObject();
        QJsonObject metadata = manifest["metadata"_L1].toObject();
        metadata["namespace"_L1] = needsNamespace ? u"default"_s : QString();
        manifest["metadata"_L1] = metadata;
        JsonParser parser;
        const Result<JsonView> placed = parser.parse(toCompactJson(manifest));
        return placed ? keep(resource, *placed) : placed.error();
    }

    const Object& add(const Resource& resource, const JsonView& json)
    {
        if (m_observer)
            m_observer(resource, json);
        return *m_file.objects.emplace_back(decodeObject(resource, json));
    }

    io::Input& m_input;
    const Catalogue& m_catalogue;
    DumpLogs& m_logs;
    const ObjectObserver& m_observer;
    DumpFile m_file;
    bool m_isJson = false;
    std::optional<ListContents> m_list; ///< the open one
    ObjectType m_itemType;
    QList<PackedBytes> m_untyped;
    QList<ListContents> m_run;
    QStringList m_runKinds;
    std::optional<QString> m_homeless;
};

} // namespace

DumpFile readDumpFile(io::Input& input, const Catalogue& catalogue, DumpLogs& logs, const ObjectObserver& observer)
{
    return DumpFileReader(input, catalogue, logs, observer).run();
}

} // namespace tidewatch::replay

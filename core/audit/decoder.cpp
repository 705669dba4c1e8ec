#include "core/audit/decoder.h"

#include <QRegularExpression>
#include <QScopedValueRollback>

#include <algorithm>

namespace tidewatch::audit {

/// The AKS tables hold the fields of an Event under other names.
struct Decoder::Spelling {
    std::string_view auditId, level, stage, verb, uri, user, impersonated, userAgent, object, status, request, response,
        annotations, received, finished;
};

/// Cloud Logging and its two kinds of BigQuery tables.
struct Decoder::GkeSpelling {
    std::string_view payload, insertId, service, method, resource, authentication, principal, metadata, userAgent,
        request, response;
};

namespace {

bool isAnyOf(std::string_view text, std::initializer_list<std::string_view> choices)
{
    return std::ranges::find(choices, text) != choices.end();
}

/// BigQuery turns a label into a column: `command.gke.io/dryRun` is `command_gke_io_dryrun` there.
bool startsWithLabel(std::string_view key, std::string_view column)
{
    return std::ranges::equal(key.substr(0, column.size()), column, [](char written, char wanted) {
        return wanted == '_' ? written == '_' || written == '.' || written == '/' : (written | 0x20) == (wanted | 0x20);
    });
}

/// As a quoted key. The Azure portal writes "RequestReceivedTime [UTC]", and a spreadsheet's user "Request object".
QByteArray columnKey(JsonView name)
{
    constexpr size_t longestName = 100;
    static const QRegularExpression filler(uR"(\[UTC\]|[ _-])"_s);
    if (!name.isString() || name.utf8().size() > longestName)
        return "\"\"";
    const QString bare = name.text().remove(filler);
    for (const char* known : {"AuditId", "Level", "Stage", "Verb", "RequestUri", "User", "ImpersonatedUser",
                              "UserAgent", "ObjectRef", "ResponseStatus", "RequestObject", "ResponseObject",
                              "Annotations", "RequestReceivedTime", "StageReceivedTime"}) {
        if (bare.compare(QLatin1StringView(known), Qt::CaseInsensitive) == 0)
            return '"' + QByteArray(known) + '"';
    }
    return name.toBytes();
}

/// Exports through a table may turn true into "true".
bool isSet(JsonView flag)
{
    return flag.boolean() || flag.utf8() == "true";
}

std::optional<Verb> verbNamed(std::string_view name)
{
    if (name == "get")
        return Verb::Get;
    if (name == "patch")
        return Verb::Patch;
    if (name == "update")
        return Verb::Update;
    if (name == "create")
        return Verb::Create;
    return isAnyOf(name, {"delete", "deletecollection"}) ? std::optional(Verb::Delete) : std::nullopt;
}

/// Connections, tokens and access checks carry the verbs of writes, and store nothing.
bool concernsStoredObject(const LoggedRequest& request)
{
    const std::string_view resource = request.resource;
    return !resource.empty() && !isAnyOf(request.subresource, {"exec", "attach", "portforward", "proxy", "token"})
        && !isAnyOf(request.group, {"authentication.k8s.io", "authorization.k8s.io"})
        && !resource.ends_with("accessreviews") && !resource.ends_with("rulesreviews")
        && !resource.ends_with("tokenreviews");
}

bool asksForDryRun(const LoggedRequest& request, std::string_view uri, JsonView body)
{
    if (request.verb == Verb::Delete && body["dryRun"].size() > 0)
        return true;
    if (request.subresource == "eviction" && body["deleteOptions"]["dryRun"].size() > 0)
        return true;
    return uri.find("?dryRun=") != std::string_view::npos || uri.find("&dryRun=") != std::string_view::npos;
}

bool mutatedByWebhook(JsonView annotations)
{
    return std::ranges::any_of(annotations.members(), [](const JsonView::Member& annotation) {
        return startsWithLabel(annotation.utf8, "mutation_webhook_admission_k8s_io_")
            && annotation.value.utf8().find(R"("mutated":true)") != std::string_view::npos;
    });
}

Body classifyPatch(JsonView patch)
{
    if (patch.isArray()) {
        const bool onlyTests
            = std::ranges::all_of(patch.items(), [](JsonView op) { return op["op"].utf8() == "test"; });
        return onlyTests ? Body::NoOperations : Body::Content;
    }
    if (!patch.isObject())
        return Body::NotLogged;
    const qsizetype addedByGke = patch["@type"] ? 1 : 0;
    return patch.size() == addedByGke ? Body::EmptyObject : Body::Content;
}

/// Exports through a table may turn 200 into "200" or 200.0.
int statusCode(JsonView status)
{
    const JsonView code = status["code"];
    if (const int number = code.count(); number != 0 || !code)
        return number;
    return (code.isString() ? code.text() : QString::fromLatin1(code.toBytes())).section(u'.', 0, 0).toInt();
}

int httpStatusOfGrpc(int code)
{
    constexpr int statuses[] = {200, 499, 500, 400, 504, 404, 409, 403, 429, 400, 409, 400, 501, 500, 503, 500, 401};
    return code >= 0 && code < int(std::size(statuses)) ? statuses[code] : code;
}

/// `<group>/<version>[/namespaces/<namespace>]/<resource>[/<name>[/<subresource>]]`
void readGkeResourceName(std::string_view path, LoggedRequest& request)
{
    std::array<std::string_view, 7> parts;
    for (std::string_view& part : parts) {
        part = path.substr(0, path.find('/'));
        path.remove_prefix(std::min(part.size() + 1, path.size()));
    }
    const bool namespaced = parts[2] == "namespaces" && !isAnyOf(parts[4], {"", "status", "finalize"});
    const size_t resource = namespaced ? 4 : 2;
    request.group = parts[0] == "core" ? std::string_view() : parts[0];
    request.ns = namespaced ? parts[3] : std::string_view();
    request.resource = parts[resource];
    request.name = parts[resource + 1];
    request.subresource = parts[resource + 2];
}

} // namespace

Decoder::Decoder(EntryCounts& counts, std::function<void(const LoggedRequest&)> sink)
    : m_counts(counts)
    , m_sink(std::move(sink))
{
}

void Decoder::startList(JsonView head)
{
    m_columns = head["columns"].map([](const JsonView& column) { return columnKey(column["name"]); });
}

QByteArray Decoder::rowAsObject(JsonView row) const
{
    QByteArrayList members;
    const QList<JsonView> cells = row.items();
    for (qsizetype index = 0; index < cells.size(); ++index)
        members.append(m_columns.value(index, "\"\"") + ':' + cells[index].toBytes());
    return '{' + members.join(',') + '}';
}

void Decoder::decodeEntry(JsonView entry, size_t wrappers)
{
    const bool isRow = entry.isArray() && entry.size() > 0 && !m_columns.isEmpty();
    if (!(isRow ? searchText(rowAsObject(entry).toStdString(), wrappers) : search(entry, wrappers)))
        ++m_counts.foreign;
}

/// Looks for events everywhere in a value, also in the JSON that its strings hold. False if it counted nothing.
bool Decoder::search(JsonView value, size_t wrappers)
{
    if (value.isString())
        return searchText(value.utf8(), wrappers);
    if (value.isObject() && decodeIfEvent(value))
        return true;
    bool found = false;
    for (const JsonView& item : value.items())
        found |= search(item, wrappers);
    for (const JsonView::Member& member : value.members()) {
        if (!member.value.isArray() || std::ranges::count(envelopeKeys, member.utf8) == 0) {
            found |= search(member.value, wrappers);
            continue;
        }
        const QScopedValueRollback outerColumns(m_columns);
        startList(value);
        for (const JsonView& item : member.value.items())
            decodeEntry(item, wrappers);
        found = true;
    }
    return found;
}

bool Decoder::searchText(std::string_view text, size_t wrappers)
{
    const size_t start = text.starts_with('{') ? 0 : text.find("{\"");
    if (start == std::string_view::npos || wrappers == mostWrappers)
        return false;
    if (const Result<JsonView> inner = m_wrapperParsers[wrappers].parse(text.substr(start)))
        return search(*inner, wrappers + 1);
    m_counts.damaged += start == 0 ? 1 : 0; // EKS cuts long events short
    return start == 0;
}

/// Table exports hold nested values as JSON text, or as a remark that the value was too big.
JsonView Decoder::nested(JsonView value)
{
    if (!value.isString())
        return value;
    const auto parsed = m_columnParsers.at(m_nextColumnParser++).parse(value.utf8());
    return parsed ? *parsed : JsonView();
}

bool Decoder::decodeIfEvent(JsonView value)
{
    // clang-format off
    static constexpr Spelling kubernetes{"auditID", "level", "stage", "verb", "requestURI", "user", "impersonatedUser",
        "userAgent", "objectRef", "responseStatus", "requestObject", "responseObject", "annotations",
        "requestReceivedTimestamp", "stageTimestamp"};
    static constexpr Spelling aksTable{"AuditId", "Level", "Stage", "Verb", "RequestUri", "User", "ImpersonatedUser",
        "UserAgent", "ObjectRef", "ResponseStatus", "RequestObject", "ResponseObject", "Annotations",
        "RequestReceivedTime", "StageReceivedTime"};
    static constexpr GkeSpelling gkeSpellings[] = {
        {"protoPayload", "insertId", "serviceName", "methodName", "resourceName", "authenticationInfo",
         "principalEmail", "requestMetadata", "callerSuppliedUserAgent", "request", "response"},
        {"protopayload_auditlog", "insertId", "serviceName", "methodName", "resourceName", "authenticationInfo",
         "principalEmail", "requestMetadata", "callerSuppliedUserAgent", "requestJson", "responseJson"},
        {"proto_payload", "insert_id", "service_name", "method_name", "resource_name", "authentication_info",
         "principal_email", "request_metadata", "caller_supplied_user_agent", "request", "response"}};
    // clang-format on

    m_nextColumnParser = 0;
    for (const Spelling* keys : {&kubernetes, &aksTable}) {
        // An export may flatten some of an event's fields into columns beside the event itself.
        if (value[keys->verb].isString() && (value[keys->auditId] || value[keys->stage])
            && (value[keys->object] || !(value["@message"] || value["objectRef.resource"]))) {
            decodeEvent(value, *keys);
            return true;
        }
    }
    for (const GkeSpelling& keys : gkeSpellings) {
        m_nextColumnParser = 0;
        const JsonView outer = nested(value[keys.payload]);
        const JsonView payload = outer["audit_log"] ? outer["audit_log"] : outer;
        if (payload[keys.service].utf8() == "k8s.io" || payload[keys.method].utf8().starts_with("io.k8s.")) {
            decodeGke(value, payload, keys);
            return true;
        }
    }
    return false;
}

void Decoder::decodeEvent(JsonView event, const Spelling& keys)
{
    ++m_counts.events;
    const auto verb = verbNamed(event[keys.verb].utf8());
    if (!verb || !isAnyOf(event[keys.stage].utf8(), {"ResponseComplete", ""}))
        return;

    const std::string_view level = event[keys.level].utf8();
    const JsonView response = level == "Metadata" ? JsonView() : nested(event[keys.response]);
    if (verb == Verb::Get && !response)
        return;

    const JsonView object = nested(event[keys.object]);
    LoggedRequest request{
        .auditId = event[keys.auditId].utf8(),
        .verb = *verb,
        .code = statusCode(nested(event[keys.status])),
        .user = nested(event[keys.user])["username"].utf8(),
        .impersonated = nested(event[keys.impersonated])["username"].utf8(),
        .userAgent = event[keys.userAgent].utf8(),
        .group = object["apiGroup"].utf8(),
        .resource = object["resource"].utf8(),
        .subresource = object["subresource"].utf8(),
        .ns = object["namespace"].utf8(),
        .name = object["name"].utf8(),
        .sentVersion = verb == Verb::Update ? object["resourceVersion"].utf8() : std::string_view(),
        .received = event[keys.received].utf8(),
        .finished = event[keys.finished].utf8(),
    };
    const JsonView body = level == "Metadata" ? JsonView() : nested(event[keys.request]);
    complete(request, {body, response, nested(event[keys.annotations]), event[keys.uri].utf8()});
}

void Decoder::decodeGke(JsonView entry, JsonView payload, const GkeSpelling& keys)
{
    ++m_counts.events;
    const std::string_view method = payload[keys.method].utf8();
    const auto verb = verbNamed(method.substr(method.rfind('.') + 1));
    const JsonView operation = nested(entry["operation"]);
    const JsonView labels = nested(entry["labels"]);
    const bool dryRun = std::ranges::any_of(labels.members(), [](const JsonView::Member& label) {
        return startsWithLabel(label.utf8, "command_gke_io_dryrun") && !label.value.utf8().empty();
    });
    if (!verb || dryRun || method.ends_with(".token.create")
        || (isSet(operation["first"]) && !isSet(operation["last"])))
        return;

    LoggedRequest request{
        .auditId = (operation["id"] ? operation["id"] : entry[keys.insertId]).utf8(),
        .verb = *verb,
        .code = httpStatusOfGrpc(statusCode(payload["status"])),
        .user = payload[keys.authentication][keys.principal].utf8(),
        .userAgent = payload[keys.metadata][keys.userAgent].utf8(),
        .received = entry["timestamp"].utf8(),
    };
    readGkeResourceName(payload[keys.resource].utf8(), request);
    complete(request, {nested(payload[keys.request]), nested(payload[keys.response]), labels});
}

void Decoder::complete(LoggedRequest& request, const Parts& parts)
{
    if (asksForDryRun(request, parts.uri, parts.request) || !concernsStoredObject(request))
        return;
    if (request.resource == "namespaces")
        request.ns = {}; // the server logs a Namespace as living in itself

    if (parts.annotations["audit.k8s.io/truncated"])
        request.body = Body::NotLogged; // whatever is left of it is not what was sent
    else if (request.verb == Verb::Patch)
        request.body = classifyPatch(parts.request);
    else if (parts.request.isObject())
        request.body = Body::Content;
    if ((request.body == Body::EmptyObject || request.body == Body::NoOperations)
        && mutatedByWebhook(parts.annotations))
        request.body = Body::EmptyButMutated;
    if (request.sentVersion.empty() && (request.verb == Verb::Update || request.verb == Verb::Patch))
        request.sentVersion = parts.request["metadata"]["resourceVersion"].utf8();

    const JsonView returned = parts.response["metadata"];
    const std::string_view kind = parts.response["kind"].utf8();
    // Other subresources, and a delete of a collection, answer with something that is not the object.
    const bool ownKind = isAnyOf(request.subresource, {"", "status"}) && !request.name.empty();
    if (kind != "Status" && (ownKind || request.subresource == "scale")) {
        request.returnedVersion = returned["resourceVersion"].utf8();
        request.returnedUid = returned["uid"].utf8();
    }
    if (ownKind && !isAnyOf(kind, {"", "Status", "Table", "PartialObjectMetadata"}))
        request.kind = kind;
    else if (ownKind && (request.verb == Verb::Create || request.verb == Verb::Update) && request.code < 400)
        request.kind = parts.request["kind"].utf8();

    if (request.verb != Verb::Get || !request.returnedVersion.empty())
        m_sink(request);
}

} // namespace tidewatch::audit

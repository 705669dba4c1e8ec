#include "core/audit/decoder.h"

#include <algorithm>

namespace tidewatch::audit {

/// The AKS tables hold the fields of an Event under other names.
struct Decoder::Spelling {
    std::string_view auditId, level, stage, verb, uri, user, impersonated, userAgent, object, status, request, response,
        annotations, received, finished;
};

namespace {

bool isAnyOf(std::string_view text, std::initializer_list<std::string_view> choices)
{
    return std::ranges::find(choices, text) != choices.end();
}

Result<JsonView> parseText(JsonParser& parser, std::string_view text)
{
    return parser.parse({text.data(), qsizetype(text.size())});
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

/// Connections and access checks carry the verbs of writes, and store nothing.
bool concernsStoredObject(const LoggedRequest& request)
{
    return !request.resource.empty() && !isAnyOf(request.subresource, {"exec", "attach", "portforward", "proxy"})
        && !isAnyOf(request.group, {"authentication.k8s.io", "authorization.k8s.io"});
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
        return annotation.utf8.starts_with("mutation.webhook.admission.k8s.io/")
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

void Decoder::decode(JsonView entry, size_t wrappers)
{
    // clang-format off
    static constexpr Spelling kubernetes{"auditID", "level", "stage", "verb", "requestURI", "user", "impersonatedUser",
        "userAgent", "objectRef", "responseStatus", "requestObject", "responseObject", "annotations",
        "requestReceivedTimestamp", "stageTimestamp"};
    static constexpr Spelling aksTable{"AuditId", "Level", "Stage", "Verb", "RequestUri", "User", "ImpersonatedUser",
        "UserAgent", "ObjectRef", "ResponseStatus", "RequestObject", "ResponseObject", "Annotations",
        "RequestReceivedTime", "StageReceivedTime"};
    // clang-format on

    if (entry[kubernetes.verb].isString() && (entry[kubernetes.auditId] || entry[kubernetes.stage]))
        decodeEvent(entry, kubernetes);
    else if (entry[aksTable.verb].isString() && entry[aksTable.auditId])
        decodeEvent(entry, aksTable);
    else if (entry["protoPayload"]["serviceName"].utf8() == "k8s.io"
             || entry["protoPayload"]["methodName"].utf8().starts_with("io.k8s."))
        decodeGke(entry);
    else if (wrappers < mostWrappers)
        unwrap(entry, wrappers);
    else
        ++m_counts.foreign;
}

void Decoder::unwrap(JsonView entry, size_t wrappers)
{
    if (entry.utf8().starts_with('{')) {
        if (const auto inner = parseText(m_wrapperParsers[wrappers], entry.utf8()))
            decode(*inner, wrappers + 1);
        else
            ++m_counts.damaged; // EKS cuts long events short
        return;
    }
    if (entry.isArray()) {
        for (const JsonView& item : entry.items())
            decode(item, wrappers + 1);
        return;
    }
    for (const std::string_view key : envelopeKeys) {
        if (entry[key].isArray())
            return unwrap(entry[key], wrappers);
    }
    // CloudWatch Logs Insights gives each row as a list of named cells.
    if (const JsonView cell = entry["field"]; cell.isString()) {
        if (cell.utf8() == "@message")
            decode(entry["value"], wrappers + 1);
        return;
    }
    for (const std::string_view key : {"message", "@message", "properties", "log", "log_s"}) {
        if (entry[key])
            return decode(entry[key], wrappers + 1);
    }
    ++m_counts.foreign;
}

void Decoder::decodeEvent(JsonView event, const Spelling& keys)
{
    ++m_counts.events;
    const auto verb = verbNamed(event[keys.verb].utf8());
    if (!verb || !isAnyOf(event[keys.stage].utf8(), {"ResponseComplete", ""}))
        return;

    // Table exports hold nested values as JSON text, or as a remark that the value was too big.
    size_t column = 0;
    const auto nested = [&](std::string_view key) {
        const JsonView value = event[key];
        if (!value.isString())
            return value;
        const auto parsed = parseText(m_columnParsers.at(column++), value.utf8());
        return parsed ? *parsed : JsonView();
    };
    const std::string_view level = event[keys.level].utf8();
    const JsonView response = level == "Metadata" ? JsonView() : nested(keys.response);
    if (verb == Verb::Get && !response)
        return;

    const JsonView object = nested(keys.object);
    LoggedRequest request{
        .auditId = event[keys.auditId].utf8(),
        .verb = *verb,
        .code = statusCode(nested(keys.status)),
        .user = nested(keys.user)["username"].utf8(),
        .impersonated = nested(keys.impersonated)["username"].utf8(),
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
    const JsonView body = level == "Metadata" ? JsonView() : nested(keys.request);
    complete(request, {body, response, nested(keys.annotations), event[keys.uri].utf8()});
}

void Decoder::decodeGke(JsonView entry)
{
    ++m_counts.events;
    m_counts.fromGke = true;
    const JsonView payload = entry["protoPayload"];
    const std::string_view method = payload["methodName"].utf8();
    const auto verb = verbNamed(method.substr(method.rfind('.') + 1));
    const JsonView operation = entry["operation"];
    if (!verb || (operation["first"].boolean() && !operation["last"].boolean()))
        return;

    LoggedRequest request{
        .auditId = (operation["id"] ? operation["id"] : entry["insertId"]).utf8(),
        .verb = *verb,
        .code = httpStatusOfGrpc(statusCode(payload["status"])),
        .user = payload["authenticationInfo"]["principalEmail"].utf8(),
        .userAgent = payload["requestMetadata"]["callerSuppliedUserAgent"].utf8(),
        .received = entry["timestamp"].utf8(),
    };
    readGkeResourceName(payload["resourceName"].utf8(), request);
    complete(request, {payload["request"], payload["response"], entry["labels"]});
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

#include "core/kube/write.h"

#include "core/base/json.h"
#include "core/base/secrets.h"

namespace tidewatch::kube {
namespace {

/// A patch's `test` compares strings as they are spelled, so these are escaped just as the server escapes them.
QByteArray writeBody(const QJsonValue& value)
{
    return toCompactJson(value)
        .replace('&', "\\u0026")
        .replace('<', "\\u003c")
        .replace('>', "\\u003e")
        .replace("\xe2\x80\xa8", "\\u2028")
        .replace("\xe2\x80\xa9", "\\u2029");
}

QJsonObject deleteOptions(const Write& write, RunMode mode)
{
    QJsonObject preconditions{{"uid", write.target.uid}};
    if (!write.resourceVersion.isEmpty())
        preconditions["resourceVersion"] = write.resourceVersion;
    QJsonObject options{{"apiVersion", "v1"}, {"kind", "DeleteOptions"}, {"preconditions", preconditions}};
    // Once a DELETE has a body the server ignores its query, and would really delete.
    if (mode == RunMode::DryRun)
        options["dryRun"] = QJsonArray{"All"};
    return options;
}

QJsonObject namedObject(QJsonObject object, const ObjectRef& target, const QString& apiVersion, const QString& kind)
{
    QJsonObject metadata = object["metadata"].toObject();
    metadata["name"] = target.name;
    if (!target.ns.isEmpty())
        metadata["namespace"] = target.ns;
    object["metadata"] = metadata;
    object["apiVersion"] = apiVersion;
    object["kind"] = kind;
    return object;
}

std::optional<QString> whyUnsendable(const Write& write, RunMode mode)
{
    if (write.verb != Write::Verb::Create && write.target.uid.isEmpty())
        return u"it names no UID, so it could hit another object of that name"_s;
    if (write.verb == Write::Verb::Replace && mode != RunMode::DryRun)
        return u"a whole object is only ever sent as a dry run"_s;
    const QString carriesMask = u"it would store the mask of a secret in place of the secret"_s;
    if (write.verb == Write::Verb::Create && holdsMask(QString::fromUtf8(writeBody(write.object))))
        return carriesMask;
    if (write.verb != Write::Verb::Patch)
        return std::nullopt;

    bool changesSomething = false;
    for (const auto& entry : write.patch.operations()) {
        const QJsonObject operation = entry.toObject();
        if (operation["op"] == "test")
            continue;
        const QString path = operation["path"].toString();
        if (path.isEmpty() || path == "/metadata" || path.startsWith("/metadata/finalizers"))
            return u"it would change finalizers"_s;
        if (holdsMask(QString::fromUtf8(writeBody(operation))))
            return carriesMask;
        changesSomething = true;
    }
    return changesSomething ? std::nullopt : std::optional(u"it would change nothing"_s);
}

} // namespace

Patch& Patch::append(const QString& operation, const QString& pointer, const QJsonValue& value)
{
    QJsonObject entry{{"op", operation}, {"path", pointer}};
    entry.insert("value", value); // an undefined value inserts nothing
    m_operations.append(entry);
    return *this;
}

QString Patch::pointer(const QString& parent, QString key)
{
    return parent + u'/' + key.replace(u'~', "~0").replace(u'/', "~1");
}

Result<Request> toRequest(const Write& write, const ApiResource& resource, RunMode mode)
{
    const QString subject = write.target.describe();
    if (const auto reason = whyUnsendable(write, mode))
        return Error{Error::Kind::Refused, "writing to " + subject, *reason};
    const Result<QString> path = objectPath(resource, write.target.ns, write.target.name);
    if (!path)
        return path.error();

    Request request{.path = *path, .contentType = "application/json", .guarded = mode == RunMode::Real};
    if (mode == RunMode::DryRun)
        request.query.append({u"dryRun"_s, u"All"_s});
    if (write.verb != Write::Verb::Delete && write.verb != Write::Verb::Evict)
        request.query.append({u"fieldManager"_s, u"tidewatch"_s});

    switch (write.verb) {
    case Write::Verb::Create:
        request.method = Method::Post;
        request.path = collectionPath(resource, write.target.ns);
        request.body = writeBody(namedObject(write.object, write.target, resource.apiVersion(), resource.kind));
        request.doing = "creating " + subject;
        break;
    case Write::Verb::Replace:
        request.method = Method::Put;
        request.body = writeBody(namedObject(write.object, write.target, resource.apiVersion(), resource.kind));
        request.doing = "updating " + subject;
        break;
    case Write::Verb::Patch: {
        QJsonArray operations = write.patch.operations();
        operations.prepend(Patch().test(u"/metadata/uid"_s, write.target.uid).operations().first());
        request.method = Method::Patch;
        if (write.ofStatus)
            request.path += "/status";
        request.contentType = "application/json-patch+json";
        request.body = writeBody(operations);
        request.doing = "patching " + subject;
        break;
    }
    case Write::Verb::Delete:
        request.method = Method::Delete;
        request.body = writeBody(deleteOptions(write, mode));
        request.doing = "deleting " + subject;
        break;
    case Write::Verb::Evict:
        request.method = Method::Post;
        request.path += "/eviction";
        request.body = writeBody(
            namedObject({{"deleteOptions", deleteOptions(write, mode)}}, write.target, u"policy/v1"_s, u"Eviction"_s));
        request.doing = "evicting " + subject;
        break;
    }
    return request;
}

} // namespace tidewatch::kube

#include "core/kube/request.h"

#include "core/base/json.h"

#include <QUrl>

namespace tidewatch::kube {
namespace {

QString percentEncoded(const QString& text)
{
    return QString::fromLatin1(QUrl::toPercentEncoding(text));
}

bool isPathSegment(const QString& name)
{
    return !name.isEmpty() && name != u"." && name != u".." && !name.contains(u'/');
}

} // namespace

const char* methodName(Method method)
{
    switch (method) {
    case Method::Post: return "POST";
    case Method::Put: return "PUT";
    case Method::Patch: return "PATCH";
    case Method::Delete: return "DELETE";
    case Method::Get: break;
    }
    return "GET";
}

QString Request::line() const
{
    return QString::fromLatin1(methodName(method)) + u' ' + target();
}

QString Request::target() const
{
    QStringList pairs;
    for (const auto& [key, value] : query)
        pairs.append(percentEncoded(key) + u'=' + percentEncoded(value));
    return pairs.isEmpty() ? path : path + u'?' + pairs.join(u'&');
}

bool Request::isDryRun() const
{
    if (method != Method::Delete || body.isEmpty())
        return query.contains(std::pair(u"dryRun"_s, u"All"_s));
    JsonParser parser;
    const Result<JsonView> options = parser.parse(body);
    return options && (*options)["dryRun"].texts().contains(u"All");
}

QString collectionPath(const ApiResource& resource, const QString& ns)
{
    QString path = resource.group.isEmpty() ? u"/api"_s : u"/apis/"_s + percentEncoded(resource.group);
    path += u'/' + percentEncoded(resource.version);
    if (resource.namespaced && !ns.isEmpty())
        path += u"/namespaces/"_s + percentEncoded(ns);
    return path + u'/' + percentEncoded(resource.plural);
}

Result<QString> objectPath(const ApiResource& resource, const QString& ns, const QString& name)
{
    if (!isPathSegment(name))
        return Error{Error::Kind::Input, {}, u"\"%1\" cannot be the name of a %2"_s.arg(name, resource.kind)};
    if (resource.namespaced && !isPathSegment(ns))
        return Error{Error::Kind::Input, {}, u"\"%1\" cannot be the namespace of %2 %3"_s.arg(ns, resource.kind, name)};
    return QString(collectionPath(resource, ns) + u'/' + percentEncoded(name));
}

} // namespace tidewatch::kube

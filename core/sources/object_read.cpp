#include "core/sources/object_read.h"

#include <QJsonDocument>

namespace tidewatch {
namespace {

constexpr Source wholeObjects{.name = "object", .period = 5s, .deadline = 5s, .backsWrites = true};

Result<QJsonObject> decodeWholeObject(const QByteArray& body)
{
    const QJsonDocument document = QJsonDocument::fromJson(body);
    if (!document.isObject())
        return Error{.kind = Error::Kind::Server, .detail = u"the answer is not a JSON object"_s};
    return document.object();
}

Answer<QJsonObject> noSuchObject()
{
    return {{.error = Error{Error::Kind::NotFound}}, nullptr};
}

} // namespace

ObjectReader::ObjectReader(const Snapshot& snapshot, ObjectRef about, QList<Question>& wanted, QString version)
    : m_snapshot(snapshot)
    , m_about(std::move(about))
    , m_wanted(wanted)
    , m_version(std::move(version))
{
}

Answer<QJsonObject> ObjectReader::itself() const
{
    const std::optional<kube::ApiResource> resource = m_snapshot.served(m_about.group, m_about.kind);
    return resource ? get(*resource, m_about.ns, m_about.name) : noSuchObject();
}

Answer<QJsonObject> ObjectReader::get(const kube::ApiResource& resource, const QString& ns, const QString& name) const
{
    const Result<QString> path = kube::objectPath(resource, ns, name);
    return path && !ns.isEmpty() ? read({.path = *path}) : noSuchObject();
}

Answer<QJsonObject> ObjectReader::allNamed(const kube::ApiResource& resource, const QString& name) const
{
    return read({.path = kube::collectionPath(resource, {}), .query = {{u"fieldSelector"_s, "metadata.name=" + name}}});
}

Answer<QJsonObject> ObjectReader::read(const kube::Request& request) const
{
    const TypedKey<QJsonObject> key{{&wholeObjects, m_about.ns, request.target(), m_version}};
    Question question = key.question(m_about, request, decodeWholeObject);
    question.mayBeAbsent = true;
    m_wanted.append(question);
    return key.in(m_snapshot);
}

} // namespace tidewatch

#include "tests/sandbox/api.h"

namespace tidewatch::sandbox {
namespace {

QString fullKindOf(const Manifest& object)
{
    return object.apiVersion() + '/' + object.kind();
}

} // namespace

Api::Api(Connection& connection, Identity who, std::function<void(const Manifest&)> onWritten)
    : m_connection(&connection)
    , m_who(std::move(who))
    , m_onWritten(std::move(onWritten))
{
}

Api Api::withAgent(const QString& userAgent) const
{
    return {*m_connection, {m_who.token, userAgent}, m_onWritten};
}

Manifest Api::get(const QString& kind, const QString& ns, const QString& name) const
{
    return read(m_connection->pathOf(kind, ns, name));
}

Manifest Api::get(const Manifest& target) const
{
    return read(pathOf(target));
}

QList<Manifest> Api::list(const QString& kind, const QString& ns) const
{
    return itemsOf(send("GET", m_connection->pathOf(kind, ns)).orThrow());
}

Reply Api::create(Manifest object) const
{
    for (const char* field :
         {"uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp", "managedFields"})
        object.remove(QString("metadata.") + field);
    return write("POST", m_connection->pathOf(fullKindOf(object), object.ns()), object);
}

Reply Api::update(const Manifest& object) const
{
    return write("PUT", pathOf(object), object);
}

Reply Api::patch(const Manifest& target, const Manifest& changes) const
{
    return write("PATCH", pathOf(target), changes);
}

Reply Api::patchStatus(const Manifest& target, const QJsonObject& status) const
{
    return write("PATCH", pathOf(target) + "/status", Manifest().set("status", status));
}

Reply Api::edit(const Manifest& target, const std::function<void(Manifest&)>& change) const
{
    return rewrite(pathOf(target), change);
}

Reply Api::editStatus(const Manifest& target, const std::function<void(Manifest&)>& change) const
{
    return rewrite(pathOf(target) + "/status", change);
}

Reply Api::remove(const Manifest& target, const QJsonObject& options) const
{
    return send("DELETE", pathOf(target),
                Manifest(options).set("apiVersion", "v1").set("kind", "DeleteOptions").bytes());
}

Reply Api::bind(const Manifest& pod, const QString& nodeName) const
{
    Manifest binding(QJsonObject{{"apiVersion", "v1"}, {"kind", "Binding"}});
    binding.set("metadata.name", pod.name()).set("target.name", nodeName);
    return send("POST", pathOf(pod) + "/binding", binding.bytes());
}

Reply Api::send(const QByteArray& verb, const QString& path, const QByteArray& body,
                const QByteArray& contentType) const
{
    return m_connection->send(m_who, verb, path, body, contentType);
}

QString Api::pathOf(const Manifest& target) const
{
    return m_connection->pathOf(fullKindOf(target), target.ns(), target.name());
}

Reply Api::write(const QByteArray& verb, const QString& path, const Manifest& body) const
{
    const Reply reply = send(verb, path + "?fieldValidation=" + m_connection->fieldValidation, body.bytes(),
                             verb == "PATCH" ? "application/merge-patch+json" : "application/json");
    if (reply.ok() && m_onWritten)
        m_onWritten(reply.object);
    return reply;
}

Reply Api::rewrite(const QString& path, const std::function<void(Manifest&)>& change) const
{
    for (int attemptsLeft = 50;; --attemptsLeft) {
        Reply reply = send("GET", path);
        if (!reply.ok())
            return reply;
        change(reply.object);
        reply = write("PUT", path, reply.object);
        if (reply.code != 409 || attemptsLeft == 0)
            return reply;
    }
}

Manifest Api::read(const QString& path) const
{
    const Reply reply = send("GET", path);
    return reply.code == 404 ? Manifest() : reply.orThrow();
}

QList<Manifest> itemsOf(const Manifest& list)
{
    QList<Manifest> items = list.items("items");
    for (Manifest& item : items)
        item.set("apiVersion", list.apiVersion()).set("kind", list.kind().chopped(QLatin1String("List").size()));
    return items;
}

} // namespace tidewatch::sandbox

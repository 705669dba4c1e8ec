#include "tests/sandbox/connection.h"

#include "tests/sandbox/waiting.h"

#include <QJsonDocument>
#include <QNetworkAccessManager>
#include <QNetworkProxy>
#include <QNetworkReply>

#include <future>

namespace tidewatch::sandbox {
namespace {

QHash<QString, QString> builtInVersions()
{
    const QHash<QString, QStringList> groups{
        {"apps/v1", {"StatefulSet", "Deployment", "ReplicaSet", "DaemonSet"}},
        {"batch/v1", {"Job", "CronJob"}},
        {"policy/v1", {"PodDisruptionBudget"}},
        {"storage.k8s.io/v1", {"StorageClass", "VolumeAttachment", "CSIDriver"}},
        {"rbac.authorization.k8s.io/v1", {"Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"}},
        {"apiextensions.k8s.io/v1", {"CustomResourceDefinition"}}};
    QHash<QString, QString> versions;
    for (auto group = groups.begin(); group != groups.end(); ++group) {
        for (const QString& kind : group.value())
            versions.insert(kind, group.key());
    }
    return versions;
}

QNetworkAccessManager* directNetwork(QObject* parent)
{
    auto* network = new QNetworkAccessManager(parent);
    network->setProxy(QNetworkProxy::NoProxy);
    return network;
}

Reply replyFrom(QNetworkReply& response)
{
    Reply reply{.code = response.attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt()};
    if (response.isOpen())
        reply.body = response.readAll();
    reply.object = QJsonDocument::fromJson(reply.body).object();
    if (!reply.ok() && reply.object.isEmpty())
        reply.object.set("message", response.errorString());
    return reply;
}

} // namespace

QString Reply::message() const
{
    return request + " gave " + QString::number(code) + ": " + object.text("message");
}

Manifest Reply::orThrow() const
{
    if (!ok())
        throw Failure(message());
    return object;
}

Connection::Connection(QString server, const QString& caFile)
    : m_server(std::move(server))
    , m_anchor(new QObject)
    , m_apiVersions(builtInVersions())
{
    m_tls.setCaCertificates(QSslCertificate::fromPath(caFile));
    m_anchor->moveToThread(&m_thread);
    QObject::connect(&m_thread, &QThread::finished, m_anchor, &QObject::deleteLater);
    m_thread.start();
    runOnThread([this](QObject* parent) { m_network = directNetwork(parent); });
}

Connection::~Connection()
{
    close();
}

void Connection::close()
{
    m_thread.quit();
    m_thread.wait();
}

void Connection::runOnThread(const std::function<void(QObject*)>& work)
{
    QMetaObject::invokeMethod(
        m_anchor, [&] { work(m_anchor); }, Qt::BlockingQueuedConnection);
}

QNetworkRequest Connection::requestFor(const Identity& who, const QString& path) const
{
    QNetworkRequest request(QUrl(m_server + path));
    request.setSslConfiguration(m_tls);
    request.setAttribute(QNetworkRequest::Http2AllowedAttribute, false);
    request.setRawHeader("Authorization", "Bearer " + who.token.toUtf8());
    request.setRawHeader("User-Agent", who.userAgent.toUtf8());
    request.setRawHeader("Accept", "application/json");
    request.setRawHeader("Accept-Encoding", "identity");
    return request;
}

Reply Connection::send(const Identity& who, const QByteArray& verb, const QString& path, const QByteArray& body,
                       const QByteArray& contentType)
{
    QNetworkRequest request = requestFor(who, path);
    request.setRawHeader("Content-Type", contentType);
    request.setTransferTimeout(int(std::chrono::milliseconds(patience).count()));
    const auto answer = std::make_shared<std::promise<Reply>>();
    std::future<Reply> pending = answer->get_future();
    runOnThread([&](QObject*) {
        QNetworkReply* response = m_network->sendCustomRequest(request, verb, body);
        QObject::connect(response, &QNetworkReply::finished, response, [response, answer] {
            response->deleteLater();
            answer->set_value(replyFrom(*response));
        });
    });
    Reply reply = pending.get();
    reply.request = QString::fromLatin1(verb) + ' ' + path;
    return reply;
}

void Connection::stream(const Identity& who, const QString& path, const std::function<void(const QByteArray&)>& onLine,
                        const std::function<void()>& onEnd)
{
    runOnThread([&](QObject* parent) {
        // One manager opens at most six connections, so each stream has its own.
        QNetworkAccessManager* network = directNetwork(parent);
        QNetworkReply* response = network->get(requestFor(who, path));
        QObject::connect(response, &QNetworkReply::readyRead, parent, [response, onLine] {
            while (response->canReadLine())
                onLine(response->readLine());
        });
        QObject::connect(response, &QNetworkReply::finished, parent, [network, onEnd] {
            network->deleteLater();
            onEnd();
        });
    });
}

void Connection::learnKind(const QString& kind, const QString& apiVersion)
{
    const QMutexLocker lock(&m_kindsMutex);
    if (!m_apiVersions.contains(kind))
        m_apiVersions.insert(kind, apiVersion);
}

QString Connection::pathOf(const QString& kind, const QString& ns, const QString& name) const
{
    const QMutexLocker lock(&m_kindsMutex);
    const QString apiVersion = kind.contains('/') ? kind.section('/', 0, -2) : m_apiVersions.value(kind, "v1");
    QString path = (apiVersion.contains('/') ? "/apis/" : "/api/") + apiVersion;
    if (!ns.isEmpty())
        path += "/namespaces/" + ns;
    path += '/' + pluralOf(kind.section('/', -1));
    return name.isEmpty() ? path : path + '/' + name;
}

QString pluralOf(const QString& kind)
{
    QString singular = kind.toLower();
    if (singular == "endpoints")
        return singular;
    if (singular.endsWith('y'))
        return singular.chopped(1) + "ies";
    return singular + (singular.endsWith('s') || singular.endsWith("sh") ? "es" : "s");
}

} // namespace tidewatch::sandbox

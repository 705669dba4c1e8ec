#include "core/session/cluster_origin.h"

#include "core/base/log.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/operators/catalogue.h"
#include "core/replay/recording_writer.h"
#include "core/rules/clusters/outline.h"

#include <QJsonDocument>
#include <QUrl>

namespace tidewatch {
namespace {

// With no change at all, verdicts still age and the time of last contact moves.
constexpr Duration idlePeriod = 1s;

Mirror::Options mirrorOptions(const kube::Endpoint& endpoint, const SessionOptions& options)
{
    QStringList namespaces = options.allNamespaces ? QStringList() : options.namespaces;
    if (namespaces.isEmpty() && !options.allNamespaces && !endpoint.contextNamespace.isEmpty())
        namespaces = {endpoint.contextNamespace};
    namespaces.removeDuplicates();
    return {namespaces, endpoint.contextNamespace, options.watch ? kube::Follow::Watch : kube::Follow::ListOnce,
            options.recording.get(), !options.watch};
}

/// A recording has to begin before the mirror tells it anything.
kube::Client& recorded(kube::Client& client, const SessionOptions& options)
{
    if (options.recording)
        options.recording->begin(client.endpoint().context, client.endpoint().server,
                                 [&client] { return client.serverNow(); });
    return client;
}

Result<QJsonObject> decodeWholeObject(const QByteArray& body)
{
    const QJsonDocument document = QJsonDocument::fromJson(body);
    if (!document.isObject())
        return Error{.kind = Error::Kind::Server, .detail = u"The server's answer is not an object."_s};
    return masked(document.object());
}

} // namespace

LiveCluster::LiveCluster(const kube::Endpoint& endpoint, const SessionOptions& options, const WriteGate& gate)
    : client(endpoint, options.timings)
    , mirror(recorded(client, options), standardCatalogue(), mirrorOptions(endpoint, options))
    , survey(client, mirror.store())
    , asker(mirror.store(),
            {.send = [this, &gate](const Question::Request& request, kube::Client::Done done) -> Result<kube::CallPtr> {
                 if (const auto* write = std::get_if<kube::Write>(&request))
                     return gate.send(client, *write, mirror.snapshot(), kube::RunMode::DryRun, std::move(done));
                 return client.send(std::get<kube::Request>(request), std::move(done));
             },
             .now = [this] { return client.serverNow(); }})
    , reviewer(client, gate)
{
}

ClusterOrigin::ClusterOrigin(SessionOptions options, WriteGate& gate, QObject* parent)
    : Origin(parent)
    , m_options(std::move(options))
    , m_gate(gate)
{
}

ClusterOrigin::~ClusterOrigin()
{
    if (m_options.recording && m_live)
        m_options.recording->tick();
}

void ClusterOrigin::start()
{
    const Result<kube::Endpoint> endpoint = kube::resolveEndpoint(m_options.connection);
    if (!endpoint) {
        m_configError = endpoint.error();
        return;
    }
    qCInfo(requestLog).noquote() << printable(u"Tidewatch " TIDEWATCH_VERSION " connects context %1 to %2"_s.arg(
        endpoint->context, QUrl(endpoint->server).toString(QUrl::RemoveUserInfo | QUrl::RemoveQuery)));
    m_live = std::make_unique<LiveCluster>(*endpoint, m_options, m_gate);
    m_identity = identityOf(*endpoint);
    rereadMarks();
    m_live->mirror.setOtherResources(m_options.otherResources);
    connect(&m_live->client, &kube::Client::loginOutput, this, &Origin::loginOutput);
    connect(&m_live->client, &kube::Client::loginFinished, this, &Origin::loginFinished);
    connect(&m_live->mirror, &Mirror::otherResourceRefused, this, &Origin::otherResourceRefused);
    connect(&m_live->mirror, &Mirror::changed, this, &ClusterOrigin::changed);
    connect(&m_live->survey, &Survey::finished, this, &ClusterOrigin::changed);
    connect(&m_live->asker, &Asker::replied, this,
            [this](const Question& question, const Result<kube::Response>& reply) {
                if (m_options.recording)
                    m_options.recording->answered(question, reply);
                changed();
            });
}

void ClusterOrigin::changed()
{
    // Someone is waiting for the first result, and for each answer of a scan that does not watch.
    const bool urgent = !m_options.watch || (!m_loaded && m_live->mirror.loading().isEmpty());
    emit due(urgent ? 0ms : coalescingPeriod);
}

Connection ClusterOrigin::catchUp()
{
    if (!m_live)
        return {.phase = Connection::Phase::Failed, .error = m_configError, .context = m_options.connection.context};
    const ObjectPtr system = m_live->mirror.snapshot().find({.kind = u"Namespace"_s, .name = u"kube-system"_s});
    if (system && std::exchange(m_identity.uid, system->uid) != system->uid)
        rereadMarks();

    Connection connection = describeConnection();
    m_loaded |= connection.phase == Connection::Phase::Live || connection.phase == Connection::Phase::Stale;
    if (m_options.recording && m_loaded)
        m_options.recording->loaded(connection.serverVersion);
    if (m_options.recording)
        m_options.recording->tick();
    emit due(idlePeriod);
    return connection;
}

Connection ClusterOrigin::describeConnection() const
{
    using enum Connection::Phase;
    const kube::Client& client = m_live->client;
    const Mirror& mirror = m_live->mirror;
    Connection connection{.context = client.endpoint().context,
                          .server = client.endpoint().server,
                          .serverVersion = mirror.serverVersion(),
                          .insecure = client.endpoint().insecure,
                          .loading = mirror.loading(),
                          .listed = m_loaded ? QMap<QString, qsizetype>() : mirror.listed(),
                          .lastContact = client.lastContact(),
                          .clockOffset = client.clockOffset(),
                          .cluster = m_identity,
                          .watched = m_options.watch};
    if ((connection.error = mirror.failure()))
        connection.phase = Failed;
    else if (!mirror.isDiscovered())
        connection.phase = Connecting;
    else if (!m_loaded && !connection.loading.isEmpty())
        connection.phase = Loading;
    else if ((connection.error = mirror.staleness()))
        connection.phase = Stale;
    else
        connection.phase = Live;
    return connection;
}

PartReports ClusterOrigin::outline(Time now)
{
    if (!m_outline && m_live && m_options.watch && m_live->mirror.isDiscovered() && !m_live->mirror.failure()
        && !m_live->mirror.isLoadingClusters())
        m_outline = outlineClusters(m_live->mirror.snapshot(), now);
    return m_outline.value_or(PartReports());
}

void ClusterOrigin::want(const QString& owner, const QList<Question>& questions)
{
    QList<Question> allowed = questions;
    allowed.removeIf([this](const Question& question) { return question.isDryRun() && m_gate.isReadOnly(); });
    m_sharedAnswers |= m_live->asker.want(owner, allowed);
}

int ClusterOrigin::unanswered() const
{
    return m_live ? m_live->asker.unanswered() + (m_live->survey.isPending() ? 1 : 0) : 0;
}

Result<kube::CallPtr> ClusterOrigin::readObject(const ObjectRef& object, const Deliver<QJsonObject>& reply)
{
    if (!m_live)
        return m_configError;
    const std::optional<kube::ApiResource> resource = m_live->mirror.snapshot().served(object.group, object.kind);
    const Result<QString> path = resource
        ? kube::objectPath(*resource, object.ns, object.name)
        : Error{.kind = Error::Kind::NotFound, .detail = u"The kind %1 is not watched."_s.arg(object.kind)};
    if (!path)
        return path.error();
    return m_live->client.send({.path = *path, .doing = "reading " + object.path()},
                               [reply](const Result<kube::Response>& response) {
                                   reply(response ? decodeWholeObject(response->body) : response.error());
                               });
}

Result<kube::CallPtr> ClusterOrigin::readEvents(const ObjectRef& object, const Deliver<EventList>& reply)
{
    if (!m_live)
        return m_configError;
    const kube::Request request{.path = kube::collectionPath({{}, u"v1"_s, u"events"_s, u"Event"_s}, object.ns),
                                .query = {{u"fieldSelector"_s, "involvedObject.uid=" + object.uid}},
                                .doing = "listing the events of " + object.path()};
    return m_live->client.send(request, [reply](const Result<kube::Response>& response) {
        reply(response ? decodeEvents(response->body) : response.error());
    });
}

void ClusterOrigin::rereadMarks()
{
    if (m_live)
        m_gate.obeyMarks({m_options.connection, m_live->client.endpoint().context, m_identity});
}

} // namespace tidewatch

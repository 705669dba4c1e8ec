#include "tests/kube/harness.h"

namespace tidewatch::testing {
namespace {

QString identityOf(const JsonView& object)
{
    return object["metadata"]["uid"].text() + '/' + object["metadata"]["resourceVersion"].text();
}

} // namespace

kube::Timings quickTimings()
{
    return {.connect = 2min, .catchUp = 100ms, .firstBackoff = 10ms, .longestBackoff = 100ms, .poll = 50ms};
}

sandbox::Outcome TestServer::startBare(sandbox::Options options)
{
    options.crds = sandbox::Crds::None;
    return start(options);
}

QString TestServer::cluster(int relayPort) const
{
    return u"server: 'https://127.0.0.1:%1', certificate-authority: '%2'"_s.arg(relayPort ? relayPort : port())
        .arg(caFile());
}

kube::Endpoint TestServer::endpoint(int relayPort) const
{
    return endpointOf(cluster(relayPort), u"token: '%1'"_s.arg(token()));
}

void TestServer::put(const QString& ns, const QString& name, const QString& value) const
{
    const auto map = fixtures::Manifest("v1", "ConfigMap", ns, name).set("data.value", value);
    sandbox::Reply reply = api().create(map);
    if (reply.code == 404) {
        api().create({"v1", "Namespace", {}, ns}).orThrow();
        reply = api().create(map);
    } else if (reply.code == 409) {
        reply = api().patch(map, fixtures::Manifest().set("data.value", value));
    }
    reply.orThrow();
}

void TestServer::erase(const QString& ns, const QString& name) const
{
    if (const sandbox::Reply reply = api().remove({"v1", "ConfigMap", ns, name}); reply.code != 404)
        reply.orThrow();
}

QMap<QString, QString> TestServer::freshList(const QString& ns) const
{
    QMap<QString, QString> objects;
    for (const fixtures::Manifest& map : api().list("ConfigMap", ns))
        objects.insert(map.name(), map.uid() + '/' + map.resourceVersion());
    return objects;
}

kube::Endpoint endpointOf(const QString& cluster, const QString& user)
{
    const Result<kube::Endpoint> endpoint = Scratch().resolve(cluster, user);
    if (!endpoint)
        throw sandbox::Failure(endpoint.error().message());
    return *endpoint;
}

kube::Endpoint endpointOf(const sandbox::FaultProxy& proxy)
{
    return endpointOf(u"server: '%1'"_s.arg(proxy.url()));
}

QList<Result<kube::Response>> askAll(kube::Client& client, const QList<kube::Request>& requests)
{
    QList<Result<kube::Response>> responses;
    std::vector<kube::CallPtr> calls;
    for (const kube::Request& request : requests)
        calls.push_back(client.send(request, [&](const Result<kube::Response>& answer) { responses.append(answer); }));
    sandbox::await("the client's answers", [&] { return responses.size() == requests.size(); });
    return responses;
}

Result<kube::Response> ask(kube::Client& client, const kube::Request& request)
{
    return askAll(client, {request}).first();
}

QString outcomeText(const Result<kube::Response>& response)
{
    return response ? QString::number(response->code) : response.error().message() + " | " + response.error().hint;
}

Store::Store(kube::Client& client, const QString& ns, kube::Follow follow)
    : Store(client, kube::Collection{configMaps, ns}, follow)
{
}

Store::Store(kube::Client& client, const kube::Collection& collection, kube::Follow follow)
    : m_call(kube::reflect(client, collection, follow, *this))
{
}

void Store::listItem(const JsonView& object)
{
    m_staged.insert(object["metadata"]["name"].text(), identityOf(object));
}

void Store::listFinished()
{
    objects = m_staged;
    live = true;
    ++lists;
}

void Store::watchEvent(Event event, const JsonView& object)
{
    ++events;
    if (event == Event::Deleted)
        objects.remove(object["metadata"]["name"].text());
    else
        objects.insert(object["metadata"]["name"].text(), identityOf(object));
}

void Store::interrupted(const Error& cause)
{
    live = false;
    interruptions.append(cause);
}

void Store::resumed()
{
    live = true;
    polled = false;
}

} // namespace tidewatch::testing

#include "app/plugin/console.h"
#include "app/plugin/fix_target.h"
#include "core/kube/client.h"

#include <QEventLoop>

namespace tidewatch::plugin {
namespace {

/// The lists in which the object, or what it holds, would stand.
QList<kube::Request> searchesFor(const ObjectRef& named)
{
    const auto search = [](const kube::ApiResource& resource, const QString& selector) {
        return kube::Request{.path = kube::collectionPath(resource, {}),
                             .query = {{u"fieldSelector"_s, selector}},
                             .doing = "listing " + resource.plural};
    };
    // A pod that has no node may be waiting for a disk on this one.
    if (const kube::ApiResource pods{{}, u"v1"_s, u"pods"_s, u"Pod"_s}; named.kind == "Node"_L1)
        return {search(pods, "spec.nodeName=" + named.name), search(pods, u"spec.nodeName="_s)};
    QList<kube::Request> searches;
    for (const Resource* resource : resourcesNamed(named)) {
        for (const QString& version : resource->versions)
            searches.append(
                search({resource->group, version, resource->plural, resource->apiKind}, "metadata.name=" + named.name));
    }
    return searches;
}

Result<QStringList> namespacesFound(kube::Client& client, const QList<kube::Request>& searches)
{
    QStringList namespaces;
    std::optional<Error> failure;
    QEventLoop loop;
    qsizetype open = searches.size();
    std::vector<kube::CallPtr> calls;
    for (const kube::Request& search : searches) {
        calls.push_back(client.send(search, [&](const Result<kube::Response>& reply) {
            JsonParser parser;
            const Result<JsonView> list = reply ? parser.parse(reply->body) : Result<JsonView>(reply.error());
            if (!list && !list.failedWith(Error::Kind::NotFound))
                failure = list.error();
            for (const JsonView& item : list ? (*list)["items"].items() : QList<JsonView>()) {
                const JsonView own = item["metadata"]["namespace"];
                namespaces.append((own ? own : item["spec"]["claimRef"]["namespace"]).text());
            }
            if (--open == 0)
                loop.quit();
        }));
    }
    loop.exec();
    if (failure)
        return *failure;
    namespaces.removeAll(QString());
    namespaces.removeDuplicates();
    return namespaces;
}

} // namespace

Result<SessionOptions> narrowedTo(const ObjectRef& named, SessionOptions options)
{
    if (options.readsFiles() || options.allNamespaces || !options.namespaces.isEmpty())
        return options;
    const Result<kube::Endpoint> endpoint = kube::resolveEndpoint(options.connection);
    if (!endpoint)
        return endpoint.error();
    if (!endpoint->contextNamespace.isEmpty() && resourcesNamed(named).first()->scope == Resource::Scope::Namespaced)
        return options;

    kube::Client client(*endpoint, options.timings);
    QObject::connect(&client, &kube::Client::loginOutput, [](const QString& text) {
        for (const QString& line : text.split(u'\n', Qt::SkipEmptyParts))
            err().print({line});
    });
    const Result<QStringList> found = namespacesFound(client, searchesFor(named));
    if (found.failedWith(Error::Kind::Network) || found.failedWith(Error::Kind::Credentials))
        return found.error();
    // Each namespace takes a list of every kind, so past a few, one list of all is cheaper.
    constexpr qsizetype mostNamespaces = 5;
    if (found && !found->isEmpty() && found->size() <= mostNamespaces)
        options.namespaces = *found;
    else
        options.allNamespaces = true;
    return options;
}

} // namespace tidewatch::plugin

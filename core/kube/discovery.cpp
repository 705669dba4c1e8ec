#include "core/kube/discovery.h"

#include "core/kube/failures.h"

namespace tidewatch::kube {
namespace {

class DiscoveryCall : public Call {
public:
    DiscoveryCall(Client& client, std::function<bool(const QString&)> wanted,
                  std::function<void(Result<Discovery>)> done)
        : m_client(client)
        , m_wanted(std::move(wanted))
        , m_done(std::move(done))
    {
        ask(u"/apis"_s, u"connecting to "_s + client.endpoint().context, "groups",
            [this](const Result<JsonView>& answer) { readGroups(answer); });
    }

private:
    using Reader = std::function<void(const Result<JsonView>&)>;

    /// `reader` gets an answer that has the member `proof`, or an error.
    void ask(const QString& path, const QString& doing, const char* proof, const Reader& reader)
    {
        ++m_pending;
        m_calls.push_back(m_client.send({.path = path, .doing = doing}, [=, this](const Result<Response>& response) {
            Result<JsonView> answer = response ? m_parser.parse(response->body) : response.error();
            if (response && (!answer || !(*answer)[proof])) {
                Error error = strangeAnswer(u"something other than a description of the Kubernetes API"_s);
                error.doing = doing;
                answer = error;
            }
            reader(answer);
            if (--m_pending == 0)
                finish();
        }));
    }

    void readGroups(const Result<JsonView>& answer)
    {
        if (!answer) {
            m_failure = answer.error();
            return;
        }
        if (m_wanted({})) {
            ask(u"/version"_s, u"reading the server's version"_s, "gitVersion",
                [this](const Result<JsonView>& version) {
                    m_found.serverVersion = version ? (*version)["gitVersion"].text() : QString();
                });
            askAbout({}, u"v1"_s);
        }
        for (const JsonView& group : (*answer)["groups"].items()) {
            const QString name = group["name"].text();
            if (name.isEmpty() || !m_wanted(name))
                continue;
            QStringList versions = group["versions"].map([](const JsonView& item) { return item["version"].text(); });
            versions.prepend(group["preferredVersion"]["version"].text());
            versions.removeAll(QString());
            versions.removeDuplicates();
            for (const QString& version : std::as_const(versions))
                askAbout(name, version);
        }
    }

    void askAbout(const QString& group, const QString& version)
    {
        const ApiResource api{.group = group, .version = version};
        const qsizetype slot = m_byVersion.size();
        m_byVersion.emplace_back();
        // The path of a collection with no name ends with a slash.
        ask(collectionPath(api, {}).chopped(1), u"reading the resources of "_s + api.apiVersion(), "groupVersion",
            [this, api, slot](const Result<JsonView>& answer) {
                if (answer)
                    m_byVersion[slot] = resourcesIn(*answer, api);
                else
                    m_found.failedGroups.insert(api.group, answer.error());
            });
    }

    static QList<ApiResource> resourcesIn(const JsonView& list, const ApiResource& api)
    {
        QList<ApiResource> resources;
        for (const JsonView& item : list["resources"].items()) {
            const bool listable = !item["verbs"] || item["verbs"].texts().contains(u"list");
            if (const QString plural = item["name"].text(); listable && !plural.contains(u'/'))
                resources.append({api.group, api.version, plural, item["kind"].text(), item["namespaced"].boolean()});
        }
        return resources;
    }

    void finish()
    {
        for (const QList<ApiResource>& resources : std::as_const(m_byVersion))
            m_found.resources += resources;
        const auto done = std::move(m_done);
        done(m_failure ? Result<Discovery>(*m_failure) : m_found);
    }

    Client& m_client; // used only in its own callbacks
    std::function<bool(const QString&)> m_wanted;
    std::function<void(Result<Discovery>)> m_done;
    JsonParser m_parser;
    std::vector<CallPtr> m_calls;
    int m_pending = 0;
    QList<QList<ApiResource>> m_byVersion;
    Discovery m_found;
    std::optional<Error> m_failure;
};

} // namespace

CallPtr discover(Client& client, const QStringList& groups, std::function<void(Result<Discovery>)> done)
{
    return discoverWhere(
        client, [groups](const QString& group) { return group.isEmpty() || groups.contains(group); }, std::move(done));
}

CallPtr discoverWhere(Client& client, std::function<bool(const QString&)> wanted,
                      std::function<void(Result<Discovery>)> done)
{
    return std::make_unique<DiscoveryCall>(client, std::move(wanted), std::move(done));
}

} // namespace tidewatch::kube

#include "tests/bench/server.h"

#include "tests/bench/estate.h"
#include "tests/sandbox/backends/backends.h"
#include "tests/sandbox/creator.h"

#include <QFileInfo>
#include <QJsonDocument>

#include <future>

namespace tidewatch::bench {
namespace {

using namespace sandbox;

constexpr char factsFile[] = "/bench.json";

void fill(const Sandbox& sandbox, int clusters)
{
    constexpr int fillers = 4;
    std::atomic_int next = 0;
    std::vector<std::future<void>> running;
    running.reserve(fillers);
    for (int filler = 0; filler < fillers; ++filler) {
        running.push_back(std::async(std::launch::async, [&] {
            Creator creator(sandbox.api(), false);
            for (int index = next++; index < clusters; index = next++) {
                creator.create(objectsOfCluster(index));
                if (index % 100 == 0)
                    qInfo("Filling the sandbox: cluster %d of %d", index, clusters);
            }
        }));
    }
    for (std::future<void>& filler : running)
        filler.get();
}

/// Who read what, and no bodies: logging those would slow the writes that the benchmark makes.
QJsonArray auditReads()
{
    return fixtures::jsonArray(QString(R"([{"level": "Metadata", "users": ["%1"], "verbs": ["get", "list", "watch"],
        "omitStages": ["ResponseStarted", "ResponseComplete"]}])")
                                   .arg(productUser));
}

} // namespace

QStringList sixLists()
{
    return {"/apis/pingcap.com/v1alpha1/tidbclusters", "/apis/apps/v1/statefulsets", "/api/v1/pods", "/api/v1/services",
            "/api/v1/persistentvolumeclaims",          "/api/v1/persistentvolumes"};
}

Server::Server(int clusters)
    : m_sandbox(std::make_unique<Sandbox>())
{
    m_sandbox->start({.auditRules = auditReads()}).orThrow();
    m_sandbox->create(sharedObjects()).orThrow();
    // The kubelet's stand-in would have thousands of pods on each node to report, and be the slowest part.
    m_sandbox->backends().misbehave(Backend::Kubelet, Misbehaviour::Refuse);
    fill(*m_sandbox, clusters);

    m_folder = QFileInfo(m_sandbox->kubeconfig()).path();
    m_facts = QJsonObject{{"address", m_sandbox->server()}, {"token", m_sandbox->token()}, {"clusters", clusters}};
    QFile facts(m_folder + factsFile);
    if (!facts.open(QIODevice::WriteOnly) || facts.write(m_facts.bytes()) < 0)
        throw Failure("Cannot write " + facts.fileName());
}

Server::Server(const QString& folder)
    : m_folder(folder)
    , m_facts(QJsonDocument::fromJson(contentOf(folder + factsFile)).object())
{
}

QStringList Server::curl() const
{
    // The server indents its answers for a client that calls itself curl, which doubles them.
    return {"curl",
            "--no-progress-meter",
            "--fail",
            "--user-agent",
            "bench",
            "--cacert",
            caFile(),
            "--header",
            "Authorization: Bearer " + token()};
}

qint64 Server::requestsSoFar() const
{
    return contentOf(m_folder + "/audit.log").count('\n');
}

} // namespace tidewatch::bench

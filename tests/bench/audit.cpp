#include "tests/bench/corpus.h"
#include "tests/bench/estate.h"
#include "tests/bench/parts.h"
#include "tests/bench/programs.h"

#include <QJsonDocument>
#include <QUuid>

namespace tidewatch::bench {
namespace {

constexpr qint64 logBytes = 1'000'000'000;

enum class Logged { Read, Patch, EmptyPatch };

/// Of twenty requests, sixteen are reads, three change a Service, and one patches it with nothing.
Logged kindOfRequest(int number)
{
    constexpr int round = 20;
    return number % round == 0 ? Logged::EmptyPatch : number % 5 == 0 ? Logged::Patch : Logged::Read;
}

QByteArray loggedEvent(int number, const Served& service)
{
    const Logged kind = kindOfRequest(number);
    const QByteArray ns = namespaceOfCluster(service.cluster).toUtf8();
    const QByteArray name = nameOfCluster(service.cluster).toUtf8() + "-tidb";
    const QByteArray user = "system:serviceaccount:" + ns + ":operator";
    const QByteArray time = fixtures::now().addMSecs(number * 10LL).toString(Qt::ISODateWithMs).toUtf8();
    QByteArray bodies;
    if (kind != Logged::Read) {
        const QByteArray patch = kind == Logged::Patch ? R"({"metadata":{"labels":{"at":")" + time + R"("}}})" : "{}";
        const QByteArray version = R"("resourceVersion":")";
        bodies = R"("requestObject":)" + patch + R"(,"responseObject":)"
            + QByteArray(service.json).replace(version, version + QByteArray::number(number)) + ',';
    }
    return R"({"kind":"Event","apiVersion":"audit.k8s.io/v1","level":")"
        + QByteArray(kind == Logged::Read ? "Metadata" : "RequestResponse") + R"(","auditID":")"
        + QUuid::createUuid().toByteArray(QUuid::WithoutBraces)
        + R"(","stage":"ResponseComplete","requestURI":"/api/v1/namespaces/)" + ns + "/services/" + name
        + R"(","verb":")" + (kind == Logged::Read ? "get" : "patch") + R"(","user":{"username":")" + user
        + R"(","groups":["system:serviceaccounts","system:authenticated"]},"sourceIPs":["10.0.0.7"],)"
        + R"("userAgent":"operator/v1.7.0","objectRef":{"resource":"services","namespace":")" + ns + R"(","name":")"
        + name + R"(","apiVersion":"v1"},"responseStatus":{"metadata":{},"code":200},)" + bodies
        + R"("requestReceivedTimestamp":")" + time + R"(","stageTimestamp":")" + time
        + R"(","annotations":{"authorization.k8s.io/decision":"allow","authorization.k8s.io/reason":"RBAC: allowed"}})"
        + '\n';
}

/// Returns the number of empty patches in it.
int writeLog(const QString& path, const Server& server)
{
    QList<Served> services = corpusOf(server);
    services.removeIf([](const Served& object) {
        return object.kind != "Service" || !object.json.contains(nameOfCluster(object.cluster).toUtf8() + "-tidb\",");
    });
    QFile log(path);
    require(log.open(QIODevice::WriteOnly), "to write " + path);
    int emptyPatches = 0;
    for (int number = 0; log.pos() < logBytes; ++number) {
        require(log.write(loggedEvent(number, services.at(number / 20 % services.size()))) > 0, "room for " + path);
        emptyPatches += kindOfRequest(number) == Logged::EmptyPatch ? 1 : 0;
    }
    return emptyPatches;
}

} // namespace

void measureAudit(const Server& server)
{
    const QString log = scratchFile("audit.log");
    const QString answer = scratchFile("answer");
    const int emptyPatches = writeLog(log, server);
    const QStringList jq{"jq", "-c", R"(select(.verb == "patch" and .requestObject == {}) | .objectRef)", log};
    const QStringList audit{built("kubectl-tidewatch"), "audit", "-o", "json", log};

    costOf(jq, answer);
    require(sandbox::contentOf(answer).count('\n') == emptyPatches, "jq to find every empty patch");
    costOf(audit, answer);
    int counted = 0;
    const fixtures::Manifest report = QJsonDocument::fromJson(sandbox::contentOf(answer)).object();
    for (const fixtures::Manifest& finding : report.items("findings"))
        counted += finding.number("count");
    require(counted == emptyPatches, "audit to find every empty patch, and nothing else");

    const QList<Cost> costs = medianCosts({jq, audit}, 3);
    QFile::remove(log);
    const double lead = costs[0].time / costs[1].time;
    printFigure("`jq` picking the empty patches out of a 1 GB audit log", show(costs[0]));
    printTarget("`audit` on it", QString("%1; %2 times as fast").arg(show(costs[1])).arg(lead, 0, 'f', 1),
                "10 times, 200 MiB", lead >= 10 && costs[1].mebibytes < 200);
}

} // namespace tidewatch::bench

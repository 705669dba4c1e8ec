#include "tests/bench/estate.h"
#include "tests/bench/parts.h"
#include "tests/bench/programs.h"

namespace tidewatch::bench {
namespace {

QStringList inFirstNamespace(const Server& server)
{
    return {"--kubeconfig", server.kubeconfig(), "--namespace", namespaceOfCluster(1)};
}

QStringList explainOn(const Server& server)
{
    return QStringList{built("kubectl-tidewatch"), "explain", "tc/" + nameOfCluster(1)} + inFirstNamespace(server);
}

qsizetype listsOfVolumes(const Server& server)
{
    return sandbox::contentOf(server.folder() + "/audit.log").count(R"(/persistentvolumes?limit=500")");
}

} // namespace

void measureOneDatabase(const Server& server)
{
    const Server small(server.clusters() / 10);
    const QString place = inFirstNamespace(server).join(' ');
    const QStringList describe{
        "sh", "-c",
        QString("kubectl describe %1 tidbcluster/%2 && kubectl describe %1 pods,pvc -l app.kubernetes.io/instance=%2")
            .arg(place, nameOfCluster(1))};
    const QList<Cost> costs = medianCosts({explainOn(small), explainOn(server), describe}, 7);
    const double growth = costs[1].time / costs[0].time;
    printTarget("`explain` of one database, among 1,000 against among 100",
                QString("%1, %2 times as long").arg(show(costs[1].time)).arg(growth, 0, 'f', 1), "1.5 times",
                growth <= 1.5);
    printTarget("`kubectl describe` of its resource, pods and claims", show(costs[2].time), "slower than `explain`",
                costs[1].time < costs[2].time);

    const QString claim = QString("tikv-%1-tikv-3").arg(nameOfCluster(0));
    const qsizetype before = listsOfVolumes(small);
    Running fix(
        QStringList{built("kubectl-tidewatch"), "fix", "pvc/" + claim, "--action", "delete-claim", "--confirm", claim}
        + inFirstNamespace(small));
    sandbox::await("the claim to be deleted", [&] {
        costOf(small.curl() << small.address() + "/api/v1/namespaces/" + namespaceOfCluster(0)
                       + "/persistentvolumeclaims",
               scratchFile("claims.json"));
        const QByteArray claims = sandbox::contentOf(scratchFile("claims.json"));
        return claims.contains("deletionTimestamp") || !claims.contains('"' + claim.toUtf8() + '"');
    });
    const qsizetype lists = listsOfVolumes(small) - before;
    printTarget("One fix", QString("lists of all volumes: %1").arg(lists), "1", lists == 1);
}

} // namespace tidewatch::bench

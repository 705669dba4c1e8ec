#include "tests/bench/parts.h"
#include "tests/bench/programs.h"
#include "tests/sandbox/proxy/fault_proxy.h"
#include "tests/sandbox/proxy/relay.h"

#include <QJsonDocument>
#include <QUrl>

namespace tidewatch::bench {
namespace {

using namespace std::chrono_literals;

/// `cluster` is the fields of a kubeconfig's cluster.
Cost costOfScanThrough(const Server& server, const QString& cluster, const QStringList& flags = {})
{
    writeFile(scratchFile("link-kubeconfig"),
              QString("current-context: c\ncontexts: [{name: c, context: {cluster: c, user: u}}]\nclusters: [{name: c, "
                      "cluster: {%1}}]\nusers: [{name: u, user: {token: '%2'}}]\n")
                  .arg(cluster, server.token())
                  .toUtf8());
    const Cost cost = costOf(
        QStringList{built("kubectl-tidewatch"), "scan", "-o", "json", "--kubeconfig", scratchFile("link-kubeconfig")}
            + flags,
        scratchFile("report.json"));
    checkReport(scratchFile("report.json"), server.clusters());
    return cost;
}

} // namespace

void measureLinks(const Server& server)
{
    const int port = QUrl(server.address()).port();
    sandbox::Relay relay(port);
    relay.slowDown(20'000'000, 50ms);
    const QString slow
        = QString("server: 'https://127.0.0.1:%1', certificate-authority: '%2'").arg(relay.port()).arg(server.caFile());
    const Cost compressed = costOfScanThrough(server, slow);
    const Cost plain = costOfScanThrough(server, slow + ", disable-compression: true");
    printFigure("`scan` over 20 Mbit/s with a round trip of 50 ms (one run)",
                QString("%1; %2 without compression").arg(show(compressed.time), show(plain.time)));

    sandbox::FaultProxy gateway({.upstreamPort = port, .token = server.token().toUtf8()});
    gateway.limitWatches(10, sandbox::Fault::throttle(1));
    costOfScanThrough(server, QString("server: '%1'").arg(gateway.url()), {"--watch-for", "10s"});
    const bool complete = QJsonDocument::fromJson(sandbox::contentOf(scratchFile("report.json")))["complete"].toBool();
    printTarget("`scan --watch-for` through a gateway that allows ten watches", complete ? "complete" : "incomplete",
                "complete", complete);
}

} // namespace tidewatch::bench

#include "tests/bench/estate.h"
#include "tests/bench/parts.h"
#include "tests/bench/programs.h"

#include <QJsonDocument>

#include <future>

namespace tidewatch::bench {
namespace {

using namespace std::chrono_literals;
using fixtures::Manifest;

constexpr int changesPerSecond = 500;
constexpr std::chrono::seconds busySpan = 30s;

/// Each call changes one object, going round the clusters and then round the kinds.
class Churn {
public:
    explicit Churn(const Server& server)
        : m_clusters(server.clusters())
        , m_connection(server.address(), server.caFile())
        , m_api(m_connection, {server.token(), "churn"})
    {
    }

    void change(int number) const
    {
        // A step that shares no factor with the count visits every cluster, and hardly any namespace twice running.
        const int index = int(qint64(number) * 37 % m_clusters);
        const QString ns = namespaceOfCluster(index);
        const QString name = nameOfCluster(index);
        const QString claim = "tikv-" + name + "-tikv-0";
        const QList<Manifest> targets{{"v1", "Pod", ns, name + "-tikv-0"},
                                      {"v1", "Service", ns, name + "-tikv-peer"},
                                      {"v1", "PersistentVolumeClaim", ns, claim},
                                      {"v1", "PersistentVolume", {}, fixtures::volumeNameOf(ns, claim)}};
        const QString now = QString::number(QDateTime::currentMSecsSinceEpoch());
        if (number % stampedEvery == 0)
            setVersion(number / stampedEvery % stampedClusters, "sent-" + now);
        else
            m_api.patch(targets[number / 7 % targets.size()], Manifest().annotate("bench/changed", now)).orThrow();
    }

    void restore() const
    {
        const QJsonValue version = objectsOfCluster(0).all("TidbCluster").first().at("spec.version");
        for (int index = 0; index < stampedClusters; ++index)
            setVersion(index, version.toString());
    }

private:
    // The window shows a cluster's version, so one that holds the time of its sending tells how long it took.
    static constexpr int stampedEvery = 25;
    static constexpr int stampedClusters = 100;

    void setVersion(int index, const QString& version) const
    {
        const Manifest cluster("pingcap.com/v1alpha1", "TidbCluster", namespaceOfCluster(index), nameOfCluster(index));
        m_api.patch(cluster, Manifest().set("spec.version", version)).orThrow();
    }

    int m_clusters;
    sandbox::Connection m_connection;
    sandbox::Api m_api;
};

/// Returns how many changes the server took.
int keepChanging(const Churn& churn)
{
    constexpr int writerCount = 4;
    const auto start = std::chrono::steady_clock::now();
    std::atomic_int sent = 0;
    std::vector<std::future<void>> writers;
    writers.reserve(writerCount);
    for (int writer = 0; writer < writerCount; ++writer) {
        writers.push_back(std::async(std::launch::async, [&] {
            while (std::chrono::steady_clock::now() < start + busySpan) {
                const int number = sent++;
                std::this_thread::sleep_until(start + number * 1'000'000us / changesPerSecond);
                churn.change(number);
            }
        }));
    }
    for (std::future<void>& writer : writers)
        writer.get();
    return sent;
}

struct BusyRun {
    int sent = 0;
    Manifest seen;
    double timelineCpu = 0; ///< its thread's, against that of all the others
    double mebibytes = 0;
};

BusyRun runBusy(const Server& server, bool keepsTimeline)
{
    writeFile(scratchFile(".config/tidewatch/timeline.ini"), keepsTimeline ? "" : "enabled=false\n");
    const Churn churn(server);
    Running window({built("tidewatch-bench-window"), server.kubeconfig(), QString::number(busySpan.count())});
    window.untilItPrints("live");
    const Seconds before = window.cpu();
    const Seconds timelineBefore = window.cpu("timeline");
    BusyRun run{.sent = keepChanging(churn)};
    run.seen = QJsonDocument::fromJson(window.lineAfter("busy ")).object();
    const Seconds timeline = window.cpu("timeline") - timelineBefore;
    run.timelineCpu = timeline / (window.cpu() - before - timeline);
    run.mebibytes = window.peakMebibytes();
    churn.restore();
    require(run.seen.number("stamps") > 0, "the window to show the changes");
    return run;
}

} // namespace

void measureBusyWindow(const Server& server)
{
    const BusyRun without = runBusy(server, false);
    const auto [sent, seen, moreCpu, mebibytes] = runBusy(server, true);

    const std::chrono::milliseconds latest(seen.number("longestDelay"));
    const std::chrono::milliseconds stall(seen.number("longestStall"));
    printTarget(QString("%1 changes a second for %2 s").arg(sent / busySpan.count()).arg(busySpan.count()),
                "each shown within " + show(latest), "1 s", latest <= 1s);
    printTarget("meanwhile filtering, sorting and scrolling every page",
                QString("longest stall %1; most CPU in one %2")
                    .arg(show(stall), show(std::chrono::milliseconds(seen.number("longestWork")))),
                "50 ms", stall < 50ms);
    printFigure("meanwhile, a thread that only sleeps",
                "longest stall " + show(std::chrono::milliseconds(seen.number("longestIdleWait"))));
    const double moreMemory = mebibytes / without.mebibytes - 1;
    printTarget("what the timeline adds to that", showShare(moreCpu) + " CPU, " + showShare(moreMemory) + " memory",
                "a tenth", moreCpu <= 0.1 && moreMemory <= 0.1);
}

} // namespace tidewatch::bench

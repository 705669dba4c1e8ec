#include "tests/bench/estate.h"
#include "tests/bench/parts.h"
#include "tests/bench/programs.h"

namespace tidewatch::bench {
namespace {

using namespace std::chrono_literals;

constexpr int starts = 3;

struct Console {
    Seconds firstRows{};
    double mebibytes = 0;
    double idleShare = 0;
};

Console measureK9s(const Server& server)
{
    writeFile(scratchFile(".config/k9s/config.yaml"), "k9s:\n  skipLatestRevCheck: true\n");
    const QStringList command{"k9s",       "--readonly", "--splashless", "--all-namespaces",
                              "--command", "pods",       "--kubeconfig", server.kubeconfig()};
    QList<Cost> runs;
    for (;;) {
        Running k9s(command, Running::Output::Terminal);
        runs.append({k9s.untilItPrints(nameOfCluster(0).toUtf8())});
        if (runs.size() < starts)
            continue;
        k9s.letRun(5s);
        const double idleShare = k9s.cpuShareOver(1min);
        return {median(runs).time, k9s.peakMebibytes(), idleShare};
    }
}

} // namespace

void measureWindow(const Server& server)
{
    const Console k9s = measureK9s(server);
    printFigure("k9s, to its first pod rows",
                QString("%1, %2, %3 of a core when idle")
                    .arg(show(k9s.firstRows), showMemory(k9s.mebibytes), showShare(k9s.idleShare)));

    QList<Cost> drawn;
    QList<Cost> rows;
    QList<Cost> live;
    for (int start = 0; start < starts; ++start) {
        Running window({built("tidewatch-bench-window"), server.kubeconfig()});
        drawn.append({window.untilItPrints("drawn")});
        rows.append({window.untilItPrints("rows")});
        live.append({window.untilItPrints("live")});
    }
    printFigure("The window: drawn, and every finding shown",
                show(median(drawn).time) + ", and " + show(median(live).time));
    const Seconds firstRows = median(rows).time;
    printTarget("its first cluster rows", show(firstRows) + ", " + showShare(firstRows / k9s.firstRows) + " of k9s's",
                "a quarter", firstRows <= k9s.firstRows / 4);

    const qint64 atLaunch = server.requestsSoFar();
    Running window({built("tidewatch"), "--kubeconfig", server.kubeconfig()});
    window.letRun(2 * median(live).time + 2s);
    const qint64 whenLoaded = server.requestsSoFar();
    const double idle = window.cpuShareOver(1min);
    const double memory = window.peakMebibytes();
    printTarget("its memory", showMemory(memory) + ", " + showShare(memory / k9s.mebibytes) + " of k9s's", "a fifth",
                memory <= k9s.mebibytes / 5);
    printTarget("idle, connected", showShare(idle) + " of a core", "1%", idle < 0.01);
    // Long enough for every watch to be renewed.
    constexpr int idleMinutes = 4;
    window.letRun((idleMinutes - 1) * 1min);
    const qint64 perMinute = (server.requestsSoFar() - whenLoaded) / idleMinutes;
    printTarget("its requests",
                QString("%1 at start-up, %2 in an idle minute").arg(whenLoaded - atLaunch).arg(perMinute), "40",
                perMinute <= 40);
}

} // namespace tidewatch::bench

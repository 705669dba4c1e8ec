#include "tests/real/take.h"
#include "tests/sandbox/mishaps.h"
#include "tests/sandbox/real/loopback_client.h"
#include "tests/support/suite.h"

#include <QDir>

namespace tidewatch::testing {

class RealPdTest : public QObject {
    Q_OBJECT
    using Manifest = fixtures::Manifest;

    /// With `TIDEWATCH_KEEP_ANSWERS`, saves the answer in that folder once it has that code and holds that text.
    static void keep(Take& take, const Manifest& cluster, const QString& topic, const QString& name,
                     const QByteArray& text = {}, int code = 200)
    {
        sandbox::Reply reply;
        sandbox::await(name + " from PD", [&] {
            reply = take.askPd(cluster, topic);
            return reply.code == code && reply.body.contains(text);
        });
        const QString folder = qEnvironmentVariable("TIDEWATCH_KEEP_ANSWERS");
        QFile file(QDir(folder).filePath(name));
        require(folder.isEmpty() || (file.open(QIODevice::WriteOnly) && file.write(reply.body) > 0), "to save " + name);
    }

private slots:
    void aStoreGoesThroughEveryState()
    {
        TIDEWATCH_REQUIRE_RELEASE("pd");
        TIDEWATCH_REQUIRE_RELEASE("tidb-operator-1.6");
        const auto scenario = [&](Take& take) {
            const QString stores = "stores?state=0&state=1&state=2";
            const QString evictions = "scheduler-config/evict-leader-scheduler/list";
            take.sandbox().create(fixtures::infrastructure()).orThrow();
            const Manifest cluster = sandbox::declareTidb(take.sandbox(), {.tikv = 0, .tidb = 0});
            keep(take, cluster, stores, "not-bootstrapped-500.json", "ErrNotBootstrapped", 500);
            const Manifest whole = fixtures::tidbCluster({.tikv = 5, .tidb = 1, .tiflash = 1}).get("TidbCluster", "db");
            for (const QString component : {"tikv", "tidb", "tiflash"})
                take.change(cluster, "spec." + component,
                            Manifest(whole.map("spec." + component)).set("config", QJsonObject()).json());
            sandbox::await("TiDB", [&] { return take.api().get(cluster).has("status.tidb.members"); });
            sandbox::awaitSettled(take.sandbox(), cluster);
            for (const QString topic :
                 {"cluster", "members", "leader", "health", "config/replicate", "config/schedule"})
                keep(take, cluster, topic, QString(topic).replace('/', '-') + ".json");
            keep(take, cluster, evictions, "evictions-404.txt", {}, 404);
            keep(take, cluster, "regions/check/down-peer", "no-peers.json", R"("count":0)");
            keep(take, cluster, "store/9999", "store-404.json", {}, 404);

            take.change(cluster, "spec.tikv.maxFailoverCount", 0);
            take.change(cluster, "spec.tikv.replicas", 4);
            sandbox::awaitSettled(take.sandbox(), cluster);
            keep(take, cluster, stores, "stores-scaled-in.json", "Tombstone");

            const PluginRun deep = take.scan({"--deep"});
            require(deep.json()["complete"].toBool() && !deep.json().contains("notes"),
                    "PD to be read: " + deep.out.right(900));

            // With two of the other three away, the fourth store has nowhere to drain to.
            const Manifest leaving = take.api().get("Pod", "shop", "db-tikv-3");
            sandbox::crashContainer(take.sandbox(), "shop", "db-tikv-1");
            keep(take, cluster, stores, "stores-disconnected.json", "Disconnected");
            keep(take, cluster, "regions/check/pending-peer", "pending-peers.json", "pending_peers");
            sandbox::crashContainer(take.sandbox(), "shop", "db-tikv-2");
            const QString pd = "http://db-pd.shop:2379/pd/api/v1/";
            const qint64 id = leaving.labelValue(fixtures::tidbStoreId).toLongLong();
            const Manifest eviction(QJsonObject{{"name", "evict-leader-scheduler"}, {"store_id", id}});
            sandbox::sendToLoopback("POST", pd + "schedulers", eviction.bytes());
            sandbox::sendToLoopback("DELETE", pd + "store/" + QString::number(id));
            keep(take, cluster, "regions/check/down-peer", "down-peers.json", "down_peers");
            keep(take, cluster, stores, "stores-in-trouble.json", "Offline");
            keep(take, cluster, "stores/progress?id=" + QString::number(id), "drain.json", "removing");
            keep(take, cluster, evictions, "evictions.json", "store-id-ranges");
            keep(take, cluster, "schedulers", "schedulers.json", "evict-leader-scheduler");

            for (const char* pod : {"db-pd-1", "db-pd-2"})
                sandbox::crashContainer(take.sandbox(), "shop", pod);
            keep(take, cluster, stores, "no-leader-503.txt", "no leader", 503);
        };
        TIDEWATCH_VERIFY_OK(Take::play(
            {.standIns = sandbox::withNodes({"tidb-operator"}), .period = 2s, .realVersions = {"tidb-operator-1.6"}},
            scenario));
    }
};

TIDEWATCH_TEST(RealPdTest)

} // namespace tidewatch::testing

#include "pd_test.moc"

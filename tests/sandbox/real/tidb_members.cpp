#include "tests/sandbox/real/isolation.h"
#include "tests/sandbox/real/loopback_services.h"
#include "tests/sandbox/real/placement_driver.h"
#include "tests/sandbox/real/real_pd.h"
#include "tests/sandbox/stand_ins/objects.h"

#include <map>
#include <mutex>

namespace tidewatch::sandbox {
namespace {

enum MemberPort : quint16 {
    PdPort = 2379,
    TidbPort = 10080,
    TikvGrpcPort = 20160,
    TikvPort = 20180,
    TiflashPort = 20292
};

/// All databases, by `<cluster>.<namespace>`. The servers that answer from it outlive the stand-in that feeds it.
///
/// The host names are `<service>.<namespace>` and `<pod>.<peer service>.<namespace>`.
struct Databases {
    struct UnderRealPd {
        QString leader;
        QMap<QString, int> leadersByPod;
    };

    std::mutex mutex;
    QMap<QString, PlacementDriver> drivers;
    QMap<QString, UnderRealPd> underRealPd;
    /// The database of each `<pod>.<namespace>` and `<service>.<namespace>` that is Ready.
    QMap<QString, QString> hosts;

    QString databaseAt(const QStringList& host) const
    {
        return hosts.value(host.first() + '.' + host.value(2, host.last()));
    }

    // Only a real PD has an address of its own. Its Service leads to its leader.
    QString addressOf(const QString& name)
    {
        const std::lock_guard lock(mutex);
        const QStringList host = name.split('.');
        if (!underRealPd.isEmpty() && host.value(1).endsWith("-pd-peer"))
            return loopbackAddressOf(name);
        const QString leader = underRealPd.value(databaseAt(host)).leader;
        return host.first().endsWith("-pd") && !leader.isEmpty() ? loopbackAddressOf(leader) : "127.0.0.1";
    }

    HttpAnswer answer(const QByteArray& verb, const QUrl& url, const QJsonObject& body)
    {
        const std::lock_guard lock(mutex);
        const QStringList host = url.host().split('.');
        const QString database = databaseAt(host);
        if (database.isEmpty())
            return {503, "not running"};
        if (url.port() == PdPort)
            return drivers[database].answer(verb, url, body);
        if (url.port() == TikvPort) {
            const int leaders = underRealPd.contains(database) ? underRealPd[database].leadersByPod.value(host.first())
                                                               : drivers[database].leadersOn(host.first());
            return {200,
                    "# TYPE tikv_raftstore_region_count gauge\ntikv_raftstore_region_count{type=\"leader\"} "
                        + QByteArray::number(leaders) + '\n'};
        }
        return {200, url.port() == TiflashPort ? "Running" : "{}"};
    }
};

MemberProcess processIn(Pass& pass, const Manifest& pod)
{
    const Manifest claim = pass.cache.find("PersistentVolumeClaim", pod.ns(), claimNamesOf(pod).value(0));
    const QString component = pod.labelValue("app.kubernetes.io/component");
    const QString instance = pod.labelValue("pingcap.com/instance"); // only operator v2 has them
    return {.component = component,
            .name = component == "pd" && !instance.isEmpty() ? instance : pod.name(),
            .host = pod.name() + '.' + pod.text("spec.subdomain") + '.' + pod.ns() + (instance.isEmpty() ? ".svc" : ""),
            .disk = pass.cache.find("PersistentVolume", {}, claim.text("spec.volumeName")).uid(),
            .capacityBytes = qint64(bytesIn(claim.at("status.capacity.storage")))};
}

/// The processes in the pods of a real TiDB Operator: PD, real or not, and the status ports of the others. A process
/// runs while its pod is Ready.
class TidbMembers : public StandIn {
public:
    void sync(Pass& pass) override
    {
        if (!m_databases)
            listen(pass);
        for (QList<MemberProcess>& processes : m_running)
            processes.clear();
        QMap<QString, QString> hosts;
        for (const Manifest& pod : matching(pass.cache.all("Pod"), {{"app.kubernetes.io/name", "tidb-cluster"}})) {
            if (!isReady(pod) || !pod.has("spec.subdomain"))
                continue;
            const QString database = pod.labelValue("app.kubernetes.io/instance") + '.' + pod.ns();
            hosts.insert(pod.name() + '.' + pod.ns(), database);
            hosts.insert(pod.text("spec.subdomain").section('-', 0, -2) + '.' + pod.ns(), database);
            if (const MemberProcess process = processIn(pass, pod);
                !process.disk.isEmpty() && QStringList{"pd", "tikv", "tiflash"}.contains(process.component))
                m_running[database].append(process);
        }
        std::unique_lock lock(m_databases->mutex);
        m_databases->hosts = hosts;
        lock.unlock();
        for (const QString& database : m_running.keys()) {
            if (pass.cast.contains("pd"))
                feedRealPd(pass, database);
            else
                feedStandIn(database);
        }
    }

private:
    void feedStandIn(const QString& database)
    {
        const std::lock_guard lock(m_databases->mutex);
        QMap<QString, PlacementDriver>& drivers = m_databases->drivers;
        if (!drivers.contains(database))
            drivers.insert(database, PlacementDriver(7301442218845120937 + drivers.size()));
        drivers[database].observe(m_running[database]);
    }

    void feedRealPd(Pass& pass, const QString& database)
    {
        const QString executable = pass.cast["pd"].folder + '/' + programs()["pd"].executable;
        RealPd& pd = m_realPds.try_emplace(database, pass.connection, pass.plane, executable).first->second;
        const auto publish = [&] {
            const std::lock_guard lock(m_databases->mutex);
            m_databases->underRealPd.insert(database, {pd.leader(), pd.leadersByPod()});
        };
        publish();
        pd.observe(m_running[database]);
        pass.wantsResync = true;
        if (pass.isResync)
            pass.attempt([&] { pd.beat(); });
        publish();
    }

    void listen(Pass& pass)
    {
        if (!isIsolated())
            throw Failure("PD's ports are fixed, so it plays only in a private network namespace.");
        const auto databases = std::make_shared<Databases>();
        const HttpHandler handler = [databases](const QByteArray& verb, const QUrl& url, const QJsonObject& body) {
            return databases->answer(verb, url, body);
        };
        QList<MemberPort> ports{TidbPort, TikvGrpcPort, TikvPort, TiflashPort};
        if (!pass.cast.contains("pd"))
            ports.append(PdPort);
        bool listening = false;
        pass.connection.runOnThread([&](QObject* parent) {
            listening = serveNames(parent, [databases](const QString& name) { return databases->addressOf(name); });
            for (const MemberPort port : std::as_const(ports))
                listening = listening && serveHttp(parent, port, handler);
        });
        if (!listening)
            throw Failure("Another sandbox in this process has the ports of PD and TiDB.");
        m_databases = databases;
    }

    std::shared_ptr<Databases> m_databases;
    QMap<QString, QList<MemberProcess>> m_running;
    std::map<QString, RealPd> m_realPds;
};

const bool tidbMembersRegistered
    = registerStandIn<TidbMembers>({.name = "tidb-members",
                                    .user = "tidb-members",
                                    .userAgent = "tidb-members",
                                    .wakesOn = {"Pod", "PersistentVolumeClaim", "PersistentVolume"}});

} // namespace
} // namespace tidewatch::sandbox

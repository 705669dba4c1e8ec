#include "tests/sandbox/real/real_pd.h"

#include "tests/fixtures/kubernetes.h"
#include "tests/sandbox/real/loopback_client.h"

#include <QJsonDocument>
#include <QUrl>

#include <utility>

namespace tidewatch::sandbox {
namespace {

// etcd takes a new member only once the last has been connected for five seconds.
constexpr std::chrono::seconds betweenStarts{6};

// The lease outlasts the stalls of a loaded machine. A store is Disconnected after 20 seconds whatever is set here, and
// upstream calls it Down after 30 minutes. The stores move their regions themselves, so PD schedules none.
constexpr char pdSettings[] = R"(lease = 20
tso-update-physical-interval = "10s"
tso-save-interval = "30s"
[schedule]
max-store-down-time = "25s"
patrol-region-interval = "1s"
leader-schedule-limit = 0
region-schedule-limit = 0
replica-schedule-limit = 0
merge-schedule-limit = 0
hot-region-schedule-limit = 0
[dashboard]
enable-telemetry = false
)";

} // namespace

QString loopbackAddressOf(const QString& host)
{
    return "127." + fixtures::addressOf(host.section('.', 2, 2), host.section('.', 0, 0)).section('.', 1);
}

RealPd::RealPd(Connection& connection, const ControlPlane& plane, QString executable)
    : m_connection(connection)
    , m_plane(plane)
    , m_executable(std::move(executable))
{
}

RealPd::~RealPd()
{
    m_connection.runOnThread([this](QObject*) {
        for (const Server& server : std::as_const(m_servers)) {
            server.process->kill();
            server.process->waitForFinished(-1);
        }
    });
}

void RealPd::observe(const QList<MemberProcess>& running)
{
    m_running = running;
    for (Server& server : m_servers)
        server.isWanted = false;
    for (const MemberProcess& member : running) {
        if (member.component != "pd")
            continue;
        m_servers[member.disk].member = member;
        m_servers[member.disk].isWanted = true;
        if (m_founder.isEmpty()) {
            m_founder = member.disk;
            m_plane.writeFile(m_founder + ".toml", pdSettings);
        }
    }
    m_connection.runOnThread([this](QObject* parent) { tend(parent); });
}

QStringList RealPd::argumentsFor(const MemberProcess& member) const
{
    const QString listening = "http://" + loopbackAddressOf(member.host);
    QStringList arguments{"--name=" + member.name,
                          "--data-dir=" + member.disk,
                          "--config=" + m_founder + ".toml",
                          "--client-urls=" + listening + ":2379",
                          "--peer-urls=" + listening + ":2380",
                          "--advertise-client-urls=http://" + member.host + ":2379",
                          "--advertise-peer-urls=http://" + member.host + ":2380"};
    // By way of the Service, whose name is that of the peer Service without `-peer`.
    if (member.disk != m_founder) {
        arguments.append("--join=http://" + member.host.section('.', 1, 1).section('-', 0, -2) + '.'
                         + member.host.section('.', 2, 2) + ":2379");
    }
    return arguments;
}

// A server that has ended is started again in its turn, as a kubelet would.
void RealPd::tend(QObject* parent)
{
    Server* next = nullptr;
    for (Server& server : m_servers) {
        if (!server.process) {
            const QString name = "pd-" + server.member.host.section('.', 2, 2) + '-' + server.member.name;
            server.process = m_plane.makeProcess(name, m_executable, argumentsFor(server.member)).release();
            server.process->setParent(parent);
        }
        const bool runs = server.process->state() != QProcess::NotRunning;
        const bool hasOneToJoin = server.member.disk == m_founder || !m_leader.isEmpty();
        if (runs && !server.isWanted)
            server.process->terminate();
        if (!runs && server.isWanted && hasOneToJoin && (!next || server.startedAs < next->startedAs))
            next = &server;
    }
    if (!next || !m_nextStart.hasExpired())
        return;
    next->process->start();
    next->startedAs = ++m_starts;
    m_nextStart.setRemainingTime(betweenStarts);
}

void RealPd::findLeader()
{
    QStringList trouble{"PD has no leader."};
    for (const Server& server : std::as_const(m_servers)) {
        if (!server.isWanted || server.startedAs == 0)
            continue;
        try {
            const HttpAnswer answer = sendToLoopback("GET", "http://" + server.member.host + ":2379/pd/api/v1/leader");
            const Manifest leader = QJsonDocument::fromJson(answer.body).object();
            if (leader.has("client_urls[0]")) {
                m_leader = QUrl(leader.text("client_urls[0]")).host();
                return;
            }
        } catch (const Failure& failure) {
            trouble.append(failure.what());
        }
    }
    throw Failure(trouble.join(' '));
}

void RealPd::beat()
{
    findLeader();
    m_stores.report("http://" + m_leader + ":2379", m_running);
}

} // namespace tidewatch::sandbox

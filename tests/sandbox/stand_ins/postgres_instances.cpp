#include "tests/fixtures/cloudnative_pg.h"
#include "tests/sandbox/real/isolation.h"
#include "tests/sandbox/stand_in.h"
#include "tests/sandbox/stand_ins/objects.h"

#include <QSslKey>
#include <QSslSocket>
#include <QTcpServer>

#include <arpa/inet.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstring>
#include <mutex>

namespace tidewatch::sandbox {
namespace {

/// Makes every address that a fixture gives a pod one of the private namespace's loopback.
bool adoptPodAddresses()
{
    const int handle = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    const auto set = [handle](unsigned long what, const char* value) {
        ifreq request{};
        qstrcpy(request.ifr_name, "lo:pods");
        const sockaddr_in address{.sin_family = AF_INET, .sin_addr = {inet_addr(value)}};
        std::memcpy(&request.ifr_addr, &address, sizeof address);
        return ioctl(handle, what, &request) == 0;
    };
    const bool adopted = set(SIOCSIFADDR, "10.0.0.1") && set(SIOCSIFNETMASK, "255.0.0.0");
    return close(handle) == 0 && adopted;
}

/// What each instance answers on its status port, by its pod's address.
class InstanceReports {
public:
    struct Report {
        Manifest secret; ///< of its cluster's server certificate
        QJsonObject status;
    };

    void replace(QHash<QString, Report> reports)
    {
        const std::lock_guard lock(m_mutex);
        m_reports = std::move(reports);
    }
    Report at(const QString& address)
    {
        const std::lock_guard lock(m_mutex);
        return m_reports.value(address);
    }

private:
    std::mutex m_mutex;
    QHash<QString, Report> m_reports;
};

class StatusPort : public QTcpServer {
public:
    StatusPort(std::shared_ptr<InstanceReports> reports, QObject* parent)
        : QTcpServer(parent)
        , m_reports(std::move(reports))
    {
    }

private:
    void incomingConnection(qintptr descriptor) override
    {
        auto* socket = new QSslSocket(this);
        socket->setSocketDescriptor(descriptor);
        connect(socket, &QSslSocket::disconnected, socket, &QObject::deleteLater);
        const InstanceReports::Report report = m_reports->at(socket->localAddress().toString());
        if (report.secret.isEmpty())
            return socket->close();
        const auto stored = [&](const QString& key) {
            return QByteArray::fromBase64(report.secret.text("data[" + key + ']').toLatin1());
        };
        socket->setLocalCertificate(QSslCertificate(stored("tls.crt")));
        socket->setPrivateKey(QSslKey(stored("tls.key"), QSsl::Ec));
        socket->setPeerVerifyMode(QSslSocket::VerifyNone);
        connect(socket, &QSslSocket::readyRead, socket, [socket, body = Manifest(report.status).bytes()] {
            if (!socket->peek(socket->bytesAvailable()).contains("\r\n\r\n"))
                return;
            socket->write("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: " + QByteArray::number(body.size())
                          + "\r\n\r\n" + body);
            socket->disconnectFromHost();
        });
        socket->startServerEncryption();
    }

    std::shared_ptr<InstanceReports> m_reports;
};

/// The manager in each pod of CloudNativePG: it takes over as the primary when it is told to, stops PostgreSQL while it
/// is fenced, and tells a real operator how it is. Replicas never lag.
class PostgresInstances : public StandIn {
public:
    void sync(Pass& pass) override
    {
        const bool isAsked = pass.cast.contains("cloudnative-pg");
        if (isAsked && !m_reports)
            listen(pass);
        QHash<QString, InstanceReports::Report> reports;
        for (const Manifest& cluster : pass.cache.all(fixtures::postgresClusterKind)) {
            for (const Manifest& pod :
                 matching(pass.cache.all("Pod", cluster.ns()),
                          {{"cnpg.io/cluster", cluster.name()}, {"cnpg.io/podRole", "instance"}})) {
                if (pod.text("status.phase") != "Running" || isTerminating(pod))
                    continue;
                pass.attempt([&] { obey(pass, cluster, pod); });
                if (isAsked && (isReady(pod) || isFenced(cluster, pod)))
                    reports.insert(pod.text("status.podIP"),
                                   {pass.cache.find("Secret", cluster.ns(), cluster.name() + "-server"),
                                    statusOf(pass, cluster, pod)});
            }
        }
        if (isAsked)
            m_reports->replace(reports);
    }

private:
    void listen(Pass& pass)
    {
        constexpr quint16 statusPort = 8000;
        const auto reports = std::make_shared<InstanceReports>();
        bool listens = false;
        if (isIsolated() && adoptPodAddresses())
            pass.connection.runOnThread([&](QObject* parent) {
                listens = (new StatusPort(reports, parent))->listen(QHostAddress::AnyIPv4, statusPort);
            });
        if (!listens)
            throw Failure("Cannot listen at the pods' addresses, which takes a private network namespace.");
        m_reports = reports;
    }

    static bool isFenced(const Manifest& cluster, const Manifest& pod)
    {
        const QString fenced = cluster.annotationValue("cnpg.io/fencedInstances");
        return fenced.contains('"' + pod.name() + '"') || fenced.contains('*');
    }

    void obey(Pass& pass, const Manifest& cluster, const Manifest& pod)
    {
        if (isFenced(cluster, pod) && isReady(pod)) {
            Manifest stopped = fixtures::asUnready(pod);
            pass.api.patchStatus(pod, stopped.set("status.conditions[0].lastTransitionTime", timestamp()).map("status"))
                .orThrow();
            m_fencedPods.insert(pod.uid());
        } else if (!isFenced(cluster, pod) && m_fencedPods.contains(pod.uid())) {
            pass.api.patchStatus(pod, fixtures::runningStatus(pod, timestamp())).orThrow();
            m_fencedPods.remove(pod.uid());
        }
        if (isReady(pod) && cluster.text("status.targetPrimary") == pod.name()
            && cluster.text("status.currentPrimary") != pod.name())
            pass.api.patchStatus(cluster, {{"currentPrimary", pod.name()}}).orThrow();
    }

    static QJsonObject statusOf(Pass& pass, const Manifest& cluster, const Manifest& pod)
    {
        const bool isPrimary = cluster.text("status.currentPrimary") == pod.name();
        const Manifest primary = pass.cache.find("Pod", cluster.ns(), cluster.text("status.currentPrimary"));
        const QString position = "0/6000000";
        QJsonObject status{{"isPrimary", isPrimary},
                           {"systemID", "7000000000000000001"},
                           {"timeLineID", 1},
                           {"isWalReceiverActive", !isPrimary && isReady(primary) && !isTerminating(primary)},
                           {"mightBeUnavailable", isFenced(cluster, pod)},
                           {"loadedConfigurationHash", "same"},
                           {"executableHash", "same"},
                           {"instanceArch", "amd64"}};
        for (const QString& key : isPrimary ? QStringList{"currentLsn"} : QStringList{"receivedLsn", "replayLsn"})
            status.insert(key, position);
        return status;
    }

    std::shared_ptr<InstanceReports> m_reports;
    QSet<QString> m_fencedPods;
};

const bool postgresInstancesRegistered
    = registerStandIn<PostgresInstances>({.name = "postgres-instances",
                                          .user = "system:serviceaccount:cnpg-system:instance",
                                          .userAgent = "manager/v0.0.0",
                                          .wakesOn = {fixtures::postgresClusterKind, "Pod", "Secret"}});

} // namespace
} // namespace tidewatch::sandbox

#pragma once

#include "tests/fixtures/kubeblocks.h"
#include "tests/sandbox/audit_trail.h"
#include "tests/sandbox/real/programs.h"
#include "tests/sandbox/runner.h"
#include "tests/sandbox/stand_in.h"

#include <map>

namespace tidewatch::sandbox {

class Backends;
class Creator;
class EgressTunnel;

/// The user of `Sandbox::kubeconfig()`.
inline constexpr char productUser[] = "tidewatch";

enum class Crds {
    None,
    OnlyTidb, ///< those of TiDB Operator v1, and snapshots: each further kind adds a list and a watch to every read
    Minimal,
    OldTidb, ///< minimal, with a TidbCluster that prunes `loadBalancerClass`
    Real,    ///< from `Options::realCrdFolder`
};

struct Options {
    QStringList scenes = {};
    QStringList standIns = {}; ///< besides those of the scenes
    bool controllers = false;  ///< kube-controller-manager; scenes and stand-ins switch it on
    QStringList extraControllers = {};
    Crds crds = Crds::Minimal;
    QString realCrdFolder = qEnvironmentVariable("TIDEWATCH_REAL_CRDS");
    fixtures::KubeBlocksRelease kubeBlocks = fixtures::KubeBlocksRelease::V1_0;
    QStringList apiServerFlags = {};
    QJsonArray auditRules = auditReadsAndWrites();
    std::chrono::milliseconds period = std::chrono::seconds(1); ///< between a stand-in's passes
    bool withoutStandIns = false;                               ///< scenes only create their objects
    /// Each program in this folder plays in place of its stand-in. It needs `isolate()`.
    QString realPrograms = {};
    QStringList realVersions = {}; ///< such as `tidb-operator-1.5`; otherwise the newest of each program plays
};

struct Login {
    QString user; ///< as the audit log names it
    QString token;
    QString kubeconfig;
};

/// An RBAC rule.
QJsonObject allow(const QStringList& verbs, const QStringList& resources, const QStringList& groups = {"*"});

/// A real control plane on loopback, which ends with this object. Use it from the main thread.
///
/// A method that returns no Outcome throws a Failure when the sandbox itself is broken, which fails the test.
class Sandbox {
public:
    Sandbox();
    ~Sandbox();

    Outcome start(const Options& options = {});
    /// Ends every process, and removes the folder.
    void stop();
    /// Kills the API server, starts it again on the same port and data, and waits for it.
    void restartApiServer();
    const Options& options() const { return m_options; }

    /// For `productUser`, an administrator. Its one context is `sandbox`, and names no namespace.
    QString kubeconfig() const { return m_plane->filePath("kubeconfig"); }
    QString server() const { return m_plane->server(); }
    QString caFile() const { return m_plane->caFile(); }
    QString token() const { return m_plane->token(productUser); }
    /// A place for a test's own files.
    QString filePath(const QString& name) const { return m_plane->filePath(name); }
    /// A service account with these rights: in the namespaces, or everywhere if none is named. Call it again with the
    /// same name to replace the rights there. Returns once they are in force.
    Login addUser(const QString& name, const QJsonArray& rules, const QStringList& namespaces = {});
    /// A certificate that logs an administrator in under that name.
    CertificateFiles clientCertificate(const QString& user) const;

    /// As an administrator that is not `productUser`, and that the default audit rules leave out.
    const Api& api() const { return *m_api; }
    Api apiWithToken(const QString& token, const QString& userAgent = "sandbox") const;
    /// Creates the objects in order, with their namespaces and status. Stand-ins see all of them or none.
    /// A namespace, node, storage class or operator Deployment that exists already only gains the labels.
    Outcome create(const fixtures::Estate& estate);
    /// Creates or replaces definitions, such as those of `crds.h`.
    Outcome install(const fixtures::Estate& definitions);

    QString auditLog() const { return m_plane->auditLog(); }
    AuditTrail& audit() { return *m_audit; }
    /// What the user has sent since `audit().forget()`.
    AuditedWrites auditedWrites(const QString& user = productUser) { return m_audit->writes(user); }

    /// Starts the scenes and their stand-ins, and waits until they are established. Needs the controllers.
    Outcome play(const QStringList& sceneNames);
    /// Starts the stand-in, or the real program in its place, unless it has been started.
    Runner& standIn(const QString& name);
    /// The real programs from `Options::realPrograms` that play here, by the name of their stand-in.
    const QMap<QString, Release>& cast() const { return m_cast; }
    /// The kubelets, PDs and Prometheus servers behind the API server's proxy.
    Backends& backends() { return *m_backends; }
    /// Each `host:port` of a node or pod that the API server has tried to reach. None was dialled.
    QStringList egressAttempts() const;

private:
    void startApiServer();
    void installInitialCrds();
    void chooseCast();
    bool isStandIn(const QString& name) const;
    std::unique_ptr<Runner> makeRunner(const QString& name);
    void playScenes(const QStringList& sceneNames);
    void grant(const QString& name, const QJsonArray& rules, const QString& ns);
    QString writeKubeconfig(const QString& fileName, const QString& user, const QString& token) const;
    Outcome outcomeOf(const std::function<void()>& work);

    Options m_options;
    QMap<QString, Release> m_cast;
    std::unique_ptr<ControlPlane> m_plane;
    std::unique_ptr<Connection> m_connection;
    std::unique_ptr<Api> m_api;
    std::unique_ptr<Backends> m_backends;
    std::unique_ptr<EgressTunnel> m_tunnel;
    std::unique_ptr<AuditTrail> m_audit;
    std::unique_ptr<Creator> m_creator;
    std::unique_ptr<Cache> m_cache;
    std::mutex m_runnersMutex; ///< held to change the map, and by other threads to read it
    std::map<QString, std::unique_ptr<Runner>> m_runners;
};

} // namespace tidewatch::sandbox

/// Skips the test where the control plane is not installed, or fails it there when `CI=true`.
#define TIDEWATCH_REQUIRE_SANDBOX()                                                                                    \
    do {                                                                                                               \
        const QString sandboxLacks = ::tidewatch::sandbox::missingPrograms();                                          \
        QVERIFY2(sandboxLacks.isEmpty() || qgetenv("CI") != "true", qPrintable(sandboxLacks));                         \
        if (!sandboxLacks.isEmpty())                                                                                   \
            QSKIP(qPrintable("NOT TESTED AGAINST A REAL API SERVER. " + sandboxLacks));                                \
    } while (false)

#define TIDEWATCH_REQUIRE_REAL_CRDS()                                                                                  \
    do {                                                                                                               \
        if (qEnvironmentVariableIsEmpty("TIDEWATCH_REAL_CRDS"))                                                        \
            QSKIP("TIDEWATCH_REAL_CRDS names no folder of the operators' own definitions.");                           \
    } while (false)

/// Fails the test, with the reason, unless an Outcome or a Reply is ok.
#define TIDEWATCH_VERIFY_OK(...)                                                                                       \
    do {                                                                                                               \
        const auto sandboxOutcome = (__VA_ARGS__);                                                                     \
        QVERIFY2(sandboxOutcome.ok(), qPrintable(sandboxOutcome.message()));                                           \
    } while (false)

/// Fails the test unless the condition comes true. Unlike QTRY_VERIFY, it asks the server only a few times a second.
#define TIDEWATCH_EVENTUALLY(...) QVERIFY2(::tidewatch::sandbox::waitUntil([&] { return (__VA_ARGS__); }), #__VA_ARGS__)

#include "tests/sandbox/sandbox.h"

#include "tests/sandbox/backends/backends.h"
#include "tests/sandbox/crds.h"
#include "tests/sandbox/creator.h"
#include "tests/sandbox/egress_tunnel.h"
#include "tests/sandbox/real/isolation.h"
#include "tests/sandbox/real/program_runner.h"
#include "tests/sandbox/scene.h"
#include "tests/sandbox/stand_in_runner.h"

#include <QScopeGuard>

#include <utility>

namespace tidewatch::sandbox {
namespace {

QStringList tokenUsers()
{
    QStringList users{productUser, setUpUser, controllersUser};
    for (const Casting& casting : std::as_const(castings()))
        users.append(casting.role.user);
    for (const Program& program : std::as_const(programs()))
        users.append(program.user);
    users.removeDuplicates();
    return users;
}

QList<QByteArray> documentsOf(const fixtures::Estate& estate)
{
    QList<QByteArray> documents;
    for (const Manifest& object : estate)
        documents.append(object.bytes());
    return documents;
}

void checkSceneNames(const QStringList& names)
{
    for (const QString& name : names) {
        if (!scenes().contains(name))
            throw Failure("There is no scene " + name + ". The scenes are " + scenes().keys().join(", ") + '.');
    }
}

} // namespace

Sandbox::Sandbox() = default;

Sandbox::~Sandbox()
{
    stop();
}

Outcome Sandbox::start(const Options& options)
{
    stop();
    m_options = options;
    m_options.controllers
        |= !options.scenes.isEmpty() || !options.standIns.isEmpty() || !options.extraControllers.isEmpty();
    return outcomeOf([this] {
        checkSceneNames(m_options.scenes);
        Outcome{missingPrograms()}.orThrow();
        chooseCast();
        m_plane = std::make_unique<ControlPlane>(tokenUsers());
        startApiServer();
        m_backends = std::make_unique<Backends>(api());
        m_tunnel = std::make_unique<EgressTunnel>(m_plane->egressSocket(), m_plane->serverCertificate(), *m_backends);
        // The fixtures have fields that came with 1.28. An older server is to drop them.
        if (api().send("GET", "/version").orThrow().text("gitVersion").section('.', 1, 1).toInt() < 28)
            m_connection->fieldValidation = "Ignore";
        writeKubeconfig("kubeconfig", productUser, token());
        if (m_options.controllers) {
            m_plane->startControllers(
                writeKubeconfig("controllers.kubeconfig", "controllers", m_plane->token(controllersUser)),
                m_options.extraControllers);
        }
        m_audit = std::make_unique<AuditTrail>(api(), auditLog());
        m_creator = std::make_unique<Creator>(api(), m_options.controllers);
        m_cache = std::make_unique<Cache>(*m_connection, Identity{m_plane->token(setUpUser), "sandbox"},
                                          [this](const QString& kind) {
                                              const std::lock_guard lock(m_runnersMutex);
                                              for (const auto& runner : m_runners)
                                                  runner.second->noticeChange(kind);
                                          });
        installInitialCrds();
        for (const QString& name : std::as_const(m_options.standIns))
            standIn(name);
        if (!m_options.scenes.isEmpty())
            playScenes(m_options.scenes);
    });
}

void Sandbox::stop()
{
    std::unique_lock lock(m_runnersMutex);
    auto runners = std::exchange(m_runners, {});
    lock.unlock();
    runners.clear();
    m_tunnel.reset();
    if (m_connection)
        m_connection->close();
    m_cache.reset();
    m_connection.reset();
    m_plane.reset();
}

void Sandbox::chooseCast()
{
    m_cast.clear();
    if (m_options.realPrograms.isEmpty())
        return;
    if (!isIsolated())
        throw Failure("Real programs listen on every interface, so they run only in a private network namespace.");
    QStringList roles = m_options.standIns;
    for (const QString& name : std::as_const(m_options.scenes))
        roles += scenes()[name].standIns;
    m_cast = releasesIn(m_options.realPrograms, m_options.realVersions);
    if (roles.contains("tidb-operator") && m_cast.contains("tidb-operator"))
        roles.append("tidb-members");
    m_cast.removeIf([&](const auto& release) {
        return !roles.contains(release.key()) && !roles.contains(programs()[release.key()].partOf);
    });
    if (m_cast.contains("kubeblocks")) {
        m_options.kubeBlocks = m_cast["kubeblocks"].version.startsWith("0.") ? fixtures::KubeBlocksRelease::V0_7
                                                                             : fixtures::KubeBlocksRelease::V1_0;
    }
    // Operators make Deployments, and leave it to the garbage collector to delete or orphan what they own.
    m_options.extraControllers += QStringList{"deployment", "replicaset", "garbagecollector"};
}

bool Sandbox::isStandIn(const QString& name) const
{
    return castings().contains(name) && !m_cast.contains(name);
}

QStringList Sandbox::egressAttempts() const
{
    return m_tunnel->attempts();
}

void Sandbox::restartApiServer()
{
    m_plane->restartApiServer();
    await("the restarted API server", [this] { return api().send("GET", "/readyz").ok(); });
}

void Sandbox::startApiServer()
{
    QJsonArray rules = m_options.auditRules;
    rules.prepend(AuditTrail::markerRule());
    // Another program can take a free port before ours has opened it.
    for (int attemptsLeft = 2;; --attemptsLeft) {
        m_plane->startApiServer(rules, m_options.apiServerFlags);
        m_connection = std::make_unique<Connection>(server(), caFile());
        m_api = std::make_unique<Api>(apiWithToken(m_plane->token(setUpUser)));
        await("the API server", [this] {
            return !m_plane->casualty().isEmpty()
                || (api().send("GET", "/readyz").ok() && api().send("GET", "/api/v1/namespaces/default").ok());
        });
        const QString casualty = m_plane->casualty();
        if (casualty.isEmpty())
            return;
        if (attemptsLeft == 0 || !casualty.contains("address already in use"))
            throw Failure("The control plane did not start.");
    }
}

void Sandbox::installInitialCrds()
{
    if (m_options.crds == Crds::None)
        return;
    if (m_options.crds == Crds::OnlyTidb)
        return installCrds(*m_connection, api(), documentsOf(tidbCrds() + snapshotCrds()));
    if (m_options.crds == Crds::Real) {
        installCrds(*m_connection, api(),
                    realCrds(m_options.realCrdFolder, m_options.kubeBlocks) + documentsOf(snapshotCrds()));
        return;
    }
    const auto crdsOf = [this](const QString& role, const fixtures::Estate& minimal) {
        return m_cast.contains(role) ? m_cast[role].crds() : documentsOf(minimal);
    };
    installCrds(*m_connection, api(),
                crdsOf("kubeblocks", kubeBlocksCrds(m_options.kubeBlocks))
                    + crdsOf("tidb-operator", tidbCrds(m_options.crds == Crds::OldTidb)) + crdsOf("metallb", {})
                    + crdsOf("cloudnative-pg", {}) + crdsOf("tidb-operator-v2", tidbV2Crds())
                    + documentsOf(snapshotCrds()));
}

Api Sandbox::apiWithToken(const QString& token, const QString& userAgent) const
{
    return {*m_connection, {token, userAgent}};
}

Outcome Sandbox::create(const fixtures::Estate& estate)
{
    // A real program has to be restarted, so it is spared unless it could act on a pod that is only half made.
    QList<Runner*> paused;
    for (const auto& [name, runner] : m_runners) {
        if (isStandIn(name) || !estate.all("Pod").isEmpty())
            paused.append(runner.get());
    }
    for (Runner* runner : std::as_const(paused))
        runner->pause();
    const auto resume = qScopeGuard([&paused] {
        for (Runner* runner : std::as_const(paused))
            runner->resume();
    });
    return outcomeOf([&] { m_creator->create(estate); });
}

Outcome Sandbox::install(const fixtures::Estate& definitions)
{
    return outcomeOf([&] { installCrds(*m_connection, api(), documentsOf(definitions)); });
}

Outcome Sandbox::play(const QStringList& sceneNames)
{
    return outcomeOf([&] { playScenes(sceneNames); });
}

void Sandbox::playScenes(const QStringList& sceneNames)
{
    checkSceneNames(sceneNames);
    if (!m_options.controllers)
        throw Failure("Scenes need a sandbox that was started with its controllers.");
    create(fixtures::infrastructure()).orThrow();
    for (const QString& name : sceneNames)
        scenes()[name].setUp(*this);
    if (m_options.withoutStandIns)
        return;
    for (const QString& name : sceneNames) {
        for (const QString& role : std::as_const(scenes()[name].standIns))
            standIn(role);
    }
    for (const QString& name : sceneNames) {
        if (const auto& isEstablished = scenes()[name].isEstablished)
            await("scene " + name, [&] { return isEstablished(*this); });
    }
    for (const auto& [name, runner] : m_runners) {
        if (isStandIn(name))
            runner->step();
    }
}

Runner& Sandbox::standIn(const QString& name)
{
    if (const auto started = m_runners.find(name); started != m_runners.end())
        return *started->second;
    std::unique_ptr<Runner> made = makeRunner(name);
    std::unique_lock lock(m_runnersMutex);
    Runner& runner = *(m_runners[name] = std::move(made));
    lock.unlock();
    runner.begin();
    for (const Release& release : std::as_const(m_cast)) {
        if (const Program& program = programs()[release.program]; program.partOf == name && program.prepare)
            standIn(program.name);
    }
    return runner;
}

std::unique_ptr<Runner> Sandbox::makeRunner(const QString& name)
{
    if (isStandIn(name))
        return std::make_unique<StandInRunner>(castings()[name], *m_connection, *m_cache, *m_plane, m_cast,
                                               m_options.period);
    if (!programs().contains(name))
        throw Failure("There is no stand-in " + name + ". The stand-ins are " + castings().keys().join(", ") + '.');
    const Program& program = programs()[name];
    const Release release = m_cast.value(name);
    const QString kubeconfig = writeKubeconfig(name + ".kubeconfig", name, m_plane->token(program.user));
    Launch launch = program.prepare({*this, *m_plane, release.version, kubeconfig});
    launch.variables.insert("KUBECONFIG", kubeconfig);
    launch.variables.insert("HOME", filePath({}));
    const QString path
        = m_cast.contains(name) ? release.folder + '/' + program.executable : findProgram(program.executable);
    return std::make_unique<ProgramRunner>(m_plane->makeProcess(name, path, launch.arguments, launch.variables),
                                           filePath(name + ".log"), program.user, m_options.period);
}

Outcome Sandbox::outcomeOf(const std::function<void()>& work)
{
    try {
        work();
        return {};
    } catch (const Failure& failure) {
        QStringList lines{QString::fromUtf8(failure.what()), m_plane ? m_plane->casualty() : QString()};
        for (const auto& runner : m_runners) {
            if (const QStringList log = runner.second->log(); !log.isEmpty())
                lines.append(runner.first + " last logged: " + log.last());
        }
        lines.removeAll(QString());
        return {lines.join('\n')};
    }
}

} // namespace tidewatch::sandbox

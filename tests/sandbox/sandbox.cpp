#include "tests/sandbox/sandbox.h"

#include "tests/sandbox/crds.h"
#include "tests/sandbox/creator.h"
#include "tests/sandbox/scene.h"

#include <QScopeGuard>

#include <utility>

namespace tidewatch::sandbox {
namespace {

QStringList tokenUsers()
{
    QStringList users{productUser, setUpUser, controllersUser};
    for (const Casting& casting : std::as_const(castings()))
        users.append(casting.role.user);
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
        m_plane = std::make_unique<ControlPlane>(tokenUsers());
        startApiServer();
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
    if (m_connection)
        m_connection->close();
    m_cache.reset();
    m_connection.reset();
    m_plane.reset();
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
    const QList<QByteArray> operators = m_options.crds == Crds::Real
        ? realCrds(m_options.realCrdFolder, m_options.kubeBlocks)
        : documentsOf(kubeBlocksCrds(m_options.kubeBlocks) + tidbCrds(m_options.crds == Crds::OldTidb) + tidbV2Crds());
    installCrds(*m_connection, api(), operators + documentsOf(snapshotCrds()));
}

Api Sandbox::apiWithToken(const QString& token, const QString& userAgent) const
{
    return {*m_connection, {token, userAgent}};
}

Outcome Sandbox::create(const fixtures::Estate& estate)
{
    for (const auto& runner : m_runners)
        runner.second->pause();
    const auto resume = qScopeGuard([this] {
        for (const auto& runner : m_runners)
            runner.second->resume();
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
    for (const auto& runner : m_runners)
        runner.second->step();
}

Runner& Sandbox::standIn(const QString& name)
{
    if (const auto started = m_runners.find(name); started != m_runners.end())
        return *started->second;
    if (!castings().contains(name))
        throw Failure("There is no stand-in " + name + ". The stand-ins are " + castings().keys().join(", ") + '.');
    std::unique_lock lock(m_runnersMutex);
    Runner& runner = *(m_runners[name] = std::make_unique<Runner>(castings()[name], *m_connection, *m_cache, *m_plane,
                                                                  m_options.period));
    lock.unlock();
    runner.step();
    runner.resume();
    return runner;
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

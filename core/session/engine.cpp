#include "core/session/engine.h"

#include "core/operators/catalogue.h"
#include "core/replay/player.h"
#include "core/replay/recording_writer.h"
#include "core/rules/clusters/outline.h"

namespace tidewatch {
namespace {

constexpr Duration coalescingPeriod = 150ms;
// With no change at all, verdicts still age and the time of last contact moves.
constexpr Duration idlePeriod = 1s;

} // namespace

Engine::Engine(SessionOptions options)
    : m_options(std::move(options))
    , m_gate(m_options.readOnly)
{
    m_publishTimer.setSingleShot(true);
    connect(&m_publishTimer, &QTimer::timeout, this, &Engine::publish);
}

Engine::~Engine()
{
    if (m_options.recording && m_client)
        m_options.recording->tick();
}

State Engine::latestState() const
{
    const std::lock_guard lock(m_mutex);
    return m_state;
}

SessionOptions Engine::latestOptions() const
{
    const std::lock_guard lock(m_mutex);
    return m_options;
}

void Engine::start()
{
    if (m_options.readsFiles())
        startFromFiles();
    else
        startLive();
    publish();
}

void Engine::startFromFiles()
{
    Result<std::unique_ptr<replay::Player>> player = replay::Player::open(
        standardCatalogue(), m_options.from, m_options.allNamespaces ? QStringList() : m_options.namespaces);
    if (player)
        m_player = std::move(*player);
    else
        m_configError = player.error();
}

void Engine::startLive()
{
    const Result<kube::Endpoint> endpoint = kube::resolveEndpoint(m_options.connection);
    if (!endpoint) {
        m_configError = endpoint.error();
        return;
    }

    QStringList namespaces = m_options.allNamespaces ? QStringList() : m_options.namespaces;
    if (namespaces.isEmpty() && !m_options.allNamespaces && !endpoint->contextNamespace.isEmpty())
        namespaces = {endpoint->contextNamespace};
    namespaces.removeDuplicates();

    m_client = std::make_unique<kube::Client>(*endpoint, m_options.timings);
    m_cluster = identityOf(*endpoint);
    obeyMarks();
    if (m_options.recording)
        m_options.recording->begin(endpoint->context, endpoint->server, [this] { return m_client->serverNow(); });
    m_mirror = std::make_unique<Mirror>(*m_client, standardCatalogue(),
                                        Mirror::Options{namespaces, endpoint->contextNamespace,
                                                        m_options.watch ? kube::Follow::Watch : kube::Follow::ListOnce,
                                                        m_options.recording.get(), !m_options.watch});
    m_mirror->setOtherResources(m_options.otherResources);
    m_survey = std::make_unique<Survey>(*m_client, m_mirror->store());
    m_prober
        = std::make_unique<Prober>(*m_client, m_gate, m_mirror->store(),
                                   [this](const QString& ns, const Probe& probe, const Result<kube::Response>& reply) {
                                       if (m_options.recording)
                                           m_options.recording->answered(ns, probe, reply);
                                       schedulePublish();
                                   });
    m_reviewer = std::make_unique<RightsReviewer>(*m_client, m_gate);
    connect(m_client.get(), &kube::Client::loginOutput, this, &Engine::loginOutput);
    connect(m_client.get(), &kube::Client::loginFinished, this, &Engine::loginFinished);
    connect(m_mirror.get(), &Mirror::otherResourceRefused, this, &Engine::otherResourceRefused);
    connect(m_mirror.get(), &Mirror::changed, this, &Engine::schedulePublish);
    connect(m_survey.get(), &Survey::finished, this, &Engine::schedulePublish);
}

void Engine::identifyCluster()
{
    const ObjectPtr system
        = m_mirror ? m_mirror->snapshot().find({.kind = u"Namespace"_s, .name = u"kube-system"_s}) : nullptr;
    if (system && std::exchange(m_cluster.uid, system->uid) != system->uid)
        obeyMarks();
}

void Engine::obeyMarks()
{
    if (m_client)
        m_gate.obeyMarks({m_options.connection, m_client->endpoint().context, m_cluster});
}

void Engine::setRuleSettings(const RuleSettings& settings)
{
    {
        const std::lock_guard lock(m_mutex);
        m_options.rules = settings;
    }
    reconsider();
}

void Engine::setOtherResources(const QStringList& names)
{
    if (m_mirror)
        m_mirror->setOtherResources(names);
}

void Engine::cancelLogin()
{
    if (m_client)
        m_client->cancelLogin();
}

void Engine::retryLogin()
{
    if (m_client)
        m_client->retryLogin();
}

void Engine::reconsider()
{
    obeyMarks();
    m_rerunAll = true;
    schedulePublish();
}

void Engine::seek(Time position)
{
    if (!m_player)
        return;
    m_player->seek(position);
    reconsider();
}

void Engine::play(int speed)
{
    if (!m_player)
        return;
    m_player->play(speed);
    reconsider();
}

Result<QJsonObject> Engine::readFromFile(const ObjectRef& object) const
{
    return m_player ? m_player->readObject(object) : notConnected();
}

void Engine::schedulePublish()
{
    // Someone is waiting for the first result, and for each answer of a scan that does not watch.
    const bool urgent = !m_options.watch || m_player || (!m_loaded && m_mirror && m_mirror->loading().isEmpty());
    const Duration delay = urgent ? 0ms : coalescingPeriod;
    if (!m_publishTimer.isActive() || m_publishTimer.intervalAsDuration() > delay)
        m_publishTimer.start(delay);
}

Connection Engine::describeConnection() const
{
    using enum Connection::Phase;
    if (m_options.readsFiles())
        return {.phase = Failed, .error = m_configError, .playback = Playback{.paths = m_options.from.paths}};
    if (!m_client)
        return {.phase = Failed, .error = m_configError, .context = m_options.connection.context};

    const kube::Endpoint& endpoint = m_client->endpoint();
    Connection connection{.context = endpoint.context,
                          .server = endpoint.server,
                          .serverVersion = m_mirror->serverVersion(),
                          .insecure = endpoint.insecure,
                          .loading = m_mirror->loading(),
                          .listed = m_loaded ? QMap<QString, qsizetype>() : m_mirror->listed(),
                          .lastContact = m_client->lastContact(),
                          .clockOffset = m_client->clockOffset(),
                          .cluster = m_cluster};
    if ((connection.error = m_mirror->failure()))
        connection.phase = Failed;
    else if (!m_mirror->isDiscovered())
        connection.phase = Connecting;
    else if (!m_loaded && !connection.loading.isEmpty())
        connection.phase = Loading;
    else if ((connection.error = m_mirror->staleness()))
        connection.phase = Stale;
    else
        connection.phase = Live;
    return connection;
}

void Engine::publish()
{
    State state;
    const QStringList changedParts = m_player ? analyzeFiles(state) : analyzeLive(state);
    {
        const std::lock_guard lock(m_mutex);
        m_state = state;
    }
    if (m_client || (m_player && m_player->isPlaying()))
        m_publishTimer.start(m_player ? coalescingPeriod : idlePeriod);
    emit published(state, changedParts);
}

QStringList Engine::analyzeLive(State& state)
{
    identifyCluster();
    state.connection = describeConnection();
    // Rules wait for the first lists: before that, they could only say that nothing is known.
    m_loaded |= state.connection.phase == Connection::Phase::Live || state.connection.phase == Connection::Phase::Stale;
    if (m_options.recording && m_loaded)
        m_options.recording->loaded(state.connection.serverVersion);
    if (m_options.recording && m_client)
        m_options.recording->tick();
    if (!m_loaded)
        return outline(state);

    QStringList changedParts = runRules(m_mirror->store(), state) + std::exchange(m_outline, {}).keys();
    changedParts.removeDuplicates();
    for (const QString& ns : std::as_const(changedParts)) {
        const auto report = state.parts.value(ns);
        m_survey->want(ns, report ? report->surveys : QList<Kind>());
        if (report && m_options.probes)
            m_prober->ask(ns, report->probes);
    }
    state.unansweredProbes = m_prober->unanswered() + (m_survey->isPending() ? 1 : 0);
    return changedParts;
}

QStringList Engine::outline(State& state)
{
    const bool due = !m_outlined && m_options.watch && state.connection.phase == Connection::Phase::Loading
        && !m_mirror->isLoadingClusters();
    m_outlined |= due;
    if (due)
        m_outline = outlineClusters(m_mirror->snapshot(), state.now());
    state.parts = m_outline;
    return due ? m_outline.keys() : QStringList();
}

QStringList Engine::analyzeFiles(State& state)
{
    if (const Result<> caughtUp = m_player->catchUp(); !caughtUp) {
        m_configError = caughtUp.error();
        m_player.reset();
        state.connection = describeConnection();
        return m_analyzer.reports().keys();
    }
    state.connection = m_player->connection();
    QStringList changedParts;
    for (bool answered = true; std::exchange(answered, false);) {
        for (const QString& ns : runRules(m_player->store(), state)) {
            changedParts.append(ns);
            if (const auto report = state.parts.value(ns))
                answered |= m_player->answer(ns, report->probes);
        }
    }
    changedParts.removeDuplicates();
    return changedParts;
}

QStringList Engine::runRules(Store& store, State& state)
{
    const DirtyParts dirty = store.takeDirtyParts();
    state.snapshot = store.snapshot();
    QStringList changedParts = std::exchange(m_rerunAll, false) || dirty.all
        ? m_analyzer.updateAll(state.snapshot, state.now(), m_options.rules)
        : m_analyzer.update(state.snapshot, dirty.parts, state.now(), m_options.rules);
    state.parts = m_analyzer.reports();
    return changedParts;
}

Error Engine::notConnected() const
{
    if (m_player)
        return {.kind = Error::Kind::Refused, .detail = whyFilesTakeNoActions()};
    return m_configError.value_or(Error{.kind = Error::Kind::Network, .detail = u"Not connected."_s});
}

kube::Client::Done Engine::releasing(quint64 call, const kube::Client::Done& done)
{
    return [this, call, done](Result<kube::Response> response) {
        done(std::move(response));
        m_calls.erase(call);
    };
}

void Engine::get(const kube::Request& request, const kube::Client::Done& done)
{
    if (!m_client)
        return done(notConnected());
    const quint64 call = m_nextCall++;
    m_calls[call]
        = m_client->send({.path = request.path, .query = request.query, .doing = request.doing}, releasing(call, done));
}

void Engine::write(const kube::Write& write, kube::RunMode mode, QDeadlineTimer notAfter,
                   const kube::Client::Done& done)
{
    if (!m_client)
        return done(notConnected());
    const quint64 call = m_nextCall++;
    Result<kube::CallPtr> sent
        = m_gate.send(*m_client, write, m_mirror->snapshot(), mode, releasing(call, done), notAfter);
    if (!sent)
        return done(sent.error());
    m_calls[call] = std::move(*sent);
}

void Engine::takeBack(const kube::Write& write, const kube::Client::Done& done)
{
    if (!m_client)
        return done(notConnected());
    const quint64 call = m_nextCall++;
    Result<kube::CallPtr> sent = WriteGate::takeBack(*m_client, write, m_mirror->snapshot(), releasing(call, done));
    if (!sent)
        return done(sent.error());
    m_calls[call] = std::move(*sent);
}

void Engine::findMissingRights(const QList<Right>& rights, RightsReviewer::Answers answers,
                               const RightsReviewer::Done& done)
{
    if (!m_reviewer)
        return done({});
    m_reviewer->findMissing(rights, answers, done);
}

void Engine::askFacts(const void* owner, const FactsWanted& wanted, const FreshRead::Done& done)
{
    if (!m_client)
        return done(notConnected());
    std::unique_ptr<FreshRead>& read = m_freshReads[owner];
    if (!read)
        read = std::make_unique<FreshRead>(*m_client, standardCatalogue(), wanted);
    read->askFacts(done);
}

} // namespace tidewatch

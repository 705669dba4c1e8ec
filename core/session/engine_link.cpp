#include "core/session/engine_link.h"

#include "core/actions/planning.h"
#include "core/session/engine.h"

#include <future>

namespace tidewatch {
namespace {

/// Runs `start` on the engine's thread, and waits for the answer that it hands to its callback.
template <typename T, typename Start>
Result<T> awaitEngine(Engine& engine, const ClusterLink::Abandon& abandon, Start start)
{
    const auto promise = std::make_shared<std::promise<Result<T>>>();
    std::future<Result<T>> answer = promise->get_future();
    QMetaObject::invokeMethod(
        &engine, [start, promise] { start([promise](Result<T> result) { promise->set_value(std::move(result)); }); });
    while (answer.wait_for(50ms) != std::future_status::ready) {
        if (abandon && abandon())
            return cancellation();
    }
    return answer.get();
}

class EngineReading : public ClusterLink::Reading {
public:
    EngineReading(Engine& engine, FactsWanted wanted)
        : m_engine(engine)
        , m_wanted(std::move(wanted))
    {
    }
    ~EngineReading() override
    {
        QMetaObject::invokeMethod(&m_engine, [engine = &m_engine, owner = this] { engine->endRead(owner); });
    }

    Result<Facts> facts(const ClusterLink::Abandon& abandon) override
    {
        return awaitEngine<Facts>(m_engine, abandon,
                                  [engine = &m_engine, owner = this, wanted = m_wanted](const auto& done) {
                                      engine->askFacts(owner, wanted, done);
                                  });
    }

private:
    Engine& m_engine;
    FactsWanted m_wanted;
};

} // namespace

ClusterLink::View EngineLink::view() const
{
    const State state = m_engine.latestState();
    const SessionOptions options = m_engine.latestOptions();
    const Connection& connection = state.connection;
    return {.context = connection.context,
            .cluster = connection.cluster,
            .commandFlags = options.commandFlags(connection.context),
            .loaded
            = connection.phase != Connection::Phase::Connecting && connection.phase != Connection::Phase::Loading,
            .trouble = connection.error,
            .mirror = state.snapshot,
            .reports = state.parts,
            .settings = options.rules,
            .now = state.now()};
}

bool EngineLink::isReadOnly() const
{
    return m_engine.gate().isReadOnly();
}

Error EngineLink::readOnlyRefusal() const
{
    return m_engine.gate().readOnlyRefusal();
}

std::unique_ptr<ClusterLink::Reading> EngineLink::startReading(const FactsWanted& wanted)
{
    return std::make_unique<EngineReading>(m_engine, wanted);
}

Result<kube::Response> EngineLink::get(const kube::Request& request, const Abandon& abandon)
{
    return awaitEngine<kube::Response>(m_engine, abandon,
                                       [engine = &m_engine, request](const auto& done) { engine->get(request, done); });
}

Result<QList<Right>> EngineLink::missingRights(const QList<Right>& rights, const Abandon& abandon)
{
    return awaitEngine<QList<Right>>(m_engine, abandon, [engine = &m_engine, rights](const auto& done) {
        engine->findMissingRights(rights, RightsReviewer::Answers::Fresh, done);
    });
}

Result<kube::Response> EngineLink::dryRun(const kube::Write& write, const Abandon& abandon)
{
    return awaitEngine<kube::Response>(m_engine, abandon, [engine = &m_engine, write](const auto& done) {
        engine->write(write, kube::RunMode::DryRun, QDeadlineTimer::Forever, done);
    });
}

Result<kube::Response> EngineLink::write(const kube::Write& write, QDeadlineTimer notAfter)
{
    return awaitEngine<kube::Response>(m_engine, {}, [engine = &m_engine, write, notAfter](const auto& done) {
        engine->write(write, kube::RunMode::Real, notAfter, done);
    });
}

Result<kube::Response> EngineLink::takeBack(const kube::Write& write)
{
    return awaitEngine<kube::Response>(
        m_engine, {}, [engine = &m_engine, write](const auto& done) { engine->takeBack(write, done); });
}

} // namespace tidewatch

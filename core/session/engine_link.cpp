#include "core/session/engine_link.h"

#include "core/actions/planning.h"
#include "core/base/futures.h"
#include "core/mirror/fresh_read.h"
#include "core/session/cluster_origin.h"
#include "core/session/engine.h"

#include <QEventLoop>

namespace tidewatch {
namespace {

using Started = Result<kube::CallPtr>;

/// As Engine::request(), where only a live cluster will do.
template <typename T, typename Start>
QFuture<Result<T>> onCluster(Engine& engine, const Start& start)
{
    return engine.request<T>([start](Origin& origin, const Deliver<T>& deliver) -> Started {
        const Result<LiveCluster*> cluster = origin.live();
        if (!cluster)
            return cluster.error();
        return start(**cluster, deliver);
    });
}

template <typename T, typename Start>
Result<T> awaitCluster(Engine& engine, const ClusterLink::Abandon& abandon, const Start& start)
{
    QFuture<Result<T>> answer = onCluster<T>(engine, start);
    if (abandon) {
        QEventLoop loop;
        QTimer patience;
        patience.callOnTimeout(&loop, [&] {
            if (abandon())
                loop.quit();
        });
        patience.start(50ms);
        whenDone(answer, &loop, [&loop](const Result<T>&) { loop.quit(); });
        loop.exec();
    } else {
        answer.waitForFinished();
    }
    return answer.resultCount() > 0 ? answer.result() : cancellation();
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
        QMetaObject::invokeMethod(&m_engine, [read = std::move(m_read)] { read->reset(); });
    }

    Result<Facts> facts(const ClusterLink::Abandon& abandon) override
    {
        return awaitCluster<Facts>(m_engine, abandon,
                                   [read = m_read, wanted = m_wanted](LiveCluster& cluster, const auto& deliver) {
                                       if (!*read)
                                           read->emplace(cluster.client, cluster.mirror, wanted);
                                       (*read)->askFacts(deliver);
                                       return Started();
                                   });
    }

private:
    Engine& m_engine;
    FactsWanted m_wanted;
    /// Only the engine's thread touches what it points to.
    std::shared_ptr<std::optional<FreshRead>> m_read = std::make_shared<std::optional<FreshRead>>();
};

} // namespace

ClusterLink::View EngineLink::view() const
{
    const State state = m_engine.latestState();
    const Connection& connection = state.connection;
    return {.context = connection.context,
            .cluster = connection.cluster,
            .commandFlags = connection.commandFlags,
            .loaded
            = connection.phase != Connection::Phase::Connecting && connection.phase != Connection::Phase::Loading,
            .trouble = connection.error,
            .mirror = state.snapshot,
            .reports = state.parts,
            .settings = state.settings,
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
    const kube::Request read{.path = request.path, .query = request.query, .doing = request.doing};
    return awaitCluster<kube::Response>(m_engine, abandon, [read](LiveCluster& cluster, const auto& deliver) {
        return cluster.client.send(read, deliver);
    });
}

Result<ClusterLink::Replies> EngineLink::ask(const QList<Question>& questions, const Abandon& abandon)
{
    return awaitCluster<Replies>(m_engine, abandon, [questions](LiveCluster& cluster, const auto& deliver) {
        const auto replies = std::make_shared<QMap<qsizetype, Result<kube::Response>>>();
        const qsizetype count = questions.size();
        for (qsizetype index = 0; index < count; ++index) {
            cluster.asker.askNow(questions[index], [=](const Result<kube::Response>& reply) {
                replies->insert(index, reply);
                if (replies->size() == count)
                    deliver(replies->values());
            });
        }
        return Started();
    });
}

Result<QList<Right>> EngineLink::missingRights(const QList<Right>& rights, const Abandon& abandon)
{
    return awaitCluster<QList<Right>>(m_engine, abandon, [rights](LiveCluster& cluster, const auto& deliver) {
        cluster.reviewer.findMissing(rights, RightsReviewer::Answers::Fresh, deliver);
        return Started();
    });
}

QFuture<Result<QList<Right>>> EngineLink::missingRightsSoon(const ActionRequest& request)
{
    return onCluster<QList<Right>>(m_engine, [this, request](LiveCluster& cluster, const auto& deliver) {
        const View seen = view();
        const Result<Plan> plan = draftPlan(mirrorInput(seen, request, homeOfTarget(request.target, seen.mirror), {}));
        cluster.reviewer.findMissing(plan ? rightsFor(*plan, seen.mirror) : QList<Right>(),
                                     RightsReviewer::Answers::Recent, deliver);
        return Started();
    });
}

Result<kube::Response> EngineLink::dryRun(const kube::Write& write, const Abandon& abandon)
{
    return awaitCluster<kube::Response>(m_engine, abandon, [this, write](LiveCluster& cluster, const auto& deliver) {
        return m_engine.gate().send(cluster.client, write, cluster.mirror.snapshot(), kube::RunMode::DryRun, deliver);
    });
}

Result<kube::Response> EngineLink::write(const kube::Write& write, QDeadlineTimer notAfter)
{
    return awaitCluster<kube::Response>(
        m_engine, {}, [this, write, notAfter](LiveCluster& cluster, const auto& deliver) {
            return m_engine.gate().send(cluster.client, write, cluster.mirror.snapshot(), kube::RunMode::Real, deliver,
                                        notAfter);
        });
}

Result<kube::Response> EngineLink::takeBack(const kube::Write& write)
{
    return awaitCluster<kube::Response>(m_engine, {}, [write](LiveCluster& cluster, const auto& deliver) {
        return WriteGate::takeBack(cluster.client, write, cluster.mirror.snapshot(), deliver);
    });
}

} // namespace tidewatch

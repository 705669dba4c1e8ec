#pragma once

#include "core/actions/cluster_link.h"
#include "core/domain/action_request.h"

#include <QFuture>

namespace tidewatch {

class Engine;

/// Lets an executor's thread use an engine's cluster, and wait for the answers.
class EngineLink : public ClusterLink {
public:
    explicit EngineLink(Engine& engine)
        : m_engine(engine)
    {
    }

    View view() const override;
    bool isReadOnly() const override;
    Error readOnlyRefusal() const override;
    std::unique_ptr<Reading> startReading(const FactsWanted& wanted) override;
    Result<kube::Response> get(const kube::Request& request, const Abandon& abandon) override;
    Result<Replies> ask(const QList<Question>& questions, const Abandon& abandon) override;
    Result<QList<Right>> missingRights(const QList<Right>& rights, const Abandon& abandon) override;
    Result<kube::Response> dryRun(const kube::Write& write, const Abandon& abandon) override;
    Result<kube::Response> write(const kube::Write& write, QDeadlineTimer notAfter) override;
    Result<kube::Response> takeBack(const kube::Write& write) override;

    /// Does not block: the rights that the request's plan lacks, as far as recent answers tell.
    QFuture<Result<QList<Right>>> missingRightsSoon(const ActionRequest& request);

private:
    Engine& m_engine;
};

} // namespace tidewatch

#include "core/domain/operator.h"

#include "core/domain/cluster_summary.h"
#include "core/domain/release.h"
#include "core/domain/roster.h"
#include "core/domain/sizing.h"
#include "core/domain/standing.h"
#include "core/operators/kubeblocks/operator.h"
#include "core/operators/statefulsets/operator.h"
#include "core/operators/tidb_v1/operator.h"
#include "core/operators/tidb_v2/operator.h"

namespace tidewatch {
namespace {

template <typename T>
const Operator* operatorInstance()
{
    static const T instance;
    return &instance;
}

} // namespace

const QList<const Operator*>& operators()
{
    static const QList<const Operator*> all{
        operatorInstance<TidbV2Operator>(),
        operatorInstance<TidbV1Operator>(),
        operatorInstance<KubeBlocksOperator>(),
        operatorInstance<StatefulSetOperator>(),
    };
    return all;
}

QList<ClusterSummary> Operator::clusters(const Snapshot&, const QString&, Time) const
{
    return {};
}

std::optional<OperatorRelease> Operator::release(const Snapshot&, const Object&) const
{
    return std::nullopt;
}

std::optional<QStringList> Operator::replacementSteps(const Snapshot&, const Pod&) const
{
    return std::nullopt;
}

PendingChanges Operator::pendingChanges(const Snapshot&, const ClusterSummary&) const
{
    return {.gaps = {u"they are not worked out for this operator"_s}};
}

std::optional<Backlog> Operator::backlogBehind(const Snapshot&, const Object&) const
{
    return std::nullopt;
}

// Services

std::shared_ptr<services::Baseline> Operator::serviceBaseline(const Snapshot&, const Service&, const QJsonObject&) const
{
    return nullptr;
}

// Claims

std::optional<Standing> Operator::claimStanding(const Snapshot&, const Claim&) const
{
    return std::nullopt;
}

std::optional<Standing> Operator::volumeStanding(const Snapshot&, const Volume&) const
{
    return std::nullopt;
}

// Sizes and restarts

std::optional<Sizing> Operator::sizing(const Snapshot&, const Claim&) const
{
    return std::nullopt;
}

std::optional<SizeControl> Operator::sizeControl(const Snapshot&, const Claim&) const
{
    return std::nullopt;
}

std::optional<RestartRequest> Operator::restartRequest(const Snapshot&, const Pod&) const
{
    return std::nullopt;
}

std::optional<Roster> Operator::roster(const Snapshot&, const Pod&) const
{
    return std::nullopt;
}

} // namespace tidewatch

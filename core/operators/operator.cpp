#include "core/operators/operator.h"

#include "core/operators/cluster_summary.h"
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

// Services

std::shared_ptr<services::Baseline> Operator::serviceBaseline(const Snapshot&, const Service&, const QJsonObject&) const
{
    return nullptr;
}

// Claims

// Sizes and restarts

} // namespace tidewatch

#include "core/operators/cluster_summary.h"

#include "core/base/names.h"

namespace tidewatch {

QString toString(OperatorType type)
{
    static constexpr Named<OperatorType> names[] = {
        {OperatorType::TidbV1, "tidb-v1"}, {OperatorType::TidbV2, "tidb-v2"}, {OperatorType::KubeBlocks, "kubeblocks"}};
    return nameIn(names, type);
}

QString toString(Health health)
{
    static constexpr Named<Health> names[]
        = {{Health::Down, "down"},         {Health::Degraded, "degraded"},   {Health::Unknown, "unknown"},
           {Health::Changing, "changing"}, {Health::Suspended, "suspended"}, {Health::Healthy, "healthy"}};
    return nameIn(names, health);
}

} // namespace tidewatch

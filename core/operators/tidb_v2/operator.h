#pragma once

#include "core/operators/operator.h"

namespace tidewatch {

/// TiDB Operator 2: a Cluster, its groups, and one instance object for each pod.
class TidbV2Operator : public Operator {
public:
    // Clusters

    // Services

    // Claims

    // Sizes and restarts
};

} // namespace tidewatch

#pragma once

#include "core/operators/operator.h"

namespace tidewatch {

/// StatefulSets that no other operator accounts for. They own claims and pods, and are not listed as clusters.
class StatefulSetOperator : public Operator {
public:
    // Clusters

    // Services

    // Claims

    // Sizes and restarts
};

} // namespace tidewatch

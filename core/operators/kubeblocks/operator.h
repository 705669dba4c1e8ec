#pragma once

#include "core/operators/operator.h"

namespace tidewatch {

/// KubeBlocks 0.7 to 1.0.
class KubeBlocksOperator : public Operator {
public:
    // Clusters

    // Services

    // Claims

    // Sizes and restarts
};

} // namespace tidewatch

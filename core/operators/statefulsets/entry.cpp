#include "core/operators/statefulsets/entry.h"

#include "core/operators/statefulsets/operator.h"

namespace tidewatch::statefulsets {

CatalogueEntry entry()
{
    static const StatefulSetOperator answers;
    return {&answers};
}

} // namespace tidewatch::statefulsets

#include "core/operators/catalogue.h"

#include "core/operators/cloudnative_pg/operator.h"
#include "core/operators/kubeblocks/operator.h"
#include "core/operators/statefulsets/operator.h"
#include "core/operators/tidb_v1/operator.h"
#include "core/operators/tidb_v2/operator.h"

namespace tidewatch {

// The most specific first: TiDB v2 objects carry v1's labels too, and several operators are built on StatefulSets.
const Catalogue& standardCatalogue()
{
    static const Catalogue catalogue({
        tidb_v2::entry(),
        tidb_v1::entry(),
        kubeblocks::entry(),
        cloudnative_pg::entry(),
        statefulsets::entry(),
    });
    return catalogue;
}

} // namespace tidewatch

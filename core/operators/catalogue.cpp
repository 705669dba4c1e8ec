#include "core/operators/catalogue.h"

#include "core/operators/cloudnative_pg/entry.h"
#include "core/operators/kubeblocks/entry.h"
#include "core/operators/statefulsets/entry.h"
#include "core/operators/tidb_v1/entry.h"
#include "core/operators/tidb_v2/entry.h"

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

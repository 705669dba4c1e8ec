#include "core/operators/cloudnative_pg/entry.h"

#include "core/operators/cloudnative_pg/operator.h"

namespace tidewatch::cloudnative_pg {

CatalogueEntry entry()
{
    static const CloudNativePgOperator answers;
    return {.answers = &answers, .annotations = {"cnpg.io/hibernation"}};
}

} // namespace tidewatch::cloudnative_pg

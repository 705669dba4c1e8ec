#include "core/mirror/records/claim.h"
#include "core/mirror/records/surveyed.h"
#include "core/operators/cloudnative_pg/operator.h"

#include <algorithm>

namespace tidewatch {

std::optional<bool> CloudNativePgOperator::awaitsResize(const Snapshot& snapshot, const Claim& claim) const
{
    const OwnerRef* cluster = claim.controller();
    const Condition* resizing = findCondition(claim.conditions, u"Resizing"_s);
    if (!cluster || cluster->group != "postgresql.cnpg.io"_L1 || !resizing || !resizing->isTrue)
        return std::nullopt;
    return std::ranges::none_of(
        snapshot.lookUp<CustomObject>(claim.ns, Index::Name, cluster->name), [&](const CustomObject* object) {
            return object->uid == cluster->uid && object->annotations.value(u"cnpg.io/hibernation"_s) == "on"_L1;
        });
}

} // namespace tidewatch

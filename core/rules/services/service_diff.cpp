#include "core/rules/services/service_diff.h"

namespace tidewatch::services {

std::shared_ptr<const ServiceDiff> diffOf(const PartReport& report, const Object& service)
{
    for (const DetailPtr& detail : report.details) {
        if (const auto* diff = dynamic_cast<const ServiceDiff*>(detail.get()); diff && diff->service.uid == service.uid)
            return {detail, diff};
    }
    return nullptr;
}

} // namespace tidewatch::services

#pragma once

#include "core/mirror/records/claim.h"

namespace tidewatch {

/// A PodDisruptionBudget.
struct DisruptionBudget : Object {
    static constexpr Kind kind = Kind::of<DisruptionBudget>();

    std::optional<QList<LabelRequirement>> selector; ///< unset selects no pod, and empty every pod of its namespace
    int allowed = 0;                                 ///< evictions, now
    bool isMet = false;                              ///< it has the healthy pods that it asks for
    bool freesUnready = false;                       ///< an unready pod may go even if it is not met

    bool covers(const Object& pod) const;

    static KindInfo describe();
    static std::shared_ptr<Object> decode(const JsonView& json);
};

} // namespace tidewatch

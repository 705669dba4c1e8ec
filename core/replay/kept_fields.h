#pragma once

#include "core/mirror/catalogue.h"

#include <map>
#include <string>

namespace tidewatch::replay {

/// The text that a recording keeps of one kind, as a tree of member names. A list counts as each of its items.
struct KeptFields {
    bool whole = false;
    std::map<std::string, KeptFields, std::less<>> members; ///< "*" stands for any other

    /// Null if nothing under that name is kept.
    const KeptFields* member(std::string_view name) const;
};

KeptFields keptFieldsOf(Kind kind);
/// Whether a rule reads the value of this annotation on something other than a Service.
bool isReadAnnotation(const Catalogue& catalogue, std::string_view key);

} // namespace tidewatch::replay

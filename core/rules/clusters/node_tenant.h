#pragma once

#include "core/domain/finding.h"

namespace tidewatch {

/// A member that a node in trouble holds, or whose disk it holds. The rules of each namespace note theirs, so that
/// one finding can speak of them all.
struct NodeTenant : Detail {
    ObjectRef node; ///< without a UID if it is gone
    ObjectRef pod;
    ObjectRef owner; ///< its database or StatefulSet
    bool diskIsThere = false;
};

} // namespace tidewatch

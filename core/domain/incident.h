#pragma once

#include "core/domain/finding.h"

namespace tidewatch {

/// A finding that no other causes, with all that follows from it. It points into the list that it was made from.
struct Incident {
    const Finding* cause;
    QList<const Finding*> effects; ///< direct or not, worst first, and then the nearest first
    Severity severity;             ///< the worst of them all
};

/// Worst first. Give it the findings of one context. A finding whose cause is not among them stands alone.
QList<Incident> foldUnderCauses(const QList<Finding>& findings);
bool graverFirst(const Incident& a, const Incident& b);

} // namespace tidewatch

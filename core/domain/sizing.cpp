#include "core/domain/sizing.h"

namespace tidewatch {

QString SizeOperation::describe(Time now) const
{
    const QString state = u"Operation %1 is in phase %2"_s.arg(object.name, phase)
        + (progress.isEmpty() ? QString() : " at " + progress);
    if (!running || !started)
        return state + u'.';
    const Duration left = *started + limit - now;
    if (left <= 0s)
        return state + u", past its limit of %1."_s.arg(describeDuration(limit));
    return state + u", with %1 left of its limit of %2."_s.arg(describeDuration(left), describeDuration(limit));
}

} // namespace tidewatch

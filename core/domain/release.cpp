#include "core/domain/release.h"

#include "core/domain/operator.h"

#include <algorithm>
#include <functional>

namespace tidewatch {

std::optional<QString> OperatorRelease::caveat() const
{
    const auto newest = std::ranges::max_element(installed, std::less<>());
    if (newest == installed.end() || QVersionNumber(newest->majorVersion(), newest->minorVersion()) <= newestTested)
        return std::nullopt;
    const QString tested = oldestTested == newestTested
        ? newestTested.toString()
        : u"%1 to %2"_s.arg(oldestTested.toString(), newestTested.toString());
    return u"%1 %2 is newer than the versions that Tidewatch was tested with (%3)"_s.arg(product, newest->toString(),
                                                                                         tested);
}

std::optional<QString> untestedOperator(const Snapshot& snapshot, const Object& object)
{
    const std::optional<OperatorRelease> release = askOperators(&Operator::release, snapshot, object);
    return release ? release->caveat() : std::nullopt;
}

} // namespace tidewatch

#include "core/domain/operator.h"

#include "core/base/lists.h"
#include "core/domain/plan.h"
#include "core/domain/roster.h"
#include "core/domain/sizing.h"

#include <algorithm>
#include <functional>

namespace tidewatch {

Operator::Operator(OperatorProfile profile)
    : m_profile(std::move(profile))
{
}

QList<RegisteredAction> Operator::actions() const
{
    return {};
}

bool Operator::isServiceOf(const Object& service, const ObjectRef& database) const
{
    return service.controller() && service.controller()->uid == database.uid;
}

std::shared_ptr<services::Baseline> Operator::serviceBaseline(const Snapshot&, const Service&, const QJsonObject&) const
{
    return nullptr;
}

std::optional<SizeOperation> Operator::sizeOperation(const Snapshot&, const Sizing&) const
{
    return std::nullopt;
}

std::optional<RestartRequest> Operator::restartRequest(const Snapshot&, const Pod&) const
{
    return std::nullopt;
}

QStringList operatorProducts(const Catalogue& catalogue)
{
    QStringList products;
    for (const Operator* candidate : catalogue.operators()) {
        if (const QString& product = candidate->profile().product; !product.isEmpty() && !products.contains(product))
            products.append(product);
    }
    return products;
}

bool isMarkedRetired(const Snapshot& snapshot, const StringMap& claimAnnotations)
{
    return std::ranges::any_of(snapshot.catalogue().operators(), [&](const Operator* candidate) {
        return claimAnnotations.contains(candidate->profile().retiredMark);
    });
}

std::optional<QString> untestedOperator(const Snapshot& snapshot, const Object& object)
{
    const Operator* owner
        = firstWhere(snapshot.catalogue().operators(), [&](const Operator* one) { return one->recognizes(object); });
    if (!owner)
        return std::nullopt;
    const OperatorProfile& profile = owner->profile();
    const QList<QVersionNumber> releases = owner->releases(snapshot, object);
    const auto newest = std::ranges::max_element(releases, std::less<>());
    if (newest == releases.end()
        || QVersionNumber(newest->majorVersion(), newest->minorVersion()) <= profile.newestTested)
        return std::nullopt;
    const QString tested = profile.oldestTested == profile.newestTested
        ? profile.newestTested.toString()
        : u"%1 to %2"_s.arg(profile.oldestTested.toString(), profile.newestTested.toString());
    return u"%1 %2 is newer than the versions that Tidewatch was tested with (%3)"_s.arg(profile.product,
                                                                                         newest->toString(), tested);
}

} // namespace tidewatch

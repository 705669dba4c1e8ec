#pragma once

#include "core/rules/claims/leftover.h"
#include "tests/fixtures/kubeblocks.h"
#include "tests/fixtures/tidb.h"
#include "tests/support/snapshots.h"

#include <functional>

// What the tests of claims share.
namespace tidewatch::testing {

using fixtures::Estate;
using fixtures::Manifest;
using EstateEdit = std::function<void(Estate&)>;

inline constexpr char claimKind[] = "PersistentVolumeClaim";
inline constexpr char volumeKind[] = "PersistentVolume";
inline constexpr char retiredClaim[] = "tikv-db-tikv-3";
inline constexpr char retiredVolume[] = "pv-shop-tikv-db-tikv-3";

/// Cluster shop/db with three TiKV stores, two hours after it scaled in from more.
Estate scaledInEstate(const QList<int>& retired = {3});

EstateEdit setOn(const QString& kind, const QString& name, const QString& path, const QJsonValue& value);
inline EstateEdit onCluster(const QString& path, const QJsonValue& value)
{
    return setOn("TidbCluster", "db", path, value);
}
inline EstateEdit onClaim(const QString& path, const QJsonValue& value)
{
    return setOn(claimKind, retiredClaim, path, value);
}
inline EstateEdit onVolume(const QString& path, const QJsonValue& value)
{
    return setOn(volumeKind, retiredVolume, path, value);
}
EstateEdit adding(const Estate& more);
EstateEdit removing(const QString& kind, const QString& name);
EstateEdit allOf(const QList<EstateEdit>& edits);
/// What Kubernetes leaves when a claim under policy Retain is deleted.
EstateEdit deletingClaim(const QString& name = retiredClaim);
Estate edited(Estate estate, const EstateEdit& edit);

Manifest attachmentOf(const QString& volumeName);
Manifest snapshotOfClaim(const QString& ns, const QString& name, const QString& claimName, bool ready);
Manifest snapshotClass(const QString& name, const QString& driver = fixtures::csiDriver);

Time claimsNow();
std::optional<Finding> findingAbout(Rule rule, const QString& name, const Snapshot& snapshot,
                                    const RuleSettings& settings = {});
/// The verdict, or "unlisted".
QString verdictOf(const std::optional<Finding>& finding);

} // namespace tidewatch::testing

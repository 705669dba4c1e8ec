#pragma once

#include "core/domain/finding.h"
#include "core/rules/disks/forecast.h"

namespace tidewatch {
struct PartReport;
}

namespace tidewatch::disks {

inline constexpr double lowShare = 0.8;
inline constexpr double fullShare = 0.9;

/// How full one claim's disk is, and will be. A claim whose use is unknown has none.
struct Outlook : Detail {
    ObjectRef claim;
    DiskUse use; ///< within the database's own limit, where it has one
    std::optional<DiskHistory> history;
    std::optional<Trend> trend;
    std::optional<Time> fullAt;

    /// From 0 to 1, by what is available.
    double share() const { return 1 - double(use.available) / double(use.capacity); }
    double inodeShare() const;
    /// Unset while it has room for a week or more.
    std::optional<Verdict> verdict() const;
    /// Lower for what fills sooner, and without a date for what is fuller.
    double urgency() const;
    /// "71.3Gi (71%)"
    QString describeUse() const;
    /// "the kubelet, 40 s ago"
    QString describeSource(Time now) const;
};
using OutlookPtr = std::shared_ptr<const Outlook>;

/// By the claim's name.
QHash<QString, OutlookPtr> outlooksIn(const PartReport& report);
/// Days to the nearest, where describeDuration() would cut 2.9 to 2.
QString describeTimeLeft(Duration left);
/// "71.3Gi"
QString describeBytes(double bytes);

} // namespace tidewatch::disks

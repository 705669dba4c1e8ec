#pragma once

#include "core/domain/cluster_summary.h"

namespace tidewatch::health {

/// Whether an image's tag is of this version: "v8.5.1-fips" is of "8.5.1", and "v8.5.10" is not.
bool isOfVersion(const QString& tag, const QString& version);

/// Finds the version that a cluster runs, and the one that it is on its way to.
class VersionTally {
public:
    /// One member's. `running` is empty if it has no pod, and `wanted` if its spec names no version.
    void add(const QString& running, const QString& wanted);
    /// Where no member runs, the wanted version stands for both.
    void applyTo(ClusterSummary& cluster) const;

private:
    QString m_running;
    QString m_wanted;
};

} // namespace tidewatch::health

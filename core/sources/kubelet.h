#pragma once

#include "core/sources/disk_figures.h"
#include "core/sources/source.h"

namespace tidewatch {

/// What one node's kubelet says of the claims of a namespace that are mounted there.
struct KubeletOf {
    QString node;
    QString ns;

    Question question(const Snapshot& snapshot) const;
    /// Many drivers report nothing, and none does for a raw block device.
    std::optional<DiskUse> useOf(const Snapshot& snapshot, const QString& claim) const;
};

} // namespace tidewatch

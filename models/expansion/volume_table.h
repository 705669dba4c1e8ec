#pragma once

#include "core/rules/disks/outlook.h"
#include "core/rules/expansion/volume_group.h"
#include "models/keyed_model.h"

namespace tidewatch {

struct PartReport;

/// A bound claim, or a helper pod that was left behind.
struct VolumeRow {
    std::shared_ptr<const expansion::VolumeGroup> group; ///< null for a helper pod
    const expansion::ClaimProgress* progress = nullptr;  ///< within `group`
    std::optional<Finding> finding;                      ///< of its expansion, else of its space
    disks::OutlookPtr outlook;

    const ObjectRef& object() const;
    /// Its verdict, or why it has none.
    Cell state() const;
};

QList<VolumeRow> volumeRows(const PartReport& report);
inline constexpr int useColumn = 3;
TableSpec<VolumeRow> volumeTable();

} // namespace tidewatch

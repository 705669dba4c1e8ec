#pragma once

#include "core/operators/common/pd.h"

namespace tidewatch {
struct Roster;
struct Standing;
} // namespace tidewatch

// PD's word can only forbid. It lags by up to minutes, so it replaces no other guard, and its silence changes nothing.
namespace tidewatch::pd {

/// What ties a claim or a volume to a store or to a member of PD. Any of it may be empty.
struct Holder {
    QString storeId;
    QString memberId;
    QString pod;
};

/// Holds a claim whose store PD knows as anything but Tombstone, or whose member it still lists.
void guardClaim(const Pd& pd, const Holder& holder, Standing& standing);
/// The same for a volume whose claim is gone.
void guardVolume(const Pd& pd, const Holder& holder, Standing& standing);
/// Makes a restart wait while a store is not Up, or a region has a down or pending peer.
void guardRestart(const Pd& pd, const QString& pod, Roster& roster);

} // namespace tidewatch::pd

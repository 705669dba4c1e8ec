#pragma once

#include <QString>

namespace tidewatch::sandbox {

/// The PD, TiKV or TiFlash in a Ready pod.
///
/// A store or a member lives on a disk, not in a pod: a pod on a new disk is a new one, and one that was removed
/// cannot come back.
struct MemberProcess {
    QString component; ///< `pd`, `tikv` or `tiflash`
    QString name;      ///< that of its pod, except for a PD under operator v2, which has that of its instance
    QString host;
    QString disk; ///< the uid of its first volume
    qint64 capacityBytes = 0;

    qint64 usedBytes() const { return capacityBytes * 3 / 10; }
};

} // namespace tidewatch::sandbox

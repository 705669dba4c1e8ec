#pragma once

#include "core/base/time.h"

#include <QList>

namespace tidewatch {

/// How full one file system is, in bytes. Reserved blocks are neither used nor available, so judge by `available`.
struct DiskUse {
    struct Inodes {
        qint64 total = 0;
        qint64 used = 0;
        qint64 free = 0;
    };

    QString source; ///< as in the JSON report: "kubelet", "prometheus", or the database's own
    Time time;
    qint64 capacity = 0; ///< never zero
    qint64 used = 0;
    qint64 available = 0;
    std::optional<Inodes> inodes;
    std::optional<double> lowSpaceRatio; ///< the share in use from which the database itself calls it low
};

struct DiskHistory {
    struct Sample {
        Time time;
        qint64 capacity = 0;
        qint64 available = 0;
    };

    QString source;
    Time time;             ///< when it was asked for
    QList<Sample> samples; ///< oldest first; never empty
};

} // namespace tidewatch

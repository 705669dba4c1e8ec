#pragma once

#include "core/rules/expansion/expansion.h"

namespace tidewatch::expansion {

struct Explanation {
    QString summary;
    QStringList evidence;
    QString advice;
};

/// The cause in words. Nothing in them depends on the time, except whether the expansion is still young.
Explanation explain(const Snapshot& snapshot, const Family& family, const Diagnosis& diagnosis, Time now);

/// "/var/log/db (log)", for each mount of an `emptyDir`.
QStringList emptyDirMounts(const Pod& pod);

} // namespace tidewatch::expansion

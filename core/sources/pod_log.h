#pragma once

#include "core/sources/source.h"

namespace tidewatch {

struct PodLog {
    static constexpr int mostLines = 300;

    QStringList lines; ///< the last ones, oldest first, with their secrets masked
};

/// The end of one container's log. Rules get at most 20 of them answered at a time.
struct LogOf {
    ObjectRef pod;
    QString container;
    bool previous = false; ///< that of the run before the current one

    Question question() const;
    Answer<PodLog> in(const Snapshot& snapshot) const;
};

} // namespace tidewatch

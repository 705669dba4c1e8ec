#pragma once

#include "core/sources/disk_figures.h"
#include "core/sources/service_port.h"
#include "core/sources/source.h"

namespace tidewatch {

/// The last seven days of one metric, in bytes.
struct PastOf {
    using Points = QMap<Time, qint64>;

    ObjectRef about; ///< a database or a namespace
    QString metric;
    QList<std::pair<QString, QString>> labels; ///< that a series must have
    /// Those that tell its series apart: of `instance`, `persistentvolumeclaim` and `type`.
    QStringList by;

    Question question(const ServicePort& prometheus) const;
    /// The series with these values for `by`. One that was relabelled, as after a move to another node, is joined.
    Answer<Points> in(const Snapshot& snapshot, const QStringList& values) const;
};

std::optional<DiskHistory> historyFrom(const Answer<PastOf::Points>& capacity, const Answer<PastOf::Points>& available);
/// Its last sample, unless the series had ended by the time that it was asked for.
std::optional<DiskUse> latestUse(const DiskHistory& history);

} // namespace tidewatch

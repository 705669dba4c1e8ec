#pragma once

#include "core/domain/rule.h"

#include <QHash>

namespace tidewatch {

/// The objects of one namespace, by the cluster that they belong to.
class Membership {
public:
    Membership(const Snapshot& snapshot, const PartReport& report);

    /// Into the report's clusters; negative for none.
    qsizetype indexOf(const ObjectRef& ref) const;

private:
    const Snapshot& m_snapshot;
    const PartReport& m_report;
    QMultiHash<QString, std::pair<const ObjectRef*, qsizetype>> m_byName;
    QHash<QString, qsizetype> m_byWorkload; ///< only those that lack a pod
};

} // namespace tidewatch

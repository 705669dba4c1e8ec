#pragma once

#include "core/domain/cluster_summary.h"
#include "core/domain/rule.h"
#include "core/mirror/records/pod.h"

// The rule member-down: why a pod of a database, or of any StatefulSet, does not serve.
namespace tidewatch::member_down {

struct Absentee {
    const Pod* pod;
    const ComponentSummary* component = nullptr; ///< null for a pod of a plain StatefulSet
};

struct Diagnosis {
    Verdict verdict;
    QString cause; ///< a clause: "its disk is on node node-9, which is gone"
    QStringList evidence;
    QString advice;
    QList<ObjectRef> related;
};

/// Each cause is a function of this shape, in a file of its own. It is empty unless the snapshot proves that cause.
std::optional<Diagnosis> lostNode(const RuleInput& input, const Absentee& absentee);

} // namespace tidewatch::member_down

#pragma once

#include "core/rules/finding.h"
#include "core/rules/services/comparison.h"

namespace tidewatch::services {

/// One Service beside what its owner wants. There is one for every Service, and its findings share it.
struct ServiceDiff : Detail {
    ObjectRef service;
    QString type;
    QString address;  ///< the load balancer's, else the cluster IP or external name
    QString baseline; ///< where the desired values come from: "TidbCluster db". Empty if there are none
    bool hasLastApplied = false;
    bool awaitsHelm = false; ///< Helm installed it, and RuleSettings::helmBaselines is off
    FieldDiffs fields;
    QStringList notes;
    QString refusal; ///< the server's words on a dry run of the owner's next write
    /// YAML for a second Service to the same pods, where the owner cannot be told of an immutable value.
    QString separateManifest;
};

} // namespace tidewatch::services

#pragma once

#include "core/domain/rule.h"
#include "core/rules/services/comparison.h"

namespace tidewatch::services {

/// One Service beside what its owner wants. There is one for every Service, and its findings share it.
struct ServiceDiff : Detail {
    ObjectRef service;
    QString type;
    QString address;              ///< the load balancer's, else the cluster IP or external name
    QString baseline;             ///< where the desired values come from: "Helm release shop". Empty if there are none
    QStringList operatorManagers; ///< the field managers of the operator that owns it, if one does
    bool hasLastApplied = false;
    bool awaitsHelm = false; ///< Helm installed it, and RuleSettings::helmBaselines is off
    FieldDiffs fields;       ///< kept only with a finding; withFields() gives those of any other
    QStringList notes;
    QString refusal; ///< the server's words on a dry run of the owner's next write
    /// YAML for a second Service to the same pods, where the owner cannot be told of an immutable value.
    QString separateManifest;
    /// Set where these records alone showed that nothing is wrong: the Service and its owner.
    QList<ObjectPtr> settledBy;
};

/// Null unless the Service has been compared in this report.
std::shared_ptr<const ServiceDiff> diffOf(const PartReport& report, const Object& service);

/// `diff` with its rows, which would cost more memory than all else if each healthy Service kept them.
std::shared_ptr<const ServiceDiff> withFields(const std::shared_ptr<const ServiceDiff>& diff, const Snapshot& snapshot,
                                              const RuleSettings& settings);

} // namespace tidewatch::services

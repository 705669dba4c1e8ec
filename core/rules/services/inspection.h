#pragma once

#include "core/domain/rule.h"
#include "core/domain/services/update_question.h"
#include "core/rules/services/service_diff.h"

namespace tidewatch::services {

/// What the Service rules and their actions all start from.
struct Inspection {
    const Service* service;

    Shape live;
    std::shared_ptr<const Baseline> baseline; ///< null if nothing says what it should be
    std::optional<UpdateAnswer> answered;     ///< unset until the owner's next write has had its dry run
    QList<WantedNodePort> wantedPorts;
    ServiceDiff diff;
    QList<Question> questions;

    FieldDiffs fields(Difference difference) const { return withDifference(diff.fields, difference); }
};

enum class Rows { All, IfAnyDiffers };
Inspection inspect(const Snapshot& snapshot, const Service& service, const RuleSettings& settings,
                   Rows rows = Rows::All);

} // namespace tidewatch::services

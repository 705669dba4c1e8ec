#pragma once

#include "core/domain/rule.h"
#include "core/rules/churn/churn.h"
#include "models/keyed_model.h"

namespace tidewatch {

struct ChurnRow {
    std::shared_ptr<const ChurnDetail> detail;
    std::optional<Finding> finding;

    const ObjectRef& object() const { return detail->history->object; }
    Tone tone() const;
    QString state() const;
};
QList<ChurnRow> churnRows(const PartReport& report);

/// Findings first, then by rate.
TableSpec<ChurnRow> churnTable();
constexpr int sparklineColumn = 4;

} // namespace tidewatch

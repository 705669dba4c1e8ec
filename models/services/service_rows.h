#pragma once

#include "core/domain/rule.h"
#include "core/rules/services/service_diff.h"
#include "models/keyed_model.h"

namespace tidewatch::services {

/// A Service, once for each of its findings, or once if it has none.
struct ServiceRow {
    std::shared_ptr<const ServiceDiff> diff;
    std::optional<Finding> finding;
    qsizetype place = 0; ///< among the Service's findings

    Cell state() const;
};
QList<ServiceRow> serviceRowsOf(const PartReport& report);
TableSpec<ServiceRow> serviceTable();

/// The three-way comparison of one Service.
TableSpec<FieldDiff> fieldTable();
enum FieldColumn { DifferenceColumn = 0, DesiredColumn = 2, LastAppliedColumn = 3 };
/// The others match or are harmless, and start folded away.
bool deservesAttention(const FieldDiff& row);

} // namespace tidewatch::services

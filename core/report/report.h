#pragma once

#include "core/state.h"

#include <QJsonObject>

namespace tidewatch {

/// What a scan found, in the order in which it is shown.
struct Report {
    QString context;
    QList<Gap> gaps;
    QList<std::shared_ptr<const ClusterSummary>> clusters;
    QList<Finding> findings;
};
Report reportOf(const State& state);

/// The version of every JSON document that the plugin prints. Fields are added to it and never renamed.
constexpr int reportSchema = 1;

QJsonObject toJson(const Report& report);
QJsonObject toJson(const Finding& finding);
QJsonObject toJson(const ObjectRef& object);

} // namespace tidewatch

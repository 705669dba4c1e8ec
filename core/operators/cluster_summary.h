#pragma once

#include "core/base/object_ref.h"

#include <QList>

namespace tidewatch {

enum class OperatorType { TidbV1, TidbV2, KubeBlocks };
/// Worst first.
enum class Health { Down, Degraded, Unknown, Changing, Suspended, Healthy };
/// The words of the JSON report.
QString toString(OperatorType type);
QString toString(Health health);

struct ComponentSummary {
    QString name;
    int ready = 0;
    int desired = 0;
};

struct ClusterSummary {
    ObjectRef object;
    OperatorType operatorType = OperatorType::TidbV1;
    QString version;
    Health health = Health::Unknown;
    QString reason; ///< one sentence that explains the health
    QList<ComponentSummary> components;
};

} // namespace tidewatch

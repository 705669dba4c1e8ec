#pragma once

#include <QJsonValue>
#include <QString>

namespace tidewatch::kube {

/// In block style, ending in a line break. A string that YAML could read as anything else is quoted.
QString toYaml(const QJsonValue& value);

} // namespace tidewatch::kube

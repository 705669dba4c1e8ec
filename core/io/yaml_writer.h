#pragma once

#include <QJsonValue>
#include <QString>

namespace tidewatch {

/// In block style, ending in a line break. A string that YAML could read as anything else is quoted.
QString toYaml(const QJsonValue& value);

} // namespace tidewatch

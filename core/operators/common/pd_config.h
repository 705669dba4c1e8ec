#pragma once

#include "core/base/json.h"

#include <QJsonValue>

#include <optional>

namespace tidewatch {

/// How many copies of each region PD keeps unless it is told otherwise.
inline constexpr int defaultMaxReplicas = 3;

/// `replication.max-replicas` in PD's configuration, which is TOML text or a map. Unset if it is not stated.
std::optional<int> decodeMaxReplicas(const JsonView& config);

/// For KindInfo::excerpt: a configuration that states only that.
QJsonValue excerptOfPdConfig(std::string_view member, const JsonView& config, const QString& mask);

} // namespace tidewatch

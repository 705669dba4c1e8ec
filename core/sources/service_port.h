#pragma once

#include "core/base/literals.h"

#include <optional>

namespace tidewatch {

struct ServicePort {
    QString ns;
    QString name;
    QString port; ///< a number or a name

    /// From NAMESPACE/SERVICE:PORT.
    static std::optional<ServicePort> parse(const QString& text);
};

} // namespace tidewatch

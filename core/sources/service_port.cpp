#include "core/sources/service_port.h"

#include <QRegularExpression>

namespace tidewatch {

std::optional<ServicePort> ServicePort::parse(const QString& text)
{
    static const QRegularExpression form(uR"(\A([a-z0-9][-a-z0-9]*)/([a-z0-9][-a-z0-9]*):([a-z0-9][-a-z0-9]*)\z)"_s);
    const QRegularExpressionMatch match = form.match(text);
    if (!match.hasMatch())
        return std::nullopt;
    return ServicePort{match.captured(1), match.captured(2), match.captured(3)};
}

} // namespace tidewatch

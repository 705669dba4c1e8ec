#include "core/operators/image.h"

#include "core/base/literals.h"

#include <QRegularExpression>

namespace tidewatch {

QString imageTag(const QString& image)
{
    return image.section(u'@', 0, 0).section(u'/', -1).section(u':', 1);
}

std::optional<QVersionNumber> imageRelease(const QString& image)
{
    static const QRegularExpression release(uR"(^v?(\d\.\d{1,3}\.\d{1,3})(?:$|[-_]))"_s);
    const QRegularExpressionMatch match = release.match(imageTag(image));
    if (!match.hasMatch())
        return std::nullopt;
    return QVersionNumber::fromString(match.captured(1));
}

} // namespace tidewatch

#include "core/domain/image.h"

#include "core/base/literals.h"

#include <QRegularExpression>

namespace tidewatch {

QString imageTag(const QString& image)
{
    const QStringView named = QStringView(image).left(image.indexOf(u'@'));
    const qsizetype colon = named.indexOf(u':', named.lastIndexOf(u'/') + 1);
    return colon < 0 ? QString() : named.sliced(colon + 1).toString();
}

std::optional<QVersionNumber> parseRelease(const QString& tag)
{
    static const QRegularExpression release(uR"(^v?(\d{1,2}\.\d{1,3}\.\d{1,3})(?:$|[-_]))"_s);
    const QRegularExpressionMatch match = release.match(tag);
    if (!match.hasMatch())
        return std::nullopt;
    return QVersionNumber::fromString(match.captured(1));
}

std::optional<QVersionNumber> imageRelease(const QString& image)
{
    return parseRelease(imageTag(image));
}

} // namespace tidewatch

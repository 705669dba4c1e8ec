#include "core/mirror/kind.h"

#include <QStringList>

namespace tidewatch {

QString under(const QString& parents, const QString& paths)
{
    QString all;
    for (const QString& parent : parents.split(u' ', Qt::SkipEmptyParts)) {
        for (const QString& path : paths.split(u' ', Qt::SkipEmptyParts))
            all += u" %1.%2 "_s.arg(parent, path);
    }
    return all;
}

} // namespace tidewatch

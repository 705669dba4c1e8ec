#pragma once

#include <QByteArray>
#include <QMap>
#include <QString>

namespace tidewatch::testing {

/// Contents by path.
using Members = QMap<QString, QByteArray>;

/// In the format that the ending names: "tar", "tar.gz", "tar.xz", "tar.bz2" or "zip".
QByteArray archiveOf(const Members& members, const QByteArray& ending);

} // namespace tidewatch::testing

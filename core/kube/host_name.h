#pragma once

#include "core/base/literals.h"

#include <QRegularExpression>
#include <QUrl>

namespace tidewatch::kube {

/// A `tls-server-name` as a URL spells it. Empty if it is no name or address.
inline QByteArray hostInUrl(const QString& name)
{
    // Gateways put a whole cluster name, in hex, into one label. QUrl refuses one that is longer than DNS allows.
    static const QRegularExpression plain(uR"(\A[\w-][\w.-]{0,252}\z)"_s);
    if (plain.match(name).hasMatch())
        return name.toLatin1();
    QUrl url;
    url.setHost(name);
    return url.authority(QUrl::FullyEncoded).toLatin1();
}

} // namespace tidewatch::kube

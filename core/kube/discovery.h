#pragma once

#include "core/kube/client.h"

#include <QMap>

namespace tidewatch::kube {

struct Discovery {
    QString serverVersion; ///< "v1.34.3"; empty if the server would not say
    /// Every served version of each resource that can be listed in the groups asked for, the server's preferred version
    /// first.
    QList<ApiResource> resources;
    /// Groups that exist and could not be read. Their resources are unknown, not absent.
    QMap<QString, Error> failedGroups;
};

/// Asks about the core group and those of `groups` that exist. Fails only if the list of groups cannot be read.
[[nodiscard]] CallPtr discover(Client& client, const QStringList& groups, std::function<void(Result<Discovery>)> done);
/// The same for every group that `wanted` picks. The core group's name is empty, and the server's version comes with
/// it.
[[nodiscard]] CallPtr discoverWhere(Client& client, std::function<bool(const QString& group)> wanted,
                                    std::function<void(Result<Discovery>)> done);

} // namespace tidewatch::kube

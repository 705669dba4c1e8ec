#pragma once

#include "core/mirror/catalogue.h"

// What a file's path says, where `kubectl cluster-info dump`, troubleshoot.sh or must-gather chose it.
namespace tidewatch::replay {

struct BundlePlace {
    QString ns;          ///< a guess: it may be any folder's name
    bool isFolderOfKind; ///< the file is one of those in `pods/`, and not `pods.json`
};

/// Nothing unless the file, or its folder, is named after the resource.
std::optional<BundlePlace> placeOfFile(const QString& path, const Resource& resource);
/// The resource that the file is named after; null if there is none.
const Resource* resourceOfFile(const QString& path, const Catalogue& catalogue);

/// Whether text that begins so may hold objects. An audit log holds them too, and is no dump.
bool looksLikeDump(std::string_view head);
bool looksLikeAuditLog(std::string_view head);
/// Whether a file, a folder or an archive looks like a recording or a dump, as opposed to audit logs. It is quick.
bool looksLikeClusterFile(const QString& path);

} // namespace tidewatch::replay

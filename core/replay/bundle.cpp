#include "core/replay/bundle.h"

#include "core/io/input.h"
#include "core/replay/recording_format.h"

#include <algorithm>

namespace tidewatch::replay {
namespace {

/// "pods", "storage-classes", "pvcs", "clusters.example.com"
bool namesResource(QString word, const Resource& resource)
{
    word = word.section(u'.', 0, 0).remove(u'-');
    return word == resource.plural || (!resource.shortName.isEmpty() && word == resource.shortName + u's');
}

} // namespace

std::optional<BundlePlace> placeOfFile(const QString& path, const Resource& resource)
{
    const auto part = [&](int fromEnd) { return path.section(u'/', -fromEnd, -fromEnd); };
    // namespaces/shop/core/pods.yaml, or shop/pods.json
    if (namesResource(part(1), resource))
        return BundlePlace{part(4) == "namespaces"_L1 ? part(3) : part(2), false};
    // pods/shop.json, or persistentvolumes/one.yaml
    if (namesResource(part(2), resource))
        return BundlePlace{part(1).section(u'.', 0, 0), true};
    return std::nullopt;
}

const Resource* resourceOfFile(const QString& path, const Catalogue& catalogue)
{
    // The folder first: a namespace may be called "services".
    for (const int part : {-2, -1}) {
        const auto found = std::ranges::find_if(catalogue.resources(), [&](const Resource* resource) {
            return namesResource(path.section(u'/', part, part), *resource);
        });
        if (found != catalogue.resources().end())
            return *found;
    }
    return nullptr;
}

bool looksLikeAuditLog(std::string_view head)
{
    constexpr size_t firstEntry = 4096;
    constexpr std::string_view signs[]
        = {"auditID\"", "auditID\\\"", "auditID:", "AuditId", "protoPayload", "protopayload_", "proto_payload"};
    return std::ranges::any_of(
        signs, [&](std::string_view sign) { return head.substr(0, firstEntry).find(sign) != std::string_view::npos; });
}

bool looksLikeDump(std::string_view head)
{
    constexpr size_t firstObject = 16'384;
    const auto has
        = [&](std::string_view word) { return head.substr(0, firstObject).find(word) != std::string_view::npos; };
    return (has("apiVersion") || has("metadata")) && !looksLikeAuditLog(head);
}

bool looksLikeClusterFile(const QString& path)
{
    constexpr int mostLookedAt = 50;
    io::Files files({path});
    for (int count = 0; count < mostLookedAt; ++count) {
        const std::optional<io::File> file = files.next();
        if (!file)
            break;
        io::Input input(*file);
        input.readMore();
        if (input.held().starts_with(recordingSignature))
            return true;
        if (!file->isMember || looksLikeDump(input.held()) || looksLikeAuditLog(input.held()))
            return looksLikeDump(input.held());
        // To get past a long member, an archive has to unpack it.
        if (input.held().size() >= size_t(io::blockSize))
            break;
    }
    return true;
}

} // namespace tidewatch::replay

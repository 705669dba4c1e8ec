#include "core/mirror/records/surveyed.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <tuple>

namespace tidewatch {

bool ForeignClone::describes(const JsonView& json)
{
    const JsonView source = json["spec"]["dataSourceRef"];
    const std::string_view ns = source["namespace"].utf8();
    const std::string_view phase = json["status"]["phase"].utf8();
    return source["kind"].utf8() == "PersistentVolumeClaim" && !ns.empty() && ns != json["metadata"]["namespace"].utf8()
        && phase != "Bound" && phase != "Lost";
}

KindInfo ForeignClone::describe()
{
    return {.recorded = "spec.dataSourceRef status.phase"};
}

std::shared_ptr<Object> ForeignClone::decode(const JsonView& json)
{
    const JsonView source = json["spec"]["dataSourceRef"];
    auto clone = std::make_shared<ForeignClone>();
    clone->source = {.kind = source["kind"].text(), .ns = source["namespace"].text(), .name = source["name"].text()};
    return clone;
}

const QList<const Resource*>& surveyedResources()
{
    static const Resource clones{.kind = Kind::ForeignClone,
                                 .plural = u"persistentvolumeclaims"_s,
                                 .apiKind = u"PersistentVolumeClaim"_s,
                                 .versions = {u"v1"_s},
                                 .scope = Resource::Scope::AnyNamespace,
                                 .need = Resource::Need::Optional};
    static const QList<const Resource*> all{&customResource({}, u"custom resources"_s, {}), &clones};
    return all;
}

const Resource& surveyedResource(Kind kind)
{
    return **std::ranges::find(surveyedResources(), kind, &Resource::kind);
}

const Resource& customResource(const QString& group, const QString& plural, const QString& apiKind)
{
    // Never freed: threads that outlive main() may still hold records.
    static auto* const all = new std::map<std::tuple<QString, QString, QString>, Resource>;
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    const Resource resource{
        .kind = Kind::Custom, .group = group, .plural = plural, .apiKind = apiKind, .need = Resource::Need::Optional};
    return all->try_emplace({group, plural, apiKind}, resource).first->second;
}

} // namespace tidewatch

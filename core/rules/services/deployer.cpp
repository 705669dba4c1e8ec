#include "core/rules/services/writers.h"

namespace tidewatch::services {

std::optional<QString> deployerOf(const Object& object)
{
    const std::pair<QString, QString> signs[] = {
        {u"Argo CD application"_s, object.annotations.value(u"argocd.argoproj.io/tracking-id"_s).section(u':', 0, 0)},
        {u"Argo CD application"_s, object.labels.value(u"argocd.argoproj.io/instance"_s)},
        {u"Flux HelmRelease"_s, object.labels.value(u"helm.toolkit.fluxcd.io/name"_s)},
        {u"Flux Kustomization"_s, object.labels.value(u"kustomize.toolkit.fluxcd.io/name"_s)},
        {u"Helm release"_s, object.annotations.value(u"meta.helm.sh/release-name"_s)},
    };
    for (const auto& [tool, name] : signs) {
        if (!name.isEmpty())
            return tool + u' ' + name;
    }
    if (object.json.unpacked().contains("\"argocd-controller\""))
        return u"Argo CD"_s;
    return std::nullopt;
}

} // namespace tidewatch::services

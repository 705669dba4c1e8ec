#include "core/domain/deployer.h"

namespace tidewatch {

QString Deployer::title() const
{
    switch (tool) {
    case Tool::ArgoCd: return name.isEmpty() ? u"Argo CD"_s : "Argo CD application " + name;
    case Tool::FluxKustomization: return "Flux Kustomization " + name;
    case Tool::FluxHelm: return "Flux HelmRelease " + name;
    case Tool::Helm: break;
    }
    return "Helm release " + name;
}

QString Deployer::fieldManager() const
{
    switch (tool) {
    case Tool::ArgoCd: return u"argocd-controller"_s;
    case Tool::FluxKustomization: return u"kustomize-controller"_s;
    case Tool::FluxHelm: return u"helm-controller"_s;
    case Tool::Helm: break;
    }
    return u"helm"_s;
}

Deployer argoApplication(const QString& name)
{
    return {Deployer::Tool::ArgoCd, name.section(u'_', -2, -2), name.section(u'_', -1)};
}

std::optional<Deployer> deployerOf(const Object& object)
{
    using enum Deployer::Tool;
    const ObjectRef self = object.ref();
    const QString tracking = object.annotations.value(u"argocd.argoproj.io/tracking-id"_s);
    if (tracking.section(u':', 1) == u"%1/%2:%3/%4"_s.arg(self.group, self.kind, self.ns, self.name))
        return argoApplication(tracking.section(u':', 0, 0));
    // An operator that is built on Helm owns what its release makes.
    if (object.controller() && object.labels.value(u"app.kubernetes.io/managed-by"_s) != "Helm"_L1)
        return std::nullopt;
    if (const QString name = object.labels.value(u"argocd.argoproj.io/instance"_s); !name.isEmpty())
        return argoApplication(name);
    for (const auto& [tool, prefix] : {std::pair(FluxHelm, u"helm.toolkit.fluxcd.io/"_s),
                                       std::pair(FluxKustomization, u"kustomize.toolkit.fluxcd.io/"_s)}) {
        if (const QString name = object.labels.value(QString(prefix + "name")); !name.isEmpty())
            return Deployer{tool, object.labels.value(QString(prefix + "namespace")), name};
    }
    if (const QString name = object.annotations.value(u"meta.helm.sh/release-name"_s); !name.isEmpty())
        return Deployer{Helm, object.annotations.value(u"meta.helm.sh/release-namespace"_s), name};
    if (object.json.unpacked().contains("\"argocd-controller\""))
        return Deployer{ArgoCd};
    return std::nullopt;
}

} // namespace tidewatch

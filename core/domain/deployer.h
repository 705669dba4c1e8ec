#pragma once

#include "core/mirror/object.h"

namespace tidewatch {

/// The tool that deploys an object from somewhere else, and may undo a change that is made here.
struct Deployer {
    enum class Tool { ArgoCd, FluxKustomization, FluxHelm, Helm };

    Tool tool = Tool::Helm;
    QString ns;   ///< of the tool's own object; empty if the mark does not say
    QString name; ///< empty if only a field manager gives the tool away

    /// "Argo CD application shop"
    QString title() const;
    /// What it writes as.
    QString fieldManager() const;
};

/// By the object's own marks. Operators copy labels and annotations to what they make, and such a copy is no mark.
/// Nor is `app.kubernetes.io/instance`, which charts and operators set by themselves.
std::optional<Deployer> deployerOf(const Object& object);
/// `name` as Argo CD writes it in a mark: "shop", or "team_shop" for an application outside its own namespace.
Deployer argoApplication(const QString& name);

} // namespace tidewatch

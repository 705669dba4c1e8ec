#pragma once

#include "core/mirror/kind.h"

#include <QStringList>

namespace tidewatch {

/// An API resource that the mirror follows. Each lives as long as the program, so a pointer identifies it.
struct Resource {
    enum class Scope {
        Namespaced,
        Cluster,
        AnyNamespace, ///< namespaced, but wanted from all of them and kept with the cluster-scoped kinds
    };
    enum class Need {
        Required,
        Optional, ///< a report without it is still complete
    };

    Kind kind;
    QString group;
    QString plural;
    QString apiKind;
    QStringList versions; ///< those we can decode, best first; empty takes the server's choice
    Scope scope = Scope::Namespaced;
    Need need = Need::Required;
    QString shortName; ///< as kubectl takes it
    QString labelSelector;
    QString fieldSelector;
    QString onlyIn; ///< the one namespace to ask, for objects that are kept with the cluster-scoped kinds
    /// Tells several lists of one resource apart, in recordings too. For events it is the kind that they are about.
    QString subject;
    QString lostWithout; ///< see noted()

    /// The same as an optional resource, which gets a note if it cannot be read. `lost` is a clause: "backups are not
    /// checked". A role or a recording that is older than a resource must not make a scan incomplete.
    Resource noted(const QString& lost) const;
    /// "pods", "statefulsets.apps"
    QString qualifiedName() const { return group.isEmpty() ? plural : plural + u'.' + group; }
    /// Does the work of the selectors, for an object that does not come from a server.
    bool selects(const JsonView& object) const;

    friend bool operator==(const Resource&, const Resource&) = default;
};

/// Those of Kubernetes itself.
const QList<Resource>& builtInResources();
/// The list of the events about this kind, which it may share with other kinds.
const Resource* eventResource(const QString& subjectKind);
/// A resource of Kind::Other. The same arguments give the same pointer.
const Resource* otherResource(const QString& group, const QString& plural, const QString& apiKind, bool namespaced);
/// Null unless otherResource() has made it.
const Resource* findOtherResource(const QString& group, const QString& apiKind);

} // namespace tidewatch

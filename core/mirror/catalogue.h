#pragma once

#include "core/mirror/resource.h"

namespace tidewatch {

class Operator;

/// What one operator brings.
struct CatalogueEntry {
    const Operator* answers = nullptr;
    QList<Resource> resources;
    /// How the annotations begin that it reads, on objects of any kind. Recordings keep their values.
    QStringList annotations;
    /// Its kinds that are not followed, so that an audit log's plurals can be given their names.
    QStringList otherKinds;
};

/// The built-in resources, and the operators with theirs. It must outlive every snapshot that carries it.
class Catalogue {
public:
    explicit Catalogue(QList<CatalogueEntry> entries = {});
    Q_DISABLE_COPY_MOVE(Catalogue)

    const QList<CatalogueEntry>& entries() const { return m_entries; }
    const QList<const Operator*>& operators() const { return m_operators; }
    /// In the order of loading: the databases, the built-in resources, and the rest.
    const QList<const Resource*>& resources() const { return m_resources; }
    /// Also finds one that is watched at the user's request.
    const Resource* find(const QString& group, const QString& apiKind) const;
    /// Whether objects of this kind, if it is namespaced, may own claims in ways that no operator here knows.
    bool isCustom(const QString& group, const QString& apiKind) const;

    // These two give required kinds only. An operator minds the gaps in its noted kinds itself, answer by answer.
    /// The operator's own kinds that any of its answers rests on.
    QList<Kind> kindsOf(const Operator* answers) const;
    /// Those that any operator's answers on this topic rest on.
    QList<Kind> kindsAbout(Topic topic) const;

private:
    const QList<CatalogueEntry> m_entries;
    QList<const Operator*> m_operators;
    QList<const Resource*> m_resources;
};

} // namespace tidewatch

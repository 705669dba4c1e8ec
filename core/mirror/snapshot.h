#pragma once

#include "core/kube/request.h"
#include "core/mirror/catalogue.h"
#include "core/mirror/coverage.h"
#include "core/mirror/object.h"

#include <QSharedDataPointer>

namespace tidewatch {

struct History;
struct KeptAnswer;

/// For objects that are all of the kind of `T`.
template <typename T>
QList<const T*> downcast(const QList<const Object*>& objects)
{
    QList<const T*> typed;
    typed.reserve(objects.size());
    for (const Object* object : objects)
        typed.append(static_cast<const T*>(object));
    return typed;
}

/// Everything known of one API server at one moment, split by namespace; the empty name holds the cluster-scoped
/// kinds. A copy is cheap and never changes, and the pointers that it hands out live as long as it does.
class Snapshot {
public:
    /// Nothing has been read, and no operator is known.
    Snapshot();
    explicit Snapshot(const Catalogue& catalogue);
    Snapshot(const Snapshot&);
    Snapshot& operator=(const Snapshot&);
    ~Snapshot();

    const Catalogue& catalogue() const;

    /// Sorted by name.
    template <typename T>
    QList<const T*> all(const QString& ns = {}) const
    {
        return downcast<T>(objects(T::kind, ns));
    }
    template <typename T>
    const T* find(const QString& ns, const QString& name) const
    {
        return static_cast<const T*>(object(T::kind, ns, name));
    }
    /// Sorted by name. For example `lookUp<Pod>(ns, Index::ClaimName, claim.name)`.
    template <typename T>
    QList<const T*> lookUp(const QString& ns, Index index, const QString& key) const
    {
        return downcast<T>(indexed(T::kind, ns, {index, key}));
    }
    /// The same in every namespace, at a cost that grows with their number.
    template <typename T>
    QList<const T*> lookUpAnywhere(Index index, const QString& key) const
    {
        return downcast<T>(indexedAnywhere(T::kind, {index, key}));
    }
    /// Null if it is gone or, where `ref` has a UID, was re-created.
    ObjectPtr find(const ObjectRef& ref) const;
    template <typename T>
    const T* find(const ObjectRef& ref) const
    {
        return dynamic_cast<const T*>(find(ref).get());
    }
    ObjectPtr find(const Resource& resource, const QString& ns, const QString& name) const;
    QList<const Object*> objects(Kind kind, const QString& ns) const;

    /// The namespaces in scope that hold anything, or that a volume was claimed from. Sorted.
    QStringList namespaces() const;
    bool hasNamespace(const QString& ns) const;
    /// Empty when all namespaces are in scope.
    QStringList scope() const;
    bool inScope(const QString& ns) const;

    Coverage coverage(const Resource& resource, const QString& ns) const;
    /// What stands between a rule and arguing from the absence of these kinds in `ns`.
    QList<Gap> gaps(const QList<Kind>& kinds, const QString& ns) const;
    bool isKnown(Kind kind, const QString& ns) const { return gaps({kind}, ns).isEmpty(); }
    /// Every gap in a required resource.
    QList<Gap> gaps() const;
    /// The gaps in noted resources, which leave a report complete.
    QList<Gap> notes() const;
    /// How this server serves a kind, if it does.
    std::optional<kube::ApiResource> served(const QString& group, const QString& apiKind) const;

    std::shared_ptr<const History> history(const ObjectRef& ref) const;
    QList<std::shared_ptr<const History>> histories(const QString& ns) const;
    /// What the sources have said. Read it through a TypedKey.
    bool hasAnswers(const QString& ns) const;
    std::shared_ptr<const KeptAnswer> answer(const QString& ns, const QString& key, const QString& version) const;

    // For the mirror, which fills its own copy.
    void put(const ObjectPtr& object);
    void remove(const ObjectPtr& object);
    /// The objects of one resource in `ns`, or with an empty `ns` in all namespaces.
    QList<ObjectPtr> collection(const Resource& resource, const QString& ns) const;
    void setScope(const QStringList& namespaces);
    void setServed(const QList<kube::ApiResource>& resources);
    void setCoverage(const Resource& resource, const QString& ns, const Coverage& coverage);
    void clearCoverage(const Resource& resource, const QString& ns);
    /// A null history removes it.
    void setHistory(const ObjectRef& ref, std::shared_ptr<const History> history);
    void setAnswer(const QString& ns, const QString& key, const QString& version,
                   std::shared_ptr<const KeptAnswer> answer);

private:
    struct Part;
    struct Data;

    const Object* object(Kind kind, const QString& ns, const QString& name) const;
    QList<const Object*> indexed(Kind kind, const QString& ns, const IndexKey& key) const;
    QList<const Object*> indexedAnywhere(Kind kind, const IndexKey& key) const;
    QList<Gap> gapsInScope(const Resource& resource) const;
    const Part& part(const QString& ns) const;
    Part& ownPart(const QString& ns);

    QSharedDataPointer<Data> d;
};

} // namespace tidewatch

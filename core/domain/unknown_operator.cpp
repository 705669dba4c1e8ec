#include "core/domain/unknown_operator.h"

#include "core/base/text.h"
#include "core/domain/standing.h"
#include "core/mirror/named_within.h"
#include "core/mirror/records/claim.h"
#include "core/mirror/records/surveyed.h"
#include "core/mirror/records/workload.h"

namespace tidewatch {
namespace {

QList<ObjectRef> customOwnersOf(const Snapshot& snapshot, const Object& object)
{
    QList<ObjectRef> owners;
    for (const OwnerRef& owner : object.owners) {
        if (snapshot.catalogue().isCustom(owner.group, owner.kind))
            owners.append({owner.kind, object.ns, owner.name, owner.uid, owner.group});
    }
    return owners;
}

} // namespace

QString UnknownOperator::describe() const
{
    if (gap)
        return u"an operator that Tidewatch does not know may manage it, and "_s + gap->describe();
    QStringList names;
    for (const ObjectRef& resource : resources)
        names.append(u"%1 %2 (%3)"_s.arg(resource.kind, resource.name, resource.group));
    names.sort();
    names.removeDuplicates();
    return u"it may belong to %1, whose operator Tidewatch does not know"_s.arg(listed(names, 3));
}

std::optional<UnknownOperator> unknownOperatorOf(const Snapshot& snapshot, const Claim& claim)
{
    QList<ObjectRef> owners = customOwnersOf(snapshot, claim);
    for (const StatefulSet* set : namedWithin<StatefulSet>(snapshot, claim.ns, claim.name)) {
        if (claimOrdinalIn(*set, claim.name))
            owners += customOwnersOf(snapshot, *set);
    }
    if (!owners.isEmpty())
        return UnknownOperator{.resources = owners};
    return unknownOperatorNamed(snapshot, claim.ns, QStringList{claim.name} + claim.labels.values());
}

std::optional<UnknownOperator> unknownOperatorNamed(const Snapshot& snapshot, const QString& ns,
                                                    const QStringList& names)
{
    QList<ObjectRef> resources;
    for (const QString& name : names) {
        for (const CustomObject* object : snapshot.lookUp<CustomObject>(ns, Index::Name, name)) {
            if (!resources.contains(object->ref()))
                resources.append(object->ref());
        }
    }
    if (!resources.isEmpty())
        return UnknownOperator{.resources = resources};
    if (const QList<Gap> gaps = snapshot.gaps({Kind::Custom}, ns); !gaps.isEmpty())
        return UnknownOperator{.gap = gaps.first()};
    return std::nullopt;
}

} // namespace tidewatch

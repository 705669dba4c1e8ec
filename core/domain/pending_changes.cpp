#include "core/domain/pending_changes.h"

#include "core/base/lists.h"
#include "core/base/names.h"
#include "core/base/text.h"
#include "core/domain/cluster_summary.h"
#include "core/domain/image.h"
#include "core/domain/operator.h"
#include "core/domain/sizing.h"
#include "core/domain/versions.h"
#include "core/mirror/records/claim.h"

#include <QMap>

#include <algorithm>

namespace tidewatch {
namespace {

QList<PendingChange> growthOfMembers(const Snapshot& snapshot, const ComponentSummary& component)
{
    QMap<std::pair<Quantity, Quantity>, QList<ObjectRef>> bySizes;
    for (const MemberSummary& member : component.members) {
        for (const MemberClaim& entry : member.claims) {
            const auto* claim = snapshot.find<Claim>(entry.object);
            const std::optional<Sizing> sizing
                = claim ? askOperators(&Operator::sizing, snapshot, *claim) : std::nullopt;
            if (sizing && sizing->inService && sizing->size && *sizing->size > std::max(claim->request, entry.size))
                bySizes[{entry.size, *sizing->size}].append(entry.object);
        }
    }
    QList<PendingChange> changes;
    for (const auto [sizes, claims] : bySizes.asKeyValueRange())
        changes.append(growth({component.name, component.title}, claims, sizes.first, sizes.second));
    return changes;
}

} // namespace

QString toString(PendingChange::Type type)
{
    using enum PendingChange::Type;
    static constexpr Named<PendingChange::Type> names[] = {{ReclaimPolicy, "reclaim-policy"},
                                                           {Start, "start"},
                                                           {Suspension, "suspension"},
                                                           {ScaleOut, "scale-out"},
                                                           {ScaleIn, "scale-in"},
                                                           {Version, "version"},
                                                           {Image, "image"},
                                                           {Resources, "resources"},
                                                           {Rollout, "rollout"},
                                                           {ClaimDeletion, "claim-deletion"},
                                                           {Destruction, "destruction"},
                                                           {Growth, "growth"},
                                                           {StorageClass, "storage-class"},
                                                           {Replacement, "replacement"}};
    return nameIn(names, type);
}

void PendingChanges::noteGaps(const Snapshot& snapshot, const QList<Kind>& kinds, const QString& ns)
{
    for (const Gap& gap : snapshot.gaps(kinds, ns))
        gaps.append(gap.describe());
}

PendingChange scaling(const ComponentName& component, int from, int to, Leaver leaver)
{
    const bool in = to < from;
    PendingChange change{.type = in ? PendingChange::Type::ScaleIn : PendingChange::Type::ScaleOut,
                         .component = component.key,
                         .from = QString::number(from),
                         .to = QString::number(to),
                         .effect = in ? PendingChange::Effect::StopsPods : PendingChange::Effect::None,
                         .irreversible = in && leaver != Leaver::Stateless};
    change.clause = u"scaling %1 from %2 to %3"_s.arg(component.title, change.from, change.to);
    if (change.irreversible)
        change.clause += u", which removes %1 for good"_s.arg(counted(from - to, u"member"_s));
    if (in && leaver == Leaver::TakesClaims) {
        change.clause += ", with the PVCs";
        change.effect = PendingChange::Effect::DeletesClaims;
    }
    return change;
}

PendingChange versionChange(const ComponentName& component, const QString& from, const QString& to)
{
    const std::optional<QVersionNumber> running = parseRelease(from);
    const std::optional<QVersionNumber> wanted = parseRelease(to);
    const QString verb = !running || !wanted ? u"moving"_s : *wanted < *running ? u"downgrading"_s : u"upgrading"_s;
    // A new version may rewrite what it stores, and the old one need not read that.
    return {.type = PendingChange::Type::Version,
            .component = component.key,
            .from = from,
            .to = to,
            .clause = u"%1 %2 from %3 to %4, which restarts its pods"_s.arg(verb, component.title, from, to),
            .effect = PendingChange::Effect::StopsPods,
            .irreversible = true};
}

PendingChange suspension(const ComponentName& component)
{
    return {.type = PendingChange::Type::Suspension,
            .component = component.key,
            .clause = u"suspending %1, which deletes all its pods"_s.arg(component.title),
            .effect = PendingChange::Effect::StopsPods};
}

PendingChange growth(const ComponentName& component, const QList<ObjectRef>& claims, Quantity from, Quantity to)
{
    const QStringList names = textsOf(claims, &ObjectRef::name);
    return {.type = PendingChange::Type::Growth,
            .component = component.key,
            .from = from.toString(),
            .to = to.toString(),
            .clause = u"growing %1 of %2 from %3 to %4 (%5)"_s.arg(counted(claims.size(), u"disk"_s), component.title,
                                                                   from.describe(), to.describe(), listed(names)),
            .irreversible = true,
            .claims = claims};
}

QList<PendingChange> changesToMembers(const Snapshot& snapshot, const ClusterSummary& cluster)
{
    QList<PendingChange> changes;
    for (const ComponentSummary& component : cluster.components) {
        const auto outdated = std::ranges::find_if(component.members, [&](const MemberSummary& member) {
            return member.pod && !member.version.isEmpty()
                && !health::isOfVersion(member.version, component.wantedVersion);
        });
        if (outdated != component.members.end() && !component.wantedVersion.isEmpty())
            changes.append(
                versionChange({component.name, component.title}, outdated->version, component.wantedVersion));
        changes += growthOfMembers(snapshot, component);
    }
    return changes;
}

} // namespace tidewatch

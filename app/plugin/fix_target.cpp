#include "app/plugin/fix_target.h"

#include "app/common/session_flags.h"
#include "core/actions/journal.h"
#include "core/base/text.h"
#include "core/domain/plan.h"

namespace tidewatch::plugin {
namespace {

std::optional<ObjectRef> targetInJournal(const ObjectRef& named, const State& state, Action action)
{
    const Result<JournalContents> journal = readJournal();
    std::optional<ObjectRef> latest;
    for (const JournalRun& run : journal ? journal->runs : QList<JournalRun>()) {
        const ActionRequest request = run.request.action == action ? run.request : run.undo.value_or(run.request);
        if (!run.cluster().isSameAs(state.connection.cluster) || request.action != action)
            continue;
        for (const ObjectRef& target : QList{request.target} + request.others) {
            if (target.kind == named.kind && target.name == named.name
                && (named.uid.isEmpty() || target.uid == named.uid)
                && (target.ns.isEmpty() || state.snapshot.inScope(target.ns)))
                latest = target;
        }
    }
    return latest;
}

} // namespace

Result<ObjectRef> parseTarget(const QString& argument)
{
    const QStringList parts = argument.split(u'/');
    const QString type = parts.first().toLower();
    for (const auto [kind, shortName] : shortKindNames().asKeyValueRange()) {
        if (parts.size() == 2 && !parts.last().isEmpty()
            && (type == shortName || type == kind.toLower() || type == kind.toLower() + u's'
                || (type == "po"_L1 && kind == "Pod"_L1)))
            return ObjectRef{.kind = kind, .name = parts.last()};
    }
    return usageError(
        u"\"%1\" names no object. Write svc/NAME, pvc/NAME, pv/NAME or pod/NAME, and give the namespace with -n."_s.arg(
            argument));
}

Result<> requireCluster(const QString& id, const Connection& connection)
{
    if (id == connection.cluster.uid || id == connection.cluster.server)
        return {};
    return refusal(u"This command is for cluster %1, and context %2 leads to %3."_s.arg(id, connection.context,
                                                                                        connection.cluster.id()),
                   u"Run it with the kubeconfig that the fix was made with."_s);
}

Result<ObjectRef> resolveTarget(const ObjectRef& named, const State& state, std::optional<Action> action)
{
    const Snapshot& snapshot = state.snapshot;
    const Resource& resource = *snapshot.catalogue().find({}, named.kind);
    QList<ObjectRef> matches;
    QStringList places;
    for (const QString& ns :
         resource.scope == Resource::Scope::Namespaced ? snapshot.namespaces() : QStringList{QString()}) {
        if (const ObjectPtr object = snapshot.find(resource, ns, named.name);
            object && (named.uid.isEmpty() || object->uid == named.uid)) {
            matches.append(object->ref());
            places.append(ns);
        }
    }
    if (matches.size() > 1)
        return usageError(
            u"There is a %1 %2 in each of %3. Choose one with -n."_s.arg(named.kind, named.name, listed(places)));

    // A list that could not be read may hold the object, or a second one of that name.
    for (const Gap& gap : snapshot.gaps()) {
        if (gap.resource == &resource && (matches.isEmpty() || snapshot.scope().size() != 1))
            return Error{Error::Kind::Forbidden, u"looking for %1 %2"_s.arg(named.kind, named.name), gap.describe(),
                         u"If you have rights in its namespace, name that with -n."_s};
    }
    if (!matches.isEmpty())
        return matches.first();
    if (const std::optional<ObjectRef> earlier = action ? targetInJournal(named, state, *action) : std::nullopt)
        return *earlier;
    if (!named.uid.isEmpty())
        return refusal(u"Context %1 (%2) has no %3 %4 with the UID %5."_s.arg(
                           state.connection.context, state.connection.server, named.kind, named.name, named.uid),
                       u"This command is for another cluster, or the object is gone or was made again."_s);
    const bool narrowed = !snapshot.scope().isEmpty() && resource.scope == Resource::Scope::Namespaced;
    return Error{.kind = Error::Kind::NotFound,
                 .detail = u"There is no %1 %2%3."_s.arg(named.kind, named.name,
                                                         narrowed ? " in " + listed(snapshot.scope()) : QString())};
}

} // namespace tidewatch::plugin

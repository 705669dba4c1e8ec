#include "app/plugin/fix_target.h"

#include "app/common/session_flags.h"
#include "core/actions/journal.h"
#include "core/base/text.h"
#include "core/domain/plan.h"
#include "core/operators/catalogue.h"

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

const QString anyDatabase = u"Cluster"_s;

QList<ObjectRef> objectsNamed(const ObjectRef& named, const Snapshot& snapshot)
{
    QList<ObjectRef> matches;
    for (const Resource* resource : resourcesNamed(named)) {
        const bool namespaced = resource->scope == Resource::Scope::Namespaced;
        for (const QString& ns : namespaced ? snapshot.namespaces() : QStringList{QString()}) {
            if (const ObjectPtr object = snapshot.find(*resource, ns, named.name);
                object && (named.uid.isEmpty() || object->uid == named.uid))
                matches.append(object->ref());
        }
    }
    return matches;
}

Error ambiguity(const ObjectRef& named, const QList<ObjectRef>& matches)
{
    QStringList places;
    QStringList spellings;
    for (const ObjectRef& match : matches) {
        places.append(match.ns);
        spellings.append(resourcesNamed(match).first()->qualifiedName() + u'/' + match.name);
    }
    places.removeDuplicates();
    if (places.size() == 1)
        return usageError(u"%1 has several databases called %2. Write one of %3."_s.arg(places.first(), named.name,
                                                                                        listed(spellings)));
    return usageError(
        u"There is a %1 %2 in each of %3. Choose one with -n."_s.arg(named.kind, named.name, listed(places)));
}

} // namespace

QList<const Resource*> resourcesNamed(const ObjectRef& named)
{
    QList<const Resource*> resources = standardCatalogue().resources();
    resources.removeIf([&](const Resource* resource) {
        if (named.kind == anyDatabase && named.group.isEmpty())
            return !resource->kind->isDatabase;
        return resource->apiKind != named.kind || resource->group != named.group;
    });
    return resources;
}

Result<ObjectRef> parseTarget(const QString& argument)
{
    const QStringList parts = argument.split(u'/');
    const QString type = parts.first().toLower();
    if (parts.size() == 2 && !parts.contains(QString())) {
        if (type == "cluster"_L1 || type == "clusters"_L1)
            return ObjectRef{.kind = anyDatabase, .name = parts.last()};
        for (const Resource* resource : standardCatalogue().resources()) {
            if (QStringList{resource->shortName, resource->apiKind.toLower(), resource->plural,
                            resource->qualifiedName()}
                    .contains(type))
                return ObjectRef{.kind = resource->apiKind, .name = parts.last(), .group = resource->group};
        }
    }
    return usageError(
        u"\"%1\" names no object. Write tc/NAME, cluster/NAME, svc/NAME, pvc/NAME, pv/NAME or pod/NAME, and give the namespace with -n."_s
            .arg(argument));
}

bool isDatabase(const ObjectRef& object)
{
    const QList<const Resource*> resources = resourcesNamed(object);
    return !resources.isEmpty() && resources.first()->kind->isDatabase;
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
    const QList<const Resource*> resources = resourcesNamed(named);
    const QList<ObjectRef> matches = objectsNamed(named, snapshot);
    if (matches.size() > 1)
        return ambiguity(named, matches);

    // A list that could not be read may hold the object, or a second one of that name.
    for (const Gap& gap : snapshot.gaps()) {
        if (resources.contains(gap.resource) && (matches.isEmpty() || snapshot.scope().size() != 1))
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
    const bool narrowed = !snapshot.scope().isEmpty() && resources.first()->scope == Resource::Scope::Namespaced;
    return Error{.kind = Error::Kind::NotFound,
                 .detail = u"There is no %1 %2%3."_s.arg(named.kind, named.name,
                                                         narrowed ? " in " + listed(snapshot.scope()) : QString())};
}

} // namespace tidewatch::plugin

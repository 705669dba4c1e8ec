#include "core/actions/gitops/deployment.h"

#include <algorithm>

namespace tidewatch::gitops {
namespace {

const kube::ApiResource argoApplications{u"argoproj.io"_s, u"v1alpha1"_s, u"applications"_s, u"Application"_s};

/// An entry of `status.resources` names an object in full. One of `ignoreDifferences` may leave parts out, or have *.
bool argoEntrySelects(const QJsonValue& entry, const ObjectRef& object)
{
    const auto is = [&](const char* key, const QString& own, bool optional) {
        const QString given = entry[QLatin1StringView(key)].toString();
        return given == own || given == "*"_L1 || (optional && given.isEmpty());
    };
    return is("group", object.group, false) && is("kind", object.kind, false) && is("namespace", object.ns, true)
        && is("name", object.name, true);
}

bool applicationLists(const QJsonValue& application, const ObjectRef& object)
{
    const QJsonArray resources = application["status"_L1]["resources"_L1].toArray();
    return std::any_of(resources.begin(), resources.end(),
                       [&](const QJsonValue& entry) { return argoEntrySelects(entry, object); });
}

/// Those of that name. The mark does not say where Argo CD is installed.
std::pair<QJsonArray, AnswerStatus> applicationsCalled(const Deployer& mark, const ObjectReader& reader)
{
    if (mark.ns.isEmpty()) {
        const Answer<QJsonObject> all = reader.allNamed(argoApplications, mark.name);
        if (!all.failedWith(Error::Kind::Forbidden))
            return {all ? all->value("items"_L1).toArray() : QJsonArray(), all};
        const Answer<QJsonObject> usual = reader.get(argoApplications, u"argocd"_s, mark.name);
        return {usual ? QJsonArray{*usual} : QJsonArray(), all};
    }
    const Answer<QJsonObject> one = reader.get(argoApplications, mark.ns, mark.name);
    return {one ? QJsonArray{*one} : QJsonArray(), one};
}

void addArgoSources(Deployment& deployment, const QJsonValue& spec)
{
    QJsonArray sources = spec["sources"_L1].toArray();
    if (sources.isEmpty())
        sources.append(spec["source"_L1].isObject() ? spec["source"_L1] : spec["sourceHydrator"_L1]["drySource"_L1]);
    QStringList places;
    for (const QJsonValue source : std::as_const(sources)) {
        const QString chart = source["chart"_L1].toString();
        const QString path = source["path"_L1].toString();
        const QString within = !chart.isEmpty() ? "chart " + chart : path.isEmpty() ? QString() : "path " + path;
        places.append(placeOf(source["repoURL"_L1].toString(), within, source["targetRevision"_L1].toString()));
        deployment.fromChart |= !chart.isEmpty() || source["helm"_L1].isObject();
    }
    deployment.place = places.join(u" and ");
}

/// `jqPathExpressions` are not evaluated, so a field that only they cover counts as watched.
bool argoIgnores(const QJsonValue& spec, const Drift& drift)
{
    QStringList pointers;
    const QJsonArray entries = spec["ignoreDifferences"_L1].toArray();
    for (const QJsonValue entry : entries) {
        if (!argoEntrySelects(entry, drift.object.ref()))
            continue;
        pointers += entry["jsonPointers"_L1].toVariant().toStringList();
        // A field that is removed has no manager.
        const auto isSet = [](const FieldEdit& field) { return !field.after.isUndefined(); };
        if (entry["managedFieldsManagers"_L1].toArray().contains("tidewatch"_L1)
            && std::ranges::all_of(drift.fields, isSet))
            pointers.append(QString());
    }
    return allIgnored(drift.fields, pointers);
}

Deployment argoPolicy(const Deployer& by, const QJsonValue& application, const Drift& drift)
{
    using enum Deployment::Revert;
    const QJsonValue spec = application["spec"_L1];
    const QJsonValue automated = spec["syncPolicy"_L1]["automated"_L1];
    if (argoIgnores(spec, drift)) {
        if (spec["syncPolicy"_L1]["syncOptions"_L1].toArray().contains("RespectIgnoreDifferences=true"_L1))
            return {by, Never, u"it is told to ignore these fields"_s};
        return {by, Later, u"at its next sync, though it ignores the difference until then"_s};
    }
    if (application["metadata"_L1]["annotations"_L1]["argocd.argoproj.io/skip-reconcile"_L1] == "true"_L1)
        return {by, Later, u"once skip-reconcile is taken off it"_s};
    if (!automated.isObject() || !automated["enabled"_L1].toBool(true))
        return {by, Later, u"when someone next syncs it"_s};
    if (!automated["selfHeal"_L1].toBool())
        return {by, Later, u"at the next commit that it syncs"_s};
    return {by, Certain, u"within seconds, because self-heal is on"_s};
}

} // namespace

std::optional<Deployment> argoDeployment(const Drift& drift, const Deployer& application, bool suspected)
{
    if (application.name.isEmpty())
        return Deployment{application, Deployment::Revert::Unknown, u"nothing names its application"_s};
    const auto [candidates, status] = applicationsCalled(application, drift.reader);
    for (const QJsonValue candidate : candidates) {
        const bool saysNothing = candidate["status"_L1]["resources"_L1].toArray().isEmpty();
        if (applicationLists(candidate, drift.object.ref()) || (!suspected && saysNothing && candidates.size() == 1)) {
            Deployment deployment = argoPolicy(application, candidate, drift);
            addArgoSources(deployment, candidate["spec"_L1]);
            return deployment;
        }
    }
    if (suspected)
        return std::nullopt;
    // One of that name that does not list the object may be a namesake of one in another cluster.
    const bool wasRead = status.state == Coverage::State::Live;
    return unseen(application, wasRead ? AnswerStatus{.error = Error{Error::Kind::NotFound}} : status,
                  u"applications.argoproj.io"_s);
}

} // namespace tidewatch::gitops

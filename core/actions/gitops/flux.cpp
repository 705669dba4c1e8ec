#include "core/actions/gitops/deployment.h"

#include <QRegularExpression>

#include <algorithm>

namespace tidewatch::gitops {
namespace {

const kube::ApiResource fluxKustomizations{u"kustomize.toolkit.fluxcd.io"_s, u"v1"_s, u"kustomizations"_s};
const kube::ApiResource fluxHelmReleases{u"helm.toolkit.fluxcd.io"_s, u"v2"_s, u"helmreleases"_s};

/// An inventory that is absent or empty rules nothing out.
bool inventoryAllows(const QJsonObject& deployer, const ObjectRef& object)
{
    const QJsonArray entries = deployer["status"_L1]["inventory"_L1]["entries"_L1].toArray();
    const QString id = QStringList{object.ns, object.name, object.group, object.kind}.join(u'_');
    return entries.isEmpty()
        || std::any_of(entries.begin(), entries.end(), [&](const QJsonValue& entry) { return entry["id"_L1] == id; });
}

/// Selectors on labels and annotations are not evaluated, so a rule that has one ignores nothing.
bool fluxIgnores(const QJsonArray& rules, const Drift& drift)
{
    const ObjectRef object = drift.object.ref();
    QStringList pointers;
    for (const QJsonValue rule : rules) {
        const QJsonValue target = rule["target"_L1];
        const auto fits = [&](const char* key, const QString& own) {
            const QString pattern = target[QLatin1StringView(key)].toString();
            return pattern.isEmpty()
                || QRegularExpression(QRegularExpression::anchoredPattern(pattern)).match(own).hasMatch();
        };
        if (fits("group", object.group) && fits("kind", object.kind) && fits("namespace", object.ns)
            && fits("name", object.name) && target["labelSelector"_L1].isUndefined()
            && target["annotationSelector"_L1].isUndefined())
            pointers += rule["paths"_L1].toVariant().toStringList();
    }
    return allIgnored(drift.fields, pointers);
}

bool isMarkedFor(const Object& object, const QString& key, const QString& value)
{
    return object.annotations.value(key).compare(value, Qt::CaseInsensitive) == 0 || object.labels.value(key) == value;
}

QString withinInterval(const QJsonValue& spec)
{
    const std::optional<Duration> interval = parseDuration(spec["interval"_L1].toString());
    return interval ? "within " + describeDuration(*interval) : u"at its next sync"_s;
}

QString placeOfKustomization(const QJsonObject& kustomization, const ObjectReader& reader)
{
    const QJsonValue spec = kustomization["spec"_L1];
    const QJsonValue reference = spec["sourceRef"_L1];
    const QString kind = reference["kind"_L1].toString();
    const QString name = reference["name"_L1].toString();
    const QString ns = reference["namespace"_L1].toString(kustomization["metadata"_L1]["namespace"_L1].toString());
    const QString plural = kind == "GitRepository"_L1 ? u"gitrepositories"_s : u"ocirepositories"_s;
    const Answer<QJsonObject> source = kind.endsWith("Repository"_L1)
        ? reader.get({u"source.toolkit.fluxcd.io"_s, u"v1"_s, plural}, ns, name)
        : Answer<QJsonObject>();
    const QJsonValue sourceSpec = source ? source->value("spec"_L1) : QJsonValue();
    const QJsonValue ref = sourceSpec["ref"_L1];
    return placeOf(sourceSpec["url"_L1].toString(QString(kind + u' ' + name).trimmed()),
                   "path " + spec["path"_L1].toString(u"./"_s), ref["tag"_L1].toString(ref["branch"_L1].toString()));
}

Deployment kustomizationPolicy(const Deployer& by, const QJsonValue& spec, const Drift& drift)
{
    using enum Deployment::Revert;
    const QString apply = u"kustomize.toolkit.fluxcd.io/ssa"_s;
    if (isMarkedFor(drift.object, u"kustomize.toolkit.fluxcd.io/reconcile"_s, u"disabled"_s)
        || isMarkedFor(drift.object, apply, u"Ignore"_s)
        || (!drift.fields.isEmpty() && isMarkedFor(drift.object, apply, u"IfNotPresent"_s)))
        return {by, Never, u"the object is marked for it to leave alone"_s};
    if (fluxIgnores(spec["ignore"_L1].toArray(), drift))
        return {by, Never, u"it is told to ignore these fields"_s};
    if (spec["suspend"_L1].toBool())
        return {by, Later, u"as soon as it is no longer suspended"_s};
    return {by, Certain, withinInterval(spec)};
}

Deployment helmReleasePolicy(const Deployer& by, const QJsonValue& spec, const Drift& drift)
{
    using enum Deployment::Revert;
    const QJsonValue detection = spec["driftDetection"_L1];
    if (detection["mode"_L1] != "enabled"_L1 || fluxIgnores(detection["ignore"_L1].toArray(), drift)
        || isMarkedFor(drift.object, u"helm.toolkit.fluxcd.io/driftDetection"_s, u"disabled"_s))
        return {by, Later, u"at its next upgrade"_s};
    if (spec["suspend"_L1].toBool())
        return {by, Later, u"as soon as it is no longer suspended"_s};
    return {by, Certain, withinInterval(spec) + ", because drift detection is on"};
}

} // namespace

std::optional<Deployment> fluxDeployment(const Drift& drift, const Deployer& deployer)
{
    const bool ofHelm = deployer.tool == Deployer::Tool::FluxHelm;
    const kube::ApiResource& resource = ofHelm ? fluxHelmReleases : fluxKustomizations;
    const Answer<QJsonObject> own = drift.reader.get(resource, deployer.ns, deployer.name);
    if (own && !inventoryAllows(*own, drift.object.ref()))
        return std::nullopt;
    Deployment deployment = !own ? unseen(deployer, own, resource.plural + u'.' + resource.group)
        : ofHelm                 ? helmReleasePolicy(deployer, own->value("spec"_L1), drift)
                                 : kustomizationPolicy(deployer, own->value("spec"_L1), drift);
    deployment.fromChart = ofHelm;
    // The values of a HelmRelease are in Git where the HelmRelease is.
    Answer<QJsonObject> kustomization = own;
    if (own && ofHelm) {
        const QJsonValue labels = own->value("metadata"_L1)["labels"_L1];
        kustomization
            = drift.reader.get(fluxKustomizations, labels["kustomize.toolkit.fluxcd.io/namespace"_L1].toString(),
                               labels["kustomize.toolkit.fluxcd.io/name"_L1].toString());
    }
    if (kustomization)
        deployment.place = placeOfKustomization(*kustomization, drift.reader);
    return deployment;
}

} // namespace tidewatch::gitops

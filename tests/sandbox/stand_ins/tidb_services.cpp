#include "tests/sandbox/stand_ins/tidb_sync.h"

#include <QJsonDocument>

namespace tidewatch::sandbox {
namespace {

using fixtures::tidbLastApplied;

// The operator compares what it wants with what it last wanted, never with the live spec.
bool differsFromLastApplied(const Manifest& desired, const Manifest& live)
{
    const QString text = live.annotationValue(tidbLastApplied);
    if (text.isEmpty())
        return true;
    const QJsonDocument applied = QJsonDocument::fromJson(text.toUtf8());
    if (!applied.isObject())
        throw Failure("Service " + live.name() + " has an unreadable " + tidbLastApplied);
    return applied.object() != desired.map("spec");
}

bool metadataDiffers(const Manifest& desired, const Manifest& live)
{
    QJsonObject annotations = live.map("metadata.annotations");
    annotations.remove(tidbLastApplied);
    return annotations != desired.map("metadata.annotations")
        || live.map("metadata.labels") != desired.map("metadata.labels");
}

Manifest withSpecOf(Manifest service, const Manifest& desired)
{
    const QJsonValue address = service.at("spec.clusterIP");
    return service.set("spec", desired.at("spec"))
        .set("spec.clusterIP", address)
        .annotate(tidbLastApplied, fixtures::compactJson(desired.map("spec")));
}

// `<cluster>-tidb`: labels and annotations are replaced, so foreign ones are removed.
void replaceService(const Api& api, const Manifest& wish, Manifest live)
{
    const Manifest desired = fixtures::withNodePortsOf(wish, live);
    if (!differsFromLastApplied(desired, live) && !metadataDiffers(desired, live)
        && live.has("metadata.ownerReferences[0]"))
        return;
    for (const char* path : {"metadata.labels", "metadata.annotations", "metadata.ownerReferences"})
        live.set(path, desired.at(path));
    api.update(withSpecOf(live, desired)).orThrow();
}

// PD, TiKV and TiFlash: labels and annotations are merged, so a foreign one stays and causes a write on every pass.
void mergeService(const Api& api, const Manifest& desired, Manifest live)
{
    if (!differsFromLastApplied(desired, live) && !metadataDiffers(desired, live))
        return;
    for (const char* path : {"metadata.labels", "metadata.annotations"})
        live.merge(path, desired.map(path));
    api.update(withSpecOf(live, desired)).orThrow();
}

} // namespace

void syncServices(TidbSync& sync, const QString& component)
{
    const Api& api = sync.pass.api;
    for (Manifest desired : fixtures::tidbServices(sync.cluster, component, sync.operatorVersion)) {
        const Manifest live = sync.pass.cache.find("Service", desired.ns(), desired.name());
        if (live.isEmpty())
            api.create(desired.annotate(tidbLastApplied, fixtures::compactJson(desired.map("spec")))).orThrow();
        else if (desired.name() == sync.setName("tidb"))
            replaceService(api, desired, live);
        else if (component == "pd" || keepsStores(component))
            mergeService(api, desired, live);
        else if (differsFromLastApplied(desired, live))
            api.update(withSpecOf(live, desired)).orThrow();
    }
}

} // namespace tidewatch::sandbox

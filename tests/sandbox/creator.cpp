#include "tests/sandbox/creator.h"

#include "tests/fixtures/tidb.h"
#include "tests/sandbox/stand_ins/objects.h"
#include "tests/sandbox/waiting.h"

#include <QJsonDocument>

#include <algorithm>

namespace tidewatch::sandbox {
namespace {

using fixtures::Estate;

constexpr char bindCompleted[] = "metadata.annotations[pv.kubernetes.io/bind-completed]";

QStringList nodePortPaths(const Manifest& service)
{
    QStringList paths{"healthCheckNodePort"};
    for (int index = 0; index < service.items("spec.ports").size(); ++index)
        paths.append(QString("ports[%1].nodePort").arg(index));
    return paths;
}

bool isMadeByStatefulSet(const Manifest& pod, const Estate& estate)
{
    for (const Manifest& set : estate.all("StatefulSet")) {
        const int position = pod.name().section('-', -1).toInt() - set.number("spec.ordinals.start");
        if (set.apiVersion() == "apps/v1" && set.uid() == pod.text("metadata.ownerReferences[0].uid"))
            return position >= 0 && position < set.number("spec.replicas");
    }
    return false;
}

bool countsItsPods(const Api& api, const Manifest& fixture)
{
    const Manifest set = api.get(fixture);
    QList<Manifest> pods = api.list("Pod", set.ns());
    pods.removeIf([&](const Manifest& pod) {
        return pod.text("metadata.ownerReferences[0].uid") != set.uid()
            || conditionOf(pod, "Ready").text("status") != "True";
    });
    return set.has("status.observedGeneration") && set.number("status.readyReplicas") == pods.size()
        && set.number("status.availableReplicas") == pods.size();
}

bool isSharedByEstates(const Manifest& object)
{
    const bool isOperator
        = object.kind() == "Deployment" && QStringList{"tidb-controller-manager", "kubeblocks"}.contains(object.name());
    return isOperator || QStringList{"Namespace", "Node", "StorageClass"}.contains(object.kind());
}

} // namespace

Creator::Creator(Api api, bool controllersRun)
    : m_api(std::move(api))
    , m_controllersRun(controllersRun)
{
}

void Creator::create(const Estate& estate)
{
    for (const Manifest& fixture : estate) {
        if (!fixture.uid().isEmpty())
            m_realUids.insert(fixture.uid(), {});
    }
    QList<Manifest> created;
    for (const Manifest& fixture : estate) {
        ensureNamespace(fixture.ns());
        created.append(createObject(fixture, estate));
        if (!fixture.uid().isEmpty())
            m_realUids.insert(fixture.uid(), created.last().uid());
    }
    for (const Manifest& claim : estate.all("PersistentVolumeClaim")) {
        if (claim.has(bindCompleted))
            completeBinding(claim, estate);
    }
    for (qsizetype index = 0; index < created.size(); ++index)
        finish(estate.objects()[index], created[index]);
    if (!m_controllersRun)
        return;
    for (const Manifest& set : estate.all("StatefulSet")) {
        if (set.apiVersion() == "apps/v1")
            await("the status of StatefulSet " + set.name(), [&] { return countsItsPods(m_api, set); });
    }
}

Api Creator::authorOf(const Manifest& fixture) const
{
    const QString manager = fixture.text("metadata.managedFields[0].manager");
    const QHash<QString, QString> agents{
        {"tidb-operator", "tidb-controller-manager"}, {"kubeblocks", "kubeblocks"}, {"Helm", "helm"}};
    return m_api.withAgent(manager.isEmpty()
                               ? agents.value(fixture.labelValue("app.kubernetes.io/managed-by"), "kubectl-create")
                               : manager);
}

Manifest Creator::withRealUids(Manifest object) const
{
    QStringList paths{"spec.claimRef.uid", "involvedObject.uid"};
    for (int index = 0; index < object.items("metadata.ownerReferences").size(); ++index)
        paths.append(QString("metadata.ownerReferences[%1].uid").arg(index));
    for (const QString& path : paths) {
        if (m_realUids.contains(object.text(path)))
            object.set(path, m_realUids.value(object.text(path)));
    }
    return object;
}

void Creator::ensureNamespace(const QString& name)
{
    if (name.isEmpty() || m_namespaces.contains(name))
        return;
    if (const Reply reply = m_api.create(fixtures::namespaceNamed(name)); reply.code != 409)
        reply.orThrow();
    m_namespaces.insert(name);
}

Manifest Creator::createObject(const Manifest& fixture, const Estate& estate)
{
    if (fixture.kind() == "Service")
        return createService(fixture);
    if (m_controllersRun && fixture.kind() == "Pod" && isMadeByStatefulSet(fixture, estate))
        return adoptPod(fixture);
    // The binder would call a claim Lost that says it is bound before its volume names its uid.
    const Reply reply = authorOf(fixture).create(withRealUids(fixture).remove(bindCompleted));
    return (reply.code == 409 && isSharedByEstates(fixture)
                ? m_api.patch(fixture, Manifest().merge("metadata.labels", fixture.map("metadata.labels")))
                : reply)
        .orThrow();
}

Manifest Creator::createService(const Manifest& fixture) const
{
    Manifest wanted = withRealUids(fixture);
    if (wanted.text("spec.clusterIP") != "None")
        wanted.remove("spec.clusterIP").remove("spec.clusterIPs");
    for (const QString& path : nodePortPaths(fixture)) {
        if (wanted.number("spec." + path) >= fixtures::firstAllocatedPort)
            wanted.remove("spec." + path);
    }
    const Manifest created = authorOf(fixture).create(wanted).orThrow();

    const Manifest fixtureApplied
        = QJsonDocument::fromJson(fixture.annotationValue(fixtures::tidbLastApplied).toUtf8()).object();
    Manifest applied = fixtureApplied;
    for (const QString& path : nodePortPaths(fixture)) {
        if (applied.number(path) >= fixtures::firstAllocatedPort)
            applied.set(path, created.at("spec." + path));
    }
    if (applied == fixtureApplied)
        return created;
    return authorOf(fixture)
        .patch(created, Manifest().annotate(fixtures::tidbLastApplied, fixtures::compactJson(applied.json())))
        .orThrow();
}

Manifest Creator::adoptPod(const Manifest& fixture) const
{
    await("the StatefulSet controller to make pod " + fixture.name(), [&] { return !m_api.get(fixture).isEmpty(); });
    if (fixture.has("spec.nodeName"))
        m_api.bind(fixture, fixture.text("spec.nodeName")).orThrow();
    Manifest changes;
    changes.merge("metadata.labels", fixture.map("metadata.labels"))
        .merge("metadata.annotations", fixture.map("metadata.annotations"))
        .set("metadata.finalizers", fixture.at("metadata.finalizers"))
        .remove("metadata.labels[controller-revision-hash]");
    return authorOf(fixture).patch(fixture, changes).orThrow();
}

void Creator::completeBinding(const Manifest& claim, const Estate& estate) const
{
    const QList<Manifest> volumes = estate.all("PersistentVolume");
    const auto volume = std::find_if(volumes.begin(), volumes.end(), [&](const Manifest& candidate) {
        return candidate.text("spec.claimRef.uid") == claim.uid();
    });
    if (volume != volumes.end() && m_controllersRun) {
        await("claim " + claim.name() + " to bind", [&] { return m_api.get(claim).text("status.phase") == "Bound"; });
        return;
    }
    if (volume != volumes.end())
        m_api.patch(*volume, Manifest().set("spec.claimRef.uid", m_realUids.value(claim.uid()))).orThrow();
    m_api.patch(claim, Manifest().set(bindCompleted, claim.at(bindCompleted))).orThrow();
}

void Creator::finish(const Manifest& fixture, const Manifest& created) const
{
    const bool controllerOwnsStatus
        = m_controllersRun && fixture.apiVersion() == "apps/v1" && fixture.kind() == "StatefulSet";
    if (fixture.has("status") && fixture.at("status") != created.at("status") && !controllerOwnsStatus) {
        // A kind with no status subresource gives 404, and took its status on creation.
        if (const Reply reply = authorOf(fixture).patchStatus(fixture, fixture.map("status")); reply.code != 404)
            reply.orThrow();
    }
    if (fixture.has("metadata.managedFields"))
        m_api.patch(fixture, Manifest().set("metadata.managedFields", fixture.at("metadata.managedFields"))).orThrow();
    if (fixture.has("metadata.deletionTimestamp"))
        m_api.remove(fixture).orThrow();
}

} // namespace tidewatch::sandbox

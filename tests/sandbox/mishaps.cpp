#include "tests/sandbox/mishaps.h"

#include "tests/sandbox/backends/backends.h"

namespace tidewatch::sandbox {

void crashContainer(Sandbox& sandbox, const QString& ns, const QString& pod, const fixtures::Crash& crash,
                    const QByteArray& lastLog)
{
    const Api& api = sandbox.api();
    sandbox.backends().setLog(ns, pod, {.previous = lastLog});
    const auto loop = [&](Manifest& latest) { latest = fixtures::asCrashLooping(latest, crash); };
    const Manifest crashed = api.editStatus(api.get("Pod", ns, pod), loop).orThrow();
    const QString backOff = QString("Back-off restarting failed container %1 in pod %2_%3(%4)")
                                .arg(crashed.text("spec.containers[0].name"), pod, ns, crashed.uid());
    if (const Reply recorded = api.create(fixtures::eventAbout(crashed, "Warning", "BackOff", backOff));
        recorded.code != 409)
        recorded.orThrow();
}

void loseNode(Sandbox& sandbox, const QString& name)
{
    const Api& api = sandbox.api();
    const Manifest lost = fixtures::asLostNode(api.get("Node", {}, name));
    api.patch(lost, Manifest().set("spec.taints", lost.at("spec.taints"))).orThrow();
    api.patchStatus(lost, lost.map("status")).orThrow();
    // Only the pod's Ready condition changes: nobody is left to report on its containers.
    const QJsonObject unready
        = fixtures::condition("Ready", false, lost.text("status.conditions[0].lastTransitionTime"));
    for (const Manifest& pod : api.list("Pod")) {
        if (pod.text("spec.nodeName") == name && pod.text("status.conditions[0].type") == "Ready")
            api.editStatus(pod, [&](Manifest& latest) { latest.set("status.conditions[0]", unready); }).orThrow();
    }
}

} // namespace tidewatch::sandbox

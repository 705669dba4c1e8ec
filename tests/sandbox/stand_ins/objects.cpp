#include "tests/sandbox/stand_ins/objects.h"

#include "tests/fixtures/kubernetes.h"

#include <QRegularExpression>

#include <cmath>

namespace tidewatch::sandbox {

double bytesIn(const QJsonValue& quantity)
{
    static const QRegularExpression suffixed("^([0-9.]+)([mkKMGTPE])(i?)$");
    const QRegularExpressionMatch parts = suffixed.match(quantity.toString());
    if (!parts.hasMatch())
        return quantity.toVariant().toDouble();
    const qsizetype power = parts.captured(2) == "m" ? -1 : QString("KMGTPE").indexOf(parts.captured(2).toUpper()) + 1;
    return parts.captured(1).toDouble() * std::pow(parts.captured(3).isEmpty() ? 1000 : 1024, power);
}

bool isTerminating(const Manifest& object)
{
    return object.has("metadata.deletionTimestamp");
}

bool isReady(const Manifest& pod)
{
    return !isTerminating(pod) && conditionOf(pod, "Ready").text("status") == "True";
}

bool isLost(const Manifest& node)
{
    return conditionOf(node, "Ready").text("status") == "Unknown"
        || conditionOf(node, "Ready").text("status") == "False";
}

bool hasFinished(const Manifest& pod)
{
    return pod.text("status.phase") == "Succeeded" || pod.text("status.phase") == "Failed";
}

Manifest conditionOf(const Manifest& object, const QString& type)
{
    for (const Manifest& condition : object.items("status.conditions")) {
        if (condition.text("type") == type)
            return condition;
    }
    return {};
}

QStringList claimNamesOf(const Manifest& pod)
{
    QStringList names;
    for (const Manifest& volume : pod.items("spec.volumes"))
        names.append(volume.text("persistentVolumeClaim.claimName"));
    names.removeAll(QString());
    return names;
}

QList<Manifest> mountedVolumesOf(const Manifest& pod)
{
    QStringList used;
    for (const Manifest& container :
         pod.items("spec.containers") + pod.items("spec.initContainers") + pod.items("spec.ephemeralContainers")) {
        for (const Manifest& use : container.items("volumeMounts") + container.items("volumeDevices"))
            used.append(use.text("name"));
    }
    QList<Manifest> volumes = pod.items("spec.volumes");
    volumes.removeIf([&used](const Manifest& volume) {
        return !volume.has("persistentVolumeClaim") || !used.contains(volume.text("name"));
    });
    return volumes;
}

QList<Manifest> matching(QList<Manifest> objects, const QJsonObject& labels)
{
    objects.removeIf([&labels](const Manifest& object) {
        const QJsonObject actual = object.map("metadata.labels");
        for (auto wanted = labels.begin(); wanted != labels.end(); ++wanted) {
            if (actual.value(wanted.key()) != wanted.value())
                return true;
        }
        return false;
    });
    return objects;
}

QJsonObject onlyThis(const Manifest& object)
{
    return Manifest().set("preconditions.uid", object.uid()).json();
}

void recordEvent(Pass& pass, const Manifest& object, const QString& type, const QString& reason, const QString& message)
{
    Manifest event = fixtures::eventAbout(object, type, reason, message);
    event.set("metadata.name", event.name() + '.' + object.uid().left(8))
        .set("firstTimestamp", timestamp())
        .set("lastTimestamp", timestamp());
    if (pass.cache.find("Event", event.ns(), event.name()).isEmpty())
        pass.api.create(event).orThrow();
}

} // namespace tidewatch::sandbox

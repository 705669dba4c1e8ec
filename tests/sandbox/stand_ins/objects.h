#pragma once

#include "tests/sandbox/stand_in.h"

// What several stand-ins need to know about built-in objects.
namespace tidewatch::sandbox {

/// The bytes in a size such as `20Gi`, near enough to order sizes.
double bytesIn(const QJsonValue& quantity);
bool isTerminating(const Manifest& object);
bool isReady(const Manifest& pod);
/// Whether a node's kubelet has stopped answering.
bool isLost(const Manifest& node);
/// Succeeded or Failed.
bool hasFinished(const Manifest& pod);
/// Empty if the object has no such condition.
Manifest conditionOf(const Manifest& object, const QString& type);
/// The claims that a pod declares, mounted or not.
QStringList claimNamesOf(const Manifest& pod);
/// Those entries of `spec.volumes` that are claims, and that a container names. No other is ever mounted.
QList<Manifest> mountedVolumesOf(const Manifest& pod);
QList<Manifest> matching(QList<Manifest> objects, const QJsonObject& labels);
/// DeleteOptions that spare a newer object of the same name.
QJsonObject onlyThis(const Manifest& object);
/// Records one Event per object and reason.
void recordEvent(Pass& pass, const Manifest& object, const QString& type, const QString& reason,
                 const QString& message);

} // namespace tidewatch::sandbox

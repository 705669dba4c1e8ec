#pragma once

#include <QMap>
#include <QStringList>

#include <functional>

namespace tidewatch::sandbox {

class Sandbox;

/// A situation to show or test. It keeps to namespaces of its own, so any scenes can play together.
struct Scene {
    QString name;
    QString description;
    QStringList standIns;
    /// Creates the objects, on top of `infrastructure()`. It may throw a Failure.
    std::function<void(Sandbox&)> setUp;
    /// Whether the stand-ins have brought the situation about. Not asked when they are switched off.
    std::function<bool(Sandbox&)> isEstablished = {};
};

/// Every scene, by name.
QMap<QString, Scene>& scenes();

/// `const bool fooRegistered = registerScene({...});` in the scene's own file is all that it takes.
bool registerScene(const Scene& scene);

} // namespace tidewatch::sandbox

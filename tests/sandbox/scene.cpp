#include "tests/sandbox/scene.h"

namespace tidewatch::sandbox {

QMap<QString, Scene>& scenes()
{
    static QMap<QString, Scene> all;
    return all;
}

bool registerScene(const Scene& scene)
{
    scenes().insert(scene.name, scene);
    return true;
}

} // namespace tidewatch::sandbox

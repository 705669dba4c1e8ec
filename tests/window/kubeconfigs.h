#pragma once

#include "tests/sandbox/sandbox.h"

namespace tidewatch::testing {

struct TestContext {
    QString name;
    QString server;
    QJsonObject user;
    QString ns;
    bool insecure = false;
};

/// Writes the sandbox's file `config.json`, and returns its path. The first context is the current one.
QString writeKubeconfig(const sandbox::Sandbox& sandbox, const QList<TestContext>& contexts);
/// A user whose login plugin is this shell script.
QJsonObject loginScript(const QString& script);

} // namespace tidewatch::testing

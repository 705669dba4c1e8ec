#pragma once

#include "tests/sandbox/proxy/fault_proxy.h"
#include "tests/sandbox/sandbox.h"

#include <QFile>
#include <QUrl>

namespace tidewatch::testing {

/// A fault proxy before a sandbox, and a kubeconfig that goes through it as the product's user.
struct Gateway : sandbox::FaultProxy {
    explicit Gateway(const sandbox::Sandbox& behind)
        : FaultProxy({.upstreamPort = QUrl(behind.server()).port(), .token = behind.token().toUtf8()})
        , kubeconfig(behind.filePath(QStringLiteral("gateway-%1-kubeconfig").arg(port())))
    {
        QFile file(kubeconfig);
        std::ignore = file.open(QIODevice::WriteOnly);
        file.write("current-context: gateway\n"
                   "contexts: [{name: gateway, context: {cluster: gateway}}]\n"
                   "clusters: [{name: gateway, cluster: {server: '"
                   + url().toUtf8() + "'}}]\n");
    }

    QString kubeconfig;
};

} // namespace tidewatch::testing

#pragma once

#include "core/base/result.h"

#include <QStringList>

#include <memory>

namespace tidewatch::kube {

/// kubectl's connection flags. An empty one leaves the kubeconfig's value alone.
struct ConnectionOptions {
    QString kubeconfig;
    QString context;
    QString cluster;
    QString user;
    QString server;
    QString token;
    QString certificateAuthority;
    QString clientCertificate;
    QString clientKey;
    QString tlsServerName;
    std::optional<bool> insecureSkipTlsVerify;
    QString impersonate;
    QString impersonateUid;
    QStringList impersonateGroups;

    QString extraPath;        ///< searched for exec plugins before PATH
    bool interactive = false; ///< an exec plugin may use this process's terminal
    /// Other contexts log in on the same terminal, so only an interactive plugin may open it, and only in its turn.
    bool besideOthers = false;
    /// Where a pod finds its credentials when there is no kubeconfig.
    QString serviceAccountFolder = u"/var/run/secrets/kubernetes.io/serviceaccount"_s;
};

struct ContextList {
    QStringList names;
    QString current;
};

/// Trust, credentials and proxy. Only the transport looks inside.
struct Access;

/// One context, resolved once: a later change to the kubeconfig never retargets it.
struct Endpoint {
    QString context;
    QString server;           ///< without any user or password in it
    QString contextNamespace; ///< empty unless the context names one
    bool insecure = false;    ///< the server's certificate is not checked
    bool loginTakesTerminal = false;
    std::shared_ptr<const Access> access;
};

/// Reads the kubeconfig files only: it runs no plugin and opens no connection.
Result<ContextList> listContexts(const ConnectionOptions& options);
Result<Endpoint> resolveEndpoint(const ConnectionOptions& options);

} // namespace tidewatch::kube

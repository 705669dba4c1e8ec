#pragma once

#include "core/base/result.h"

#include <QJsonObject>
#include <QProcessEnvironment>
#include <QUrl>

namespace tidewatch::kube {

/// Bytes from the kubeconfig itself, or from a file that may be replaced while we run.
struct Material {
    QByteArray bytes;
    QString file;

    explicit operator bool() const { return !bytes.isEmpty() || !file.isEmpty(); }
};

struct ExecPlugin {
    QString apiVersion;
    QString command;
    QStringList arguments;
    QProcessEnvironment environment;
    QString searchPath; ///< for the command; the plugin may be given another PATH
    QString installHint;
    bool interactive = false;
    QString besideOthersAs; ///< the context's name, where other contexts log in on the same terminal
    QJsonObject cluster;    ///< empty unless the plugin asked for it
};

/// Where kubectl keeps the token of a legacy OIDC login.
struct StoredLogin {
    QString file;
    QString user;
};

struct Access {
    QUrl server; ///< with any path prefix, and without a user or a final slash
    QUrl proxy;  ///< empty for a direct connection
    QString tlsServerName;
    Material authority; ///< empty for the system's
    bool insecure = false;
    bool compress = true;

    QString user; ///< the kubeconfig's name for these credentials
    Material token;
    QByteArray basicLogin; ///< "user:password"
    Material certificate;
    Material key;
    std::optional<ExecPlugin> plugin;
    std::optional<StoredLogin> storedLogin;
    QByteArrayList impersonation; ///< header lines

    bool usesTls() const { return server.scheme() == u"https"; }
    int port() const { return server.port(usesTls() ? 443 : 80); }
};

/// What one request presents and trusts.
struct Credential {
    QByteArray authorization; ///< the header's value
    QByteArray certificate;
    QByteArray key;
    QByteArray authority;

    friend bool operator==(const Credential&, const Credential&) = default;
};

/// A control character would end the header, and start one of the sender's choosing.
inline bool fitsInHeader(QByteArrayView value)
{
    return std::none_of(value.begin(), value.end(), [](char c) { return uchar(c) < 0x20 || c == 0x7f; });
}

} // namespace tidewatch::kube

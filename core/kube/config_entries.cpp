#include "core/kube/config_entries.h"

#include "core/kube/certificates.h"
#include "core/kube/host_name.h"
#include "core/kube/proxy.h"

#include <QDir>
#include <QFileInfo>

namespace tidewatch::kube {
namespace {

QString flagOr(const QString& flag, const QString& configured)
{
    return flag.isEmpty() ? configured : flag;
}

Material readMaterialFile(const ConfigFields& entry, const QString& key, const QString& file)
{
    const Result<QByteArray> bytes = readConfigFile(file);
    if (!bytes)
        entry.reject(key, u"%1 %2 cannot be read: %3"_s.arg(key, file, bytes.error().detail),
                     u"Check the path. A relative one starts at the kubeconfig's folder, and ~ is not expanded."_s);
    return {bytes ? *bytes : QByteArray(), file};
}

/// From the flag, else from `key` or `key`-data.
Material readMaterial(const ConfigFields& entry, const QString& key, const QString& flag)
{
    if (!flag.isEmpty())
        return readMaterialFile(entry, key, QFileInfo(flag).absoluteFilePath());
    const QByteArray data = entry.base64(QString(key + u"-data"_s));
    const QString file = entry.path(key);
    if (!data.isEmpty() && !file.isEmpty())
        entry.reject(key, u"both %1 and %1-data are set"_s.arg(key), u"Remove one of the two."_s);
    return file.isEmpty() ? Material{data} : readMaterialFile(entry, key, file);
}

void readServer(const ConfigFields& cluster, const ConnectionOptions& options, Access& access)
{
    const QString server = flagOr(options.server, cluster.text(u"server"));
    QUrl url(server.contains(u"://") ? server : u"http://"_s + server);
    if (server.isEmpty())
        cluster.reject(u"server", u"the cluster has no server"_s, u"Add its server, or pass --server."_s);
    if (!url.isValid() || url.host().isEmpty() || (url.scheme() != u"https" && url.scheme() != u"http"))
        cluster.reject(u"server", u"the server is not an http or https URL"_s, u"Write it as https://host:port."_s);
    if (!url.userInfo().isEmpty())
        access.basicLogin = (url.userName() + u':' + url.password()).toUtf8();
    access.server = url.adjusted(QUrl::RemoveUserInfo | QUrl::RemoveQuery | QUrl::RemoveFragment);
    QString prefix = url.path(QUrl::FullyEncoded);
    while (prefix.endsWith(u'/'))
        prefix.chop(1);
    access.server.setPath(prefix, QUrl::TolerantMode);
}

void readTrust(const ConfigFields& cluster, const ConnectionOptions& options, Access& access)
{
    const bool flagsReplaceTrust
        = !options.certificateAuthority.isEmpty() || options.insecureSkipTlsVerify.value_or(false);
    access.insecure
        = options.insecureSkipTlsVerify.value_or(!flagsReplaceTrust && cluster.flag(u"insecure-skip-tls-verify"));
    if (!flagsReplaceTrust || !options.certificateAuthority.isEmpty())
        access.authority = readMaterial(cluster, u"certificate-authority"_s, options.certificateAuthority);
    access.tlsServerName
        = flagOr(options.tlsServerName, options.server.isEmpty() ? cluster.text(u"tls-server-name") : QString());
    if (!access.usesTls())
        return;

    const QStringView key = access.authority.file.isEmpty() ? QStringView(u"certificate-authority-data")
                                                            : QStringView(u"certificate-authority");
    if (access.authority && access.insecure)
        cluster.reject(key, u"a certificate authority is set together with insecure-skip-tls-verify"_s,
                       u"Remove insecure-skip-tls-verify."_s);
    if (access.authority && !holdsCertificate(access.authority.bytes))
        cluster.reject(key, key.toString() + u" holds no certificate in PEM format"_s);
    if (!access.tlsServerName.isEmpty() && hostInUrl(access.tlsServerName).isEmpty())
        cluster.reject(u"tls-server-name", u"tls-server-name is not a host name"_s);
}

QJsonObject clusterForPlugin(const ConfigFields& cluster, const Access& access)
{
    QJsonObject info{{u"server"_s, access.server.toString()}, {u"config"_s, QJsonValue()}};
    if (!access.tlsServerName.isEmpty())
        info[u"tls-server-name"] = access.tlsServerName;
    if (access.insecure)
        info[u"insecure-skip-tls-verify"] = true;
    if (access.authority)
        info[u"certificate-authority-data"] = QString::fromLatin1(access.authority.bytes.toBase64());
    if (const QString proxy = cluster.text(u"proxy-url"); !proxy.isEmpty())
        info[u"proxy-url"] = proxy;
    if (!access.compress)
        info[u"disable-compression"] = true;
    for (const ConfigFields& extension : cluster.maps(u"extensions")) {
        if (extension.text(u"name") == u"client.authentication.k8s.io/exec")
            info[u"config"] = extension.node()[u"extension"].toJson();
    }
    return info;
}

bool pluginMayUseTerminal(const ConfigFields& exec, const ConnectionOptions& options)
{
    const bool hasDefault = exec.text(u"apiVersion").endsWith(u"/v1beta1");
    const QString mode = flagOr(exec.text(u"interactiveMode"), hasDefault ? u"IfAvailable"_s : QString());
    if (mode != u"Never" && mode != u"IfAvailable" && mode != u"Always")
        exec.reject(u"interactiveMode", u"interactiveMode must be Never, IfAvailable or Always"_s);
    if (mode == u"Always" && !options.interactive)
        exec.reject(u"interactiveMode", u"the exec plugin needs a terminal, and there is none"_s,
                    u"Run kubectl tidewatch in a terminal, or set interactiveMode to IfAvailable."_s);
    return options.interactive && mode != u"Never";
}

ExecPlugin readPlugin(const ConfigFields& exec, const ConnectionOptions& options)
{
    ExecPlugin plugin{.apiVersion = exec.text(u"apiVersion"),
                      .command = exec.text(u"command"),
                      .arguments = exec.texts(u"args"),
                      .environment = QProcessEnvironment::systemEnvironment(),
                      .installHint = exec.text(u"installHint")};
    if (plugin.command.isEmpty())
        exec.reject(u"command", u"the exec plugin has no command"_s);
    if (plugin.command.contains(u'/'))
        plugin.command = exec.path(u"command");
    if (plugin.apiVersion != u"client.authentication.k8s.io/v1"
        && plugin.apiVersion != u"client.authentication.k8s.io/v1beta1")
        exec.reject(u"apiVersion", u"the exec plugin's apiVersion must be client.authentication.k8s.io/v1 or v1beta1"_s,
                    u"Update your cloud's command-line tool, and have it write the kubeconfig again."_s);
    plugin.interactive = pluginMayUseTerminal(exec, options);
    plugin.besideOthersAs = options.besideOthers ? options.context : QString();

    if (!options.extraPath.isEmpty())
        plugin.environment.insert(u"PATH"_s, options.extraPath + QDir::listSeparator() + qEnvironmentVariable("PATH"));
    plugin.searchPath = plugin.environment.value(u"PATH"_s);
    for (const ConfigFields& variable : exec.maps(u"env")) {
        if (variable.text(u"name").isEmpty())
            variable.reject(u"name", u"a variable of the exec plugin has no name"_s);
        plugin.environment.insert(variable.text(u"name"), variable.text(u"value"));
    }
    return plugin;
}

void readToken(const ConfigFields& user, const ConnectionOptions& options, Access& access)
{
    access.token = {flagOr(options.token, user.text(u"token")).toUtf8()};
    if (const QString file = user.path(u"tokenFile"); !file.isEmpty() && options.token.isEmpty()) {
        if (!access.token)
            access.token = readMaterialFile(user, u"tokenFile"_s, file);
        access.token.file = file;
    }
    access.token.bytes = access.token.bytes.trimmed();
    if (!fitsInHeader(access.token.bytes))
        user.reject(u"token", u"the token has a line break or a control character in it"_s, u"Put it on one line."_s);

    if (const QString name = user.text(u"username"), password = user.text(u"password");
        !name.isEmpty() || !password.isEmpty()) {
        if (access.token)
            user.reject(u"username", u"the user has both a token and a password"_s, u"Remove one of the two."_s);
        access.basicLogin = (name + u':' + password).toUtf8();
    }
}

void readClientCertificate(const ConfigFields& user, const ConnectionOptions& options, Access& access)
{
    access.certificate = readMaterial(user, u"client-certificate"_s, options.clientCertificate);
    if (!access.certificate)
        return;
    access.key = readMaterial(user, u"client-key"_s, options.clientKey);
    const QString problem = access.key ? keyPairProblem(access.certificate.bytes, access.key.bytes)
                                       : u"the client certificate has no client-key"_s;
    if (!problem.isEmpty())
        user.reject(u"client-key", problem, u"Get the certificate and its key again from their issuer."_s);
}

void readLogin(const ConfigFields& user, const ConfigFields& cluster, const ConnectionOptions& options, Access& access)
{
    const ConfigFields exec = user.map(u"exec");
    const ConfigFields provider = user.map(u"auth-provider");
    if (exec && provider)
        user.reject(u"exec", u"the user has both exec and auth-provider"_s, u"Remove auth-provider."_s);
    if (access.token || !access.basicLogin.isEmpty())
        return;

    if (provider) {
        if (provider.text(u"name") != u"oidc")
            provider.reject(u"name", u"auth-provider \"%1\" is no longer supported"_s.arg(provider.text(u"name")),
                            u"Switch to your cloud's exec plugin, such as gke-gcloud-auth-plugin or kubelogin."_s);
        access.storedLogin = {QFileInfo(user.file()).absoluteFilePath(), access.user};
        access.token = {provider.map(u"config").text(u"id-token").toUtf8()};
    } else if (exec && !access.certificate) {
        ExecPlugin plugin = readPlugin(exec, options);
        if (exec.flag(u"provideClusterInfo"))
            plugin.cluster = clusterForPlugin(cluster, access);
        access.plugin = plugin;
    }
}

QByteArrayList readImpersonation(const ConfigFields& user, const ConnectionOptions& options)
{
    QByteArrayList headers;
    const auto add = [&](const QByteArray& name, const QStringList& values) {
        for (const QString& value : values) {
            if (!fitsInHeader(value.toUtf8()))
                user.reject(u"as", u"an impersonated name has a line break or a control character in it"_s);
            // libcurl drops a header that has nothing after its colon; a semicolon sends it empty.
            headers.append("Impersonate-" + name + (value.trimmed().isEmpty() ? ";" : ": " + value.toUtf8()));
        }
    };
    if (const QString uid = flagOr(options.impersonateUid, user.text(u"as-uid")); !uid.isEmpty())
        add("Uid", {uid});
    add("Group", options.impersonateGroups.isEmpty() ? user.texts(u"as-groups") : options.impersonateGroups);
    const ConfigFields extras = user.map(u"as-user-extra");
    for (const YamlNode& extra : extras.node().children)
        add("Extra-" + QUrl::toPercentEncoding(extra.key), extras.texts(extra.key));

    const QString name = flagOr(options.impersonate, user.text(u"as"));
    if (!name.trimmed().isEmpty())
        add("User", {name});
    else if (!headers.isEmpty() || !name.isEmpty())
        user.reject(u"as", u"impersonation needs the name of a user"_s, u"Set as in the kubeconfig, or pass --as."_s);
    return headers;
}

} // namespace

void readCluster(const ConfigFields& cluster, const ConnectionOptions& options, Access& access)
{
    readServer(cluster, options, access);
    readTrust(cluster, options, access);
    access.compress = !cluster.flag(u"disable-compression");
    const QString proxyUrl = cluster.text(u"proxy-url");
    if (const Result<QUrl> proxy = chooseProxy(access.server, proxyUrl, QProcessEnvironment::systemEnvironment()))
        access.proxy = *proxy;
    else
        cluster.reject(u"proxy-url", proxy.error().detail, proxy.error().hint);
}

void readUser(const ConfigFields& user, const ConfigFields& cluster, const ConnectionOptions& options, Access& access)
{
    access.impersonation = readImpersonation(user, options);
    if (!access.usesTls())
        return; // credentials never travel in the clear
    readToken(user, options, access);
    readClientCertificate(user, options, access);
    readLogin(user, cluster, options, access);
}

} // namespace tidewatch::kube

#include "core/kube/kubeconfig.h"

#include "core/base/text.h"
#include "core/kube/config_entries.h"

#include <QDir>
#include <QFileInfo>

namespace tidewatch::kube {
namespace {

constexpr auto inClusterContext = "in-cluster"_L1;

QStringList kubeconfigPaths(const ConnectionOptions& options)
{
    if (!options.kubeconfig.isEmpty())
        return {options.kubeconfig};
    QStringList paths = qEnvironmentVariable("KUBECONFIG").split(QDir::listSeparator(), Qt::SkipEmptyParts);
    paths.removeDuplicates();
    return paths.isEmpty() ? QStringList{QDir::home().filePath(u".kube/config"_s)} : paths;
}

Error noKubeconfig(const MergedConfig& config, const ConnectionOptions& options)
{
    return {Error::Kind::NoConfig,
            {},
            config.files.isEmpty() ? u"there is no kubeconfig at "_s + kubeconfigPaths(options).join(u" or ")
                                   : u"the kubeconfig %1 names no cluster"_s.arg(listed(config.files)),
            u"Set KUBECONFIG to the file that kubectl uses, or pass it with --kubeconfig."_s};
}

bool runsInPod(const ConnectionOptions& options)
{
    return !qEnvironmentVariableIsEmpty("KUBERNETES_SERVICE_HOST")
        && !qEnvironmentVariableIsEmpty("KUBERNETES_SERVICE_PORT")
        && QFileInfo::exists(options.serviceAccountFolder + u"/token"_s);
}

/// The kubeconfig that a pod's service account amounts to.
MergedConfig podConfig(const ConnectionOptions& options)
{
    const QDir folder(options.serviceAccountFolder);
    const auto entry = [](const QMap<QString, QString>& fields) {
        YamlNode map{.type = YamlNode::Type::Map};
        for (const auto& [key, text] : fields.asKeyValueRange())
            map.children.append({.type = YamlNode::Type::Text, .key = key, .text = text});
        return QMap<QString, ConfigFields>{{inClusterContext, ConfigFields(map, {})}};
    };
    QUrl server(u"https://"_s);
    server.setHost(qEnvironmentVariable("KUBERNETES_SERVICE_HOST"));
    server.setPort(qEnvironmentVariableIntValue("KUBERNETES_SERVICE_PORT"));
    const Result<QByteArray> mounted = readConfigFile(folder.filePath(u"namespace"_s));
    const QString ns = qEnvironmentVariable("POD_NAMESPACE", mounted ? QString::fromUtf8(*mounted).trimmed() : u""_s);
    return {.currentContext = inClusterContext,
            .clusters = entry(
                {{u"server"_s, server.toString()}, {u"certificate-authority"_s, folder.absoluteFilePath(u"ca.crt"_s)}}),
            .users = entry({{u"tokenFile"_s, folder.absoluteFilePath(u"token"_s)}}),
            .contexts = entry({{u"cluster"_s, inClusterContext}, {u"user"_s, inClusterContext}, {u"namespace"_s, ns}})};
}

Result<MergedConfig> loadKubeconfig(const ConnectionOptions& options)
{
    if (!options.kubeconfig.isEmpty() && !QFileInfo::exists(options.kubeconfig))
        return Error{Error::Kind::Config,
                     {},
                     u"the kubeconfig %1 does not exist"_s.arg(options.kubeconfig),
                     u"Check the path."_s};
    Result<MergedConfig> config = mergeConfigFiles(kubeconfigPaths(options));
    if (!config || !config->contexts.isEmpty() || !config->clusters.isEmpty() || !options.server.isEmpty())
        return config;
    if (runsInPod(options))
        return podConfig(options);
    return noKubeconfig(*config, options);
}

/// An empty name gives an empty entry.
Result<ConfigFields> findEntry(const MergedConfig& config, const QMap<QString, ConfigFields>& entries,
                               const QString& noun, const QString& name)
{
    if (name.isEmpty() || entries.contains(name))
        return entries.value(name);
    return Error{Error::Kind::Config, config.files.isEmpty() ? QString() : u"reading "_s + listed(config.files),
                 u"there is no %1 named \"%2\""_s.arg(noun, name),
                 entries.isEmpty()
                     ? u"Add it to the kubeconfig."_s
                     : u"Choose one with --%1: the kubeconfig has %2."_s.arg(noun, listed(entries.keys()))};
}

Result<Access> readAccess(const MergedConfig& config, const ConfigFields& context, const ConnectionOptions& options)
{
    Access access;
    access.user = options.user.isEmpty() ? context.text(u"user") : options.user;
    const QString clusterName = options.cluster.isEmpty() ? context.text(u"cluster") : options.cluster;
    if (const auto& problem = context.problem())
        return *problem;
    const Result<ConfigFields> cluster = findEntry(config, config.clusters, u"cluster"_s, clusterName);
    if (!cluster)
        return cluster.error();
    // Like kubectl, go on without a user that only the context names: behind kubectl proxy none is needed.
    const Result<ConfigFields> user = options.user.isEmpty() ? config.users.value(access.user)
                                                             : findEntry(config, config.users, u"user"_s, access.user);
    if (!user)
        return user.error();

    readCluster(*cluster, options, access);
    readUser(*user, *cluster, options, access);
    for (const ConfigFields& entry : {*cluster, *user}) {
        if (const auto& problem = entry.problem())
            return *problem;
    }
    return access;
}

} // namespace

Result<ContextList> listContexts(const ConnectionOptions& options)
{
    const Result<MergedConfig> config = loadKubeconfig(options);
    if (!config)
        return config.error();
    return ContextList{config->contexts.keys(), config->currentContext};
}

Result<Endpoint> resolveEndpoint(const ConnectionOptions& options)
{
    const Result<MergedConfig> config = loadKubeconfig(options);
    if (!config)
        return config.error();
    const QString name = options.context.isEmpty() ? config->currentContext : options.context;
    if (name.isEmpty() && options.cluster.isEmpty() && options.server.isEmpty())
        return Error{Error::Kind::Config, u"reading "_s + listed(config->files), u"no current-context is set"_s,
                     config->contexts.isEmpty()
                         ? u"Add a context with kubectl config set-context."_s
                         : u"Choose one with --context: the kubeconfig has %1."_s.arg(listed(config->contexts.keys()))};
    const Result<ConfigFields> context = findEntry(*config, config->contexts, u"context"_s, name);
    if (!context)
        return context.error();
    const QString ns = context->text(u"namespace");
    const Result<Access> access = readAccess(*config, *context, options);
    if (!access)
        return access.error();
    return Endpoint{.context = name.isEmpty() ? access->server.authority() : name,
                    .server = access->server.toString(),
                    .contextNamespace = ns,
                    .insecure = access->insecure && access->usesTls(),
                    .loginTakesTerminal = access->plugin && access->plugin->interactive,
                    .access = std::make_shared<const Access>(*access)};
}

} // namespace tidewatch::kube

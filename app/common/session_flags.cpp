#include "app/common/session_flags.h"

#include <QRegularExpression>

namespace tidewatch {
namespace {

kube::ConnectionOptions connectionFrom(const QCommandLineParser& parser)
{
    return {.kubeconfig = parser.value("kubeconfig"),
            .context = parser.value("context"),
            .cluster = parser.value("cluster"),
            .user = parser.value("user"),
            .server = parser.value("server"),
            .token = parser.value("token"),
            .certificateAuthority = parser.value("certificate-authority"),
            .clientCertificate = parser.value("client-certificate"),
            .clientKey = parser.value("client-key"),
            .tlsServerName = parser.value("tls-server-name"),
            .insecureSkipTlsVerify = parser.isSet("insecure-skip-tls-verify") ? std::optional(true) : std::nullopt,
            .impersonate = parser.value("as"),
            .impersonateUid = parser.value("as-uid"),
            .impersonateGroups = parser.values("as-group")};
}

Result<FileOptions> filesFrom(const QCommandLineParser& parser)
{
    FileOptions files{.paths = parser.values("from")};
    if (files.paths.contains(QString()))
        return usageError(u"--from takes the name of a file."_s);
    files.wholeDump = parser.isSet("whole-dump");
    if (files.wholeDump && files.paths.isEmpty())
        return usageError(u"--whole-dump needs --from."_s);
    if (!parser.isSet("at"))
        return files;
    const QString at = parser.value("at");
    if (files.paths.isEmpty())
        return usageError(u"--at needs --from: a live cluster has only the present."_s);
    if (const std::optional<Time> time = parseTime(at))
        files.at = *time;
    else if (const std::optional<Duration> offset = parseDuration(at))
        files.at = *offset;
    else
        return usageError(
            u"--at takes a time such as 2025-03-01T14:00:00Z or a duration such as 90s, not \"%1\"."_s.arg(at));
    return files;
}

} // namespace

QList<QCommandLineOption> sessionFlags()
{
    return {
        {{"n", "namespace"},
         "Look at this namespace; repeat for more. The default is the context's if it names one, else all.",
         "NAME"},
        {{"A", "all-namespaces"}, "Look at all namespaces."},
        {"read-only", "Send no write at all, not even as a dry run."},
        {"grace", "How long a retired PVC is held before it is called safe (default 1h).", "DURATION"},
        {"helm", "Compare Services with their Helm release. This reads the release's Secret."},
        {"also-watch", "Watch another resource for churn, such as configmaps; repeat for more.", "RESOURCE"},
        {"from",
         "Read a recording, the output of kubectl get -o json or -o yaml, or a support bundle as a folder or an "
         "archive, "
         "instead of a cluster. Repeat for more dumps.",
         "FILE"},
        {"at", "With --from: the moment to show, as a time or as a duration from the recording's start.", "TIME"},
        {"whole-dump",
         "With --from: the dump was asked for every kind, so one that it lacks has no objects and is no gap."},
        {"prometheus",
         "Ask this Prometheus how full the disks were. The default is a monitor in the database's namespace.",
         "NAMESPACE/SERVICE:PORT"},
        {{"v", "verbose"}, "Log requests, watches and timings to standard error. No credential is shown."},
        {"kubeconfig", "Use this file instead of $KUBECONFIG or ~/.kube/config.", "FILE"},
        {"context", "Use this context instead of the current one. The window, scan and storage take several.", "NAME"},
        {"cluster", "Use this cluster entry of the kubeconfig.", "NAME"},
        {"user", "Use this user entry of the kubeconfig.", "NAME"},
        {{"s", "server"}, "The API server's address.", "URL"},
        {"token", "A bearer token.", "TOKEN"},
        {"certificate-authority", "The authority that signed the server's certificate.", "FILE"},
        {"client-certificate", "A client certificate.", "FILE"},
        {"client-key", "Its key.", "FILE"},
        {"tls-server-name", "The name to expect in the server's certificate.", "NAME"},
        {"insecure-skip-tls-verify", "Do not check the server's certificate."},
        {"as", "Act as this user.", "USER"},
        {"as-uid", "Act with this UID.", "UID"},
        {"as-group", "Act as a member of this group; repeat for more.", "GROUP"},
    };
}

Result<SessionOptions> sessionOptionsFrom(const QCommandLineParser& parser)
{
    SessionOptions options{.connection = connectionFrom(parser),
                           .namespaces = parser.values("namespace"),
                           .allNamespaces = parser.isSet("all-namespaces"),
                           .readOnly = parser.isSet("read-only"),
                           .otherResources = parser.values("also-watch")};
    // An unset shell variable must not turn "-n $NS" into every namespace.
    static const QRegularExpression label(uR"(\A[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?\z)"_s);
    for (const QString& ns : std::as_const(options.namespaces)) {
        if (!label.match(ns).hasMatch())
            return usageError(u"\"%1\" is not the name of a namespace. Repeat -n for each one."_s.arg(ns));
    }
    const Result<Duration> grace = durationFlag(parser, u"grace"_s, options.rules.grace);
    if (!grace)
        return grace.error();
    const Result<FileOptions> files = filesFrom(parser);
    if (!files)
        return files.error();
    options.prometheus = ServicePort::parse(parser.value("prometheus"));
    if (!options.prometheus && parser.isSet("prometheus"))
        return usageError(
            u"--prometheus takes NAMESPACE/SERVICE:PORT, such as monitoring/prometheus:9090, not \"%1\"."_s.arg(
                parser.value("prometheus")));
    options.from = *files;
    options.rules.grace = *grace;
    options.rules.helmBaselines = parser.isSet("helm");
    return options;
}

Result<QStringList> contextsFrom(const QCommandLineParser& parser)
{
    QStringList contexts = parser.values("context");
    contexts.removeDuplicates();
    if (contexts.size() < 2)
        return contexts;
    if (contexts.contains(QString()))
        return usageError(u"One --context is empty. Give each a name."_s);
    if (parser.isSet("from"))
        return usageError(u"--from reads files in place of a cluster, so it cannot go with several contexts."_s);
    // A credential that is meant for one cluster must not be shown to another.
    for (const QString flag :
         {"server", "cluster", "user", "token", "certificate-authority", "client-certificate", "client-key",
          "tls-server-name", "insecure-skip-tls-verify", "as", "as-uid", "as-group"}) {
        if (parser.isSet(flag))
            return usageError(
                u"--%1 is about one server or identity, so it cannot go with several contexts."_s.arg(flag));
    }
    return contexts;
}

Error usageError(const QString& detail)
{
    return {.kind = Error::Kind::Input, .detail = detail};
}

Result<Duration> durationFlag(const QCommandLineParser& parser, const QString& name, Duration otherwise)
{
    if (!parser.isSet(name))
        return otherwise;
    if (const std::optional<Duration> duration = parseDuration(parser.value(name)))
        return *duration;
    return usageError(u"--%1 takes a duration such as 90s, 5m, 1h or 0, not \"%2\"."_s.arg(name, parser.value(name)));
}

} // namespace tidewatch

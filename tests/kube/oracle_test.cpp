#include "tests/kube/harness.h"
#include "tests/kube/pki.h"
#include "tests/support/suite.h"

#include <QJsonDocument>
#include <QStringEncoder>

using namespace tidewatch;
using namespace tidewatch::kube;
using namespace tidewatch::sandbox;
using namespace tidewatch::testing;

/// Gives kubectl and the client the same files, variables and flags. Both must connect or both fail, and the server's
/// audit log must show the same identity.
class TestOracle : public QObject {
    Q_OBJECT

    struct Case {
        QString config;
        QString identity; ///< empty if it must fail
        QStringList flags;
        QStringList variables;
        QString secondConfig; ///< in another folder
        QStringEncoder::Encoding encoding = QStringEncoder::Utf8;
    };

    TestServer m_server;
    std::unique_ptr<Relay> m_connectProxy;
    std::unique_ptr<Relay> m_tlsProxy;
    std::unique_ptr<Relay> m_socksProxy;
    std::unique_ptr<FaultProxy> m_plainGateway;
    std::unique_ptr<FaultProxy> m_tlsGateway;
    QMap<QString, QByteArray> m_files;
    QMap<QString, QString> m_placeholders;
    QList<Case> m_cases;

    QString expanded(QString text) const
    {
        for (const auto& [name, value] : m_placeholders.asKeyValueRange())
            text.replace('$' + name + '$', value);
        return text;
    }

    void row(const char* name, const Case& given)
    {
        QTest::newRow(name) << m_cases.size();
        m_cases.append(given);
    }

    static QString withUser(const QString& user)
    {
        return kubeconfigText("server: $url$, certificate-authority: ca.crt", user);
    }
    static QString withCluster(const QString& cluster) { return kubeconfigText(cluster, "token: '$token$'"); }
    static QString plugin(const QString& version, const QString& more)
    {
        return "exec: {apiVersion: client.authentication.k8s.io/" + version + ", " + more + '}';
    }

    static ConnectionOptions optionsFrom(const QStringList& flags)
    {
        ConnectionOptions options;
        const QMap<QString, QString*> texts{{"--context", &options.context},
                                            {"--user", &options.user},
                                            {"--server", &options.server},
                                            {"--token", &options.token},
                                            {"--certificate-authority", &options.certificateAuthority},
                                            {"--as", &options.impersonate}};
        for (const QString& flag : flags) {
            if (flag == "--insecure-skip-tls-verify")
                options.insecureSkipTlsVerify = true;
            else if (flag.startsWith("--as-group"))
                options.impersonateGroups.append(flag.section('=', 1));
            else
                *texts[flag.section('=', 0, 0)] = flag.section('=', 1);
        }
        return options;
    }

    Manifest auditedEvent(const QString& marker)
    {
        m_server.audit().flush();
        for (const QByteArray& line : contentOf(m_server.auditLog()).split('\n')) {
            if (line.contains(marker.toUtf8()))
                return QJsonDocument::fromJson(line).object();
        }
        return {};
    }

    void fileRows()
    {
        const QString plain = withUser("token: '$token$'");
        const QString crlf = QString(plain).replace("\n", "\r\n");
        row("token", {plain, "tidewatch"});
        row("Notepad", {QChar(0xfeff) + crlf, "tidewatch"});
        row("PowerShell",
            {.config = QChar(0xfeff) + crlf, .identity = "tidewatch", .encoding = QStringEncoder::Utf16LE});
        row("JSON",
            {R"({"current-context":"t","contexts":[{"name":"t","context":{"cluster":"c","user":"u"}}],"clusters":[{"name":"c","cluster":{"server":"$url$","certificate-authority":"ca.crt"}}],"users":[{"name":"u","user":{"token":"$token$"}}]})",
             "tidewatch"});
        row("repeated key", {withUser("token: wrong, token: '$token$'"), "tidewatch"});
        row("key below a merge", {"x: &x {token: wrong}\n" + withUser("<<: *x, token: '$token$'"), "tidewatch"});
        row("key above a merge", {"x: &x {token: '$token$'}\n" + withUser("token: wrong, <<: *x"), "tidewatch"});
        row("list of merges",
            {"x: &x {token: '$token$'}\nz: &z {token: wrong}\n" + withUser("<<: [*x, *z]"), "tidewatch"});
        row("unknown keys",
            {withUser("token: '$token$', Token: wrong, colour: red") + "preferences: {}\n", "tidewatch"});
        row("one name twice", {plain + "users: [{name: u, user: {token: '$token$'}}, {name: u}]", ""});
        row("foreign kind", {plain + "kind: Pod", ""});
        row("cut off", {plain + "x: \"abc\n", ""});
        row("no current context", {QString(plain).remove("current-context: test"), ""});
        row("first file wins", {.config = plain, .identity = "tidewatch", .secondConfig = withUser("token: wrong")});
        row("entries never blend",
            {.config = withUser("token: wrong"), .secondConfig = withUser("tokenFile: ../token")});
        row("paths follow their file",
            {.config = withUser("") + "users: null",
             .identity = "tidewatch",
             .secondConfig = withUser("tokenFile: ../token")});
        row("malformed second file", {.config = plain, .secondConfig = "a: ["});
    }

    void routeRows()
    {
        const QString direct = "server: $url$, certificate-authority: ca.crt";
        const QString far
            = "server: 'https://api.test:6443', tls-server-name: localhost, certificate-authority: ca.crt";
        row("inline authority", {withCluster("server: $url$/, certificate-authority-data: $ca$"), "tidewatch"});
        row("bundle of authorities", {withCluster("server: $url$, certificate-authority: bundle.crt"), "tidewatch"});
        row("wrong authority", {withCluster("server: $url$, certificate-authority: other.crt"), ""});
        row("no authority", {withCluster("server: $url$"), ""});
        row("authority by variable", {withCluster("server: $url$"), "tidewatch", {}, {"SSL_CERT_FILE=$caFile$"}});
        row("an authority replaces the system's",
            {withCluster("server: $url$, certificate-authority: other.crt"), "", {}, {"SSL_CERT_FILE=$caFile$"}});
        row("authority twice", {withCluster(direct + ", certificate-authority-data: $ca$"), ""});
        row("insecure", {withCluster("server: $url$, insecure-skip-tls-verify: yes"), "tidewatch"});
        row("insecure in quotes", {withCluster("server: $url$, insecure-skip-tls-verify: 'true'"), ""});
        row("insecure with an authority", {withCluster(direct + ", insecure-skip-tls-verify: true"), ""});
        row("right server name", {withCluster(direct + ", tls-server-name: localhost"), "tidewatch"});
        row("wrong server name", {withCluster(direct + ", tls-server-name: api.test"), ""});
        row("a server name with a long label",
            {withCluster("server: $url$, insecure-skip-tls-verify: true, tls-server-name: " + QString(70, 'a')
                         + ".test"),
             "tidewatch"});
        row("path prefix", {withCluster("server: $gateway$, certificate-authority: other.crt"), "tidewatch"});
        row("plain HTTP", {kubeconfigText("server: $plain$", "token: wrong"), "tidewatch"});
        row("CONNECT proxy", {withCluster(far + ", proxy-url: http://$connect$"), "tidewatch", {}, {"no_proxy=*"}});
        row("https proxy", {withCluster(far + ", proxy-url: https://$tlsProxy$"), "tidewatch"});
        row("https proxy, insecure",
            {withCluster("server: $url$, insecure-skip-tls-verify: true, proxy-url: https://$tlsProxy$"), "tidewatch"});
        row("https proxy of another authority",
            {withCluster("server: $url$, certificate-authority: other.crt, proxy-url: https://$tlsProxy$"), ""});
        row("SOCKS5 proxy", {withCluster(far + ", proxy-url: socks5://$socks$"), "tidewatch"});
        row("proxy by variable", {withCluster(far), "tidewatch", {}, {"HTTPS_PROXY=$connect$", "NO_PROXY=.api.test"}});
        row("loopback skips the proxy", {withCluster(direct), "tidewatch", {}, {"https_proxy=$plain$"}});
    }

    void loginRows()
    {
        const QString pair = "client-certificate: ada.crt, client-key: ada.key";
        const QString admin = "token: '$token$', ";
        row("wrong token", {withUser("token: wrong"), ""});
        row("token file beats token", {withUser("token: wrong, tokenFile: token"), "tidewatch"});
        row("token covers a missing file", {withUser(admin + "tokenFile: gone"), "tidewatch"});
        row("missing token file", {withUser("tokenFile: gone"), ""});
        row("token and password", {withUser(admin + "username: a, password: b"), ""});
        row("certificate files", {withUser(pair), "ada"});
        row("inline certificate", {withUser("client-certificate-data: $certificate$, client-key-data: $key$"), "ada"});
        row("certificate and token", {withUser(admin + pair), "ada"});
        row("certificate without key", {withUser("client-certificate: ada.crt"), ""});
        row("someone else's key", {withUser("client-certificate: ada.crt, client-key: old.key"), ""});
        row("expired certificate", {withUser("client-certificate: old.crt, client-key: old.key"), ""});
        row("expired certificate and a token",
            {withUser(admin + "client-certificate: old.crt, client-key: old.key"), "tidewatch"});
        row("impersonation",
            {withUser(admin
                      + "as: bo, as-uid: u1, as-groups: [system:masters, b], as-user-extra: {'a.test/k%': [v, w]}"),
             "bo"});
        row("impersonation without rights", {withUser(admin + "as: bo"), ""});
        row("groups alone", {withUser(admin + "as-groups: [system:masters]"), ""});
        row("stored OIDC token",
            {withUser("auth-provider: {name: oidc, config: {id-token: $jwt$, client-id: a, idp-issuer-url: $plain$}}"),
             "system:serviceaccount:default:reader"});
        row("removed provider", {withUser("auth-provider: {name: gcp}"), ""});
        row("v1beta1 plugin",
            {withUser(plugin("v1beta1", "command: ./login, args: [v1beta1, token.json], env: null")), "tidewatch"});
        row("v1 plugin",
            {withUser(plugin("v1", "interactiveMode: Never, command: ./login, args: [v1, ada.json]")), "ada"});
        row("v1 plugin without a mode", {withUser(plugin("v1", "command: ./login, args: [v1, token.json]")), ""});
        row("plugin in another version", {withUser(plugin("v1beta1", "command: ./login, args: [v1, token.json]")), ""});
        const auto printing = [&](const QString& file) {
            return withUser(plugin("v1beta1", "command: ./print, args: [" + file + ']'));
        };
        row("plugin that prints YAML", {printing("login.yaml"), "tidewatch"});
        row("plugin that names no kind", {printing("no-kind.json"), "tidewatch"});
        row("plugin that names another kind", {printing("pod.json"), ""});
        row("missing plugin", {withUser(plugin("v1beta1", "command: no-such-login")), ""});
        row("a token beats the plugin", {withUser(admin + plugin("v1beta1", "command: no-such-login")), "tidewatch"});
    }

    void flagRows()
    {
        const QString plain = withUser("token: '$token$'");
        const QString two = plain
            + "contexts: [{name: test, context: {cluster: c, user: u}}, {name: b, context: {cluster: c, user: ada}}]\n"
              "users: [{name: u, user: {token: wrong}}, {name: ada, user: {client-certificate: ada.crt, client-key: "
              "ada.key}}]";
        row("--context", {two, "ada", {"--context=b"}});
        row("unknown --context", {plain, "", {"--context=b"}});
        row("--user", {two, "ada", {"--user=ada"}});
        row("--token", {two, "tidewatch", {"--token=$token$"}});
        row("--as", {plain, "bo", {"--as=bo", "--as-group=system:masters"}});
        row("flags alone",
            {"", "tidewatch", {"--server=$url$", "--certificate-authority=$caFile$", "--token=$token$"}});
        row("--server clears the name",
            {withCluster("server: $plain$, certificate-authority: ca.crt, tls-server-name: api.test"),
             "tidewatch",
             {"--server=$url$"}});
        row("--insecure-skip-tls-verify",
            {withCluster("server: $url$, certificate-authority: other.crt"),
             "tidewatch",
             {"--insecure-skip-tls-verify"}});
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        QVERIFY2(!findProgram("kubectl").isEmpty(), "This test needs kubectl in KUBEBUILDER_ASSETS or PATH.");
        TIDEWATCH_VERIFY_OK(m_server.startBare());
        const KeyPair authority{contentOf(m_server.caFile()), contentOf(m_server.filePath("ca.key"))};
        const KeyPair other = makeAuthority("other");
        const KeyPair ada = issueCertificate(authority, {"ada", "system:masters"});
        const KeyPair old = issueCertificate(authority, {"old", "system:masters", {}, QDate(2021, 3, 4)});
        const KeyPair gateway = issueCertificate(other, {.name = "gateway", .hosts = "IP:127.0.0.1"});
        m_connectProxy = std::make_unique<Relay>(m_server.port(), Relay::Protocol::HttpConnect);
        const KeyPair proxy = issueCertificate(authority, {.name = "proxy", .hosts = "IP:127.0.0.1,DNS:localhost"});
        m_tlsProxy
            = std::make_unique<Relay>(m_server.port(), Relay::Protocol::HttpConnect, proxy.certificate, proxy.key);
        m_socksProxy = std::make_unique<Relay>(m_server.port(), Relay::Protocol::Socks5);
        m_plainGateway = std::make_unique<FaultProxy>(m_server.gateway());
        m_tlsGateway = std::make_unique<FaultProxy>(
            FaultProxy::Options{m_server.port(), {}, "/k8s/clusters/c-1", gateway.certificate, gateway.key});
        m_files = {{"ca.crt", authority.certificate},
                   {"other.crt", other.certificate},
                   {"bundle.crt", other.certificate + authority.certificate},
                   {"ada.crt", ada.certificate},
                   {"ada.key", ada.key},
                   {"old.crt", old.certificate},
                   {"old.key", old.key},
                   {"token", m_server.token().toUtf8() + "\r\n"},
                   {"token.json", Manifest().set("token", m_server.token()).bytes()},
                   {"ada.json",
                    Manifest()
                        .set("clientCertificateData", QString(ada.certificate))
                        .set("clientKeyData", QString(ada.key))
                        .bytes()},
                   {"login", R"sh(#!/bin/sh
printf '{"kind":"ExecCredential","apiVersion":"client.authentication.k8s.io/%s","status":%s}' $1 "$(cat "$(dirname "$0")/$2")"
)sh"}};
        Manifest issued = Manifest()
                              .set("apiVersion", "client.authentication.k8s.io/v1beta1")
                              .set("status.token", m_server.token());
        m_files["print"] = "#!/bin/sh\ncat \"$(dirname \"$0\")/$1\"\n";
        m_files["no-kind.json"] = issued.bytes();
        m_files["pod.json"] = issued.set("kind", "Pod").bytes();
        m_files["login.yaml"] = "apiVersion: client.authentication.k8s.io/v1beta1\nkind: ExecCredential\nstatus:\n"
                                "  expirationTimestamp: 2100-01-01T00:00:00Z\n  token: "
            + m_server.token().toUtf8() + '\n';
        m_placeholders = {{"url", m_server.server()},
                          {"token", m_server.token()},
                          {"jwt", m_server.addUser("reader", {allow({"list"}, {"configmaps"})}).token},
                          {"ca", authority.certificate.toBase64()},
                          {"caFile", m_server.caFile()},
                          {"certificate", ada.certificate.toBase64()},
                          {"key", ada.key.toBase64()},
                          {"gateway", m_tlsGateway->url()},
                          {"plain", m_plainGateway->url()},
                          {"connect", u"127.0.0.1:%1"_s.arg(m_connectProxy->port())},
                          {"tlsProxy", u"127.0.0.1:%1"_s.arg(m_tlsProxy->port())},
                          {"socks", u"127.0.0.1:%1"_s.arg(m_socksProxy->port())}};
    }

    void agreesWithKubectl_data()
    {
        QTest::addColumn<qsizetype>("index");
        fileRows();
        routeRows();
        loginRows();
        flagRows();
    }
    void agreesWithKubectl()
    {
        QFETCH(qsizetype, index);
        const Case given = m_cases[index];
        Scratch scratch;
        for (const auto& [name, content] : m_files.asKeyValueRange())
            scratch.write(name, content);
        scratch.setVariable("KUBECONFIG",
                            scratch.write("config", QStringEncoder(given.encoding)(expanded(given.config))) + ':'
                                + scratch.write("more/config", expanded(given.secondConfig).toUtf8()));
        for (const QString& variable : given.variables)
            scratch.setVariable(variable.section('=', 0, 0).toUtf8(), expanded(variable.section('=', 1)));
        const QStringList flags = expanded(given.flags.join('\n')).split('\n', Qt::SkipEmptyParts);
        const QString theirMarker = u"kubectl-%1-x"_s.arg(index);
        const QString ourMarker = u"client-%1-x"_s.arg(index);

        QProcess kubectl;
        kubectl.setStandardInputFile(QProcess::nullDevice());
        kubectl.start(findProgram("kubectl"), flags + QStringList{"get", "configmaps", "-A", "-l", theirMarker});
        QVERIFY(kubectl.waitForFinished(-1));
        QVERIFY2((kubectl.exitCode() == 0) == !given.identity.isEmpty(), kubectl.readAllStandardError().right(600));

        const auto ours = [&]() -> Result<Response> {
            const Result<Endpoint> endpoint = resolveEndpoint(optionsFrom(flags));
            if (!endpoint)
                return endpoint.error();
            Client client(*endpoint, quickTimings());
            return ask(client, {.path = "/api/v1/configmaps", .query = {{"labelSelector", ourMarker}}});
        }();
        QVERIFY2(bool(ours) == !given.identity.isEmpty(), qPrintable(outcomeText(ours)));
        if (!ours) {
            QVERIFY(!ours.error().hint.isEmpty());
            QVERIFY(!outcomeText(ours).contains(m_server.token()));
            return;
        }
        const Manifest ourEvent = auditedEvent(ourMarker);
        const Manifest theirEvent = auditedEvent(theirMarker);
        QCOMPARE(ourEvent.at("user"), theirEvent.at("user"));
        QCOMPARE(ourEvent.at("impersonatedUser"), theirEvent.at("impersonatedUser"));
        QCOMPARE(ourEvent.text(ourEvent.has("impersonatedUser") ? "impersonatedUser.username" : "user.username"),
                 given.identity);
    }
};

TIDEWATCH_TEST(TestOracle)
#include "oracle_test.moc"

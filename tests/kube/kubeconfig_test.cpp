#include "core/kube/access.h"
#include "core/kube/config_file.h"
#include "core/kube/proxy.h"
#include "tests/kube/pki.h"
#include "tests/kube/scratch.h"
#include "tests/support/suite.h"

#include <QRandomGenerator>
#include <QStringEncoder>

using namespace tidewatch;
using namespace tidewatch::kube;
using namespace tidewatch::testing;

class TestKubeconfig : public QObject {
    Q_OBJECT

    static QString summary(const Result<Endpoint>& endpoint)
    {
        if (!endpoint)
            return endpoint.error().message();
        return QStringList{endpoint->context, endpoint->server, endpoint->contextNamespace,
                           QString::fromUtf8(endpoint->access->token.bytes), endpoint->insecure ? "insecure" : ""}
            .join(u' ')
            .simplified();
    }

    const QString m_plain = kubeconfigText("server: 'https://a.test'", "token: SECRET");

private slots:
    void readsFilesAsUsersSaveThem_data()
    {
        QTest::addColumn<QByteArray>("content");
        const auto row = [](const char* name, const QByteArray& content) { QTest::newRow(name) << content; };
        const auto encoded = [this](QStringEncoder::Encoding encoding) -> QByteArray {
            return QStringEncoder(encoding, QStringEncoder::Flag::WriteBom)(QString(m_plain).replace("\n", "\r\n"));
        };
        row("plain", m_plain.toUtf8());
        row("Notepad", encoded(QStringEncoder::Utf8));
        row("PowerShell", encoded(QStringEncoder::Utf16LE));
        row("carriage returns alone", m_plain.toUtf8().replace('\n', '\r'));
        row("no final line break", m_plain.trimmed().toUtf8());
        row("a second document", "---\n" + m_plain.toUtf8() + "---\ncurrent-context: other\n");
        row("a repeated key", "current-context: other\n" + m_plain.toUtf8());
        row("a merge key", "x: &x {token: SECRET}\n" + kubeconfigText("server: 'https://a.test/'", "<<: *x").toUtf8());
        row("JSON with tabs",
            "{\n\t\"current-context\": \"test\",\n\t\"contexts\": [{\"name\": \"test\", \"context\": {\"cluster\": "
            "\"c\", \"user\": \"u\"}}],\n\t\"clusters\": [{\"name\": \"c\", \"cluster\": {\"server\": "
            "\"https:\\/\\/a.test\"}}],\n\t\"users\": [{\"name\": \"u\", \"user\": {\"token\": \"SECRET\"}}]}");
    }
    void readsFilesAsUsersSaveThem()
    {
        QFETCH(QByteArray, content);
        const Scratch scratch;
        QCOMPARE(summary(resolveEndpoint({.kubeconfig = scratch.write("config", content)})),
                 "test https://a.test SECRET");
    }

    void namesTheProblem_data()
    {
        QTest::addColumn<QString>("content");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* name, const QString& content, const char* expected) {
            QTest::newRow(name) << content << expected;
        };
        const auto cluster
            = [](const QString& more) { return kubeconfigText("server: 'https://a.test', " + more, ""); };
        const auto user = [](const QString& fields) { return kubeconfigText("server: 'https://a.test'", fields); };
        row("bad YAML", "users:\n- name: u\n  user: {token: SECRET\nclusters: [", "config: line 4: ");
        row("cut off in a string", m_plain + "x: \"SECRET\n", "line 7: illegal EOF in scalar");
        row("tabs", "users:\n- name: u\n\tuser: {}", "the file has tabs or no-break spaces");
        row("bad escape", "x: \"\\SECRET\"", "line 1: unknown escape character");
        row("a manifest", "apiVersion: v1\nkind: Pod", "line 2: this is not a kubeconfig");
        row("a token file", "SECRET", "line 1: this is not a kubeconfig");
        row("one name twice", "users:\n- {name: u, user: {token: SECRET}}\n- {name: u}",
            "line 3: there is already a user");
        row("no current context", QString(m_plain).remove("current-context: test"), "no current-context is set");
        row("unknown context", m_plain + "current-context: gone", "there is no context named \"gone\"");
        row("unknown cluster", QString(m_plain).replace("name: c", "name: d"), "there is no cluster named \"c\"");
        row("no server", kubeconfigText("", ""), "line 5: the cluster has no server");
        row("bad server", kubeconfigText("server: 'ftp://u:SECRET@a.test'", ""), "not an http or https URL");
        row("quoted true", cluster("insecure-skip-tls-verify: 'true'"),
            "line 5: insecure-skip-tls-verify must be true");
        row("bad base64", cluster("certificate-authority-data: 'a b'"), "is not valid base64");
        row("not a certificate", cluster("certificate-authority-data: YWJj"), "holds no certificate");
        row("file and data", cluster("certificate-authority: a, certificate-authority-data: YWJj"),
            "both certificate-");
        row("missing file", cluster("certificate-authority: gone.crt"), "/gone.crt cannot be read");
        row("bad proxy", cluster("proxy-url: 'ftp://u:SECRET@p.test'"), "proxy-url is not an http, https or socks5");
        row("numeric token", user("token: 1234"), "line 6: token must be text");
        row("two-line token", user(R"(token: "SECRET\nX: y")"), "the token has a line break");
        row("token and password", user("token: SECRET, username: a, password: SECRET"), "both a token and a password");
        row("groups alone", user("as-groups: [a]"), "impersonation needs the name of a user");
        row("blank impersonation", user("as: ' '"), "impersonation needs the name of a user");
        row("old provider", user("auth-provider: {name: gcp}"), "\"gcp\" is no longer supported");
        row("old plugin", user("exec: {command: a, apiVersion: client.authentication.k8s.io/v1alpha1}"),
            "v1 or v1beta1");
        row("plugin needs a terminal",
            user("exec: {command: a, apiVersion: client.authentication.k8s.io/v1, interactiveMode: Always}"),
            "needs a terminal");

        const KeyPair one = makeAuthority("one");
        const QString certificate = "client-certificate-data: " + one.certificate.toBase64();
        row("no key", user(certificate), "has no client-key");
        row("wrong key", user(certificate + ", client-key-data: " + makeAuthority("two").key.toBase64()),
            "does not belong");
        row("insecure with an authority",
            cluster("insecure-skip-tls-verify: true, certificate-authority-data: " + one.certificate.toBase64()),
            "together with insecure-skip-tls-verify");

        QString bomb = "a0: &a0 [x, x, x, x, x, x, x, x]\n";
        for (int level = 1; level < 20; ++level)
            bomb += u"a%1: &a%1 [%2]\n"_s.arg(level).arg(u"*a%1, "_s.arg(level - 1).repeated(8));
        row("aliases that multiply", bomb, "more than 50 times as large");
        row("an endless list", u"["_s + u"x,"_s.repeated(600'000), "more than 500000 brackets, commas");
        row("an alias cycle", "a: &a [*a]", "an alias refers to a value that contains it");
        row("deep nesting", u"["_s.repeated(100) + u"]"_s.repeated(100), "nested more than 64 levels");
        row("too large", QString(largestConfigFile + 1, u'#'), "larger than the limit of 16 MiB");
    }
    void namesTheProblem()
    {
        QFETCH(QString, content);
        QFETCH(QString, expected);
        const Scratch scratch;
        const auto endpoint = resolveEndpoint({.kubeconfig = scratch.write("config", content.toUtf8())});
        QVERIFY2(endpoint.failedWith(Error::Kind::Config), qPrintable(summary(endpoint)));
        QVERIFY2(summary(endpoint).contains(expected), qPrintable(summary(endpoint)));
        QVERIFY(summary(endpoint).contains(scratch.path("config")));
        QVERIFY(!endpoint.error().hint.isEmpty());
        QVERIFY(!(summary(endpoint) + endpoint.error().hint).contains("SECRET"));
    }

    void firstFileSuppliesTheWholeEntry()
    {
        Scratch scratch;
        scratch.write("a/token", "from-a\n");
        const QString first = scratch.write("a/config", "users: [{name: u, user: {tokenFile: token}}]\nclusters: null");
        const QString second = scratch.write("b/config", kubeconfigText("server: 'https://b.test'", "as: b").toUtf8());
        const QString third = scratch.write("c", "current-context: z\ncontexts: [{name: z, context: {cluster: 1}}]");
        scratch.setVariable("KUBECONFIG",
                            QStringList{scratch.path("gone"), "", first, second, first, third}.join(u':'));

        const auto endpoint = resolveEndpoint({});
        QCOMPARE(summary(endpoint), "test https://b.test from-a");
        QVERIFY(endpoint->access->impersonation.isEmpty());
        QCOMPARE(listContexts({})->names, QStringList({"test", "z"}));
        QVERIFY(summary(resolveEndpoint({.context = "z"})).contains("cluster must be text"));
    }

    void readsTwoThousandContexts()
    {
        QString text = m_plain;
        for (const QString noun : {"cluster", "user", "context"}) {
            text += noun + "s:\n";
            for (int number = 0; number < 2000; ++number)
                text += u"- {name: n%1, %2: {server: 'https://a.test', token: t%1, cluster: n%1, user: n%1}}\n"_s
                            .arg(number)
                            .arg(noun);
        }
        const Scratch scratch;
        QCOMPARE(summary(resolveEndpoint({scratch.write("config", text.toUtf8()), "n1999"})),
                 "n1999 https://a.test t1999");
    }

    void saysWhenThereIsNoKubeconfig()
    {
        Scratch scratch;
        scratch.setVariable("KUBECONFIG", "");
        scratch.setVariable("HOME", scratch.path());
        QVERIFY(resolveEndpoint({}).failedWith(Error::Kind::NoConfig));
        QVERIFY(resolveEndpoint({.kubeconfig = scratch.path("gone")}).failedWith(Error::Kind::Config));
        scratch.write(".kube/config", "# nothing yet\n");
        QVERIFY(listContexts({}).failedWith(Error::Kind::NoConfig));
        scratch.write(".kube/config", m_plain.toUtf8());
        QCOMPARE(listContexts({})->current, "test");
    }

    void keepsCredentialsOutOfTheServerAndOffPlainHttp()
    {
        const Scratch scratch;
        QCOMPARE(summary(scratch.resolve("server: 'https://u:SECRET@[::1]:6443/a%2Fb//'", "")),
                 "test https://[::1]:6443/a%2Fb");
        QCOMPARE(summary(scratch.resolve("server: 'a.test:8001'", "token: SECRET")), "test http://a.test:8001");
        QCOMPARE(summary(scratch.resolve("server: 'https://a.test', insecure-skip-tls-verify: yes", "")),
                 "test https://a.test insecure");
    }

    void proxy_data()
    {
        QTest::addColumn<QString>("server");
        QTest::addColumn<QString>("variables");
        QTest::addColumn<QString>("expected");
        const auto row = [](const QString& server, const QString& variables, const QString& expected) {
            QTest::newRow(qPrintable(server + ' ' + variables)) << server << variables << expected;
        };
        row("https://a.test", "HTTPS_PROXY=p:1 https_proxy=q:2", "http://p:1");
        row("https://a.test", "https_proxy=socks5://q", "socks5h://q:1080");
        row("https://a.test", "HTTP_PROXY=p:1 ALL_PROXY=p:1", "");
        row("http://a.test", "HTTP_PROXY=http://p", "http://p:80");
        for (const char* local : {"https://localhost", "https://127.9.0.1", "https://[::1]"})
            row(local, "HTTPS_PROXY=p:1", "");
        const auto exempt = [&](const QString& server, const QString& list, bool direct) {
            row("https://" + server, "HTTPS_PROXY=p:1 no_proxy=" + list, direct ? "" : "http://p:1");
        };
        exempt("a.test", "*", true);
        exempt("x.a.test", "b.test,,A.test", true);
        exempt("xa.test", "a.test", false);
        exempt("a.test", ".a.test", false);
        exempt("x.a.test", "*.a.test", true);
        exempt("a.test", "a.test:443", true);
        exempt("a.test:6443", "a.test:443", false);
        exempt("192.0.2.130", "192.0.2.128/25", true);
        exempt("192.0.2.127", "192.0.2.128/25", false);
        exempt("192.0.2.1", "2.1", false);
        exempt("[2001:db8::1]", "2001:db8::/32", true);
        exempt("[2001:db8::1]:6443", "[2001:db8:0::1]:6443", true);
    }
    void proxy()
    {
        QFETCH(QString, server);
        QFETCH(QString, variables);
        QProcessEnvironment environment;
        for (const QString& variable : variables.split(u' '))
            environment.insert(variable.section(u'=', 0, 0), variable.section(u'=', 1));
        QTEST(chooseProxy(QUrl(server), {}, environment)->toString(), "expected");
        QCOMPARE(chooseProxy(QUrl(server), "https://named", environment)->toString(), "https://named:443");
    }

    void survivesMutatedFiles()
    {
        const QByteArray seed = "x: &x {as: a, as-user-extra: {k: [v]}}\n"
            + kubeconfigText("server: \"https://a.test/p\"", "<<: [*x], token: SECRET").toUtf8();
        const QByteArray alphabet = "[]{}:,&*!|>'\"%@`#-? \n\t\\<\xff\x01";
        const Scratch scratch;
        QFile file(scratch.path("config"));
        QRandomGenerator random(1);
        int accepted = 0;
        const int rounds = std::max(2000, qEnvironmentVariableIntValue("TIDEWATCH_FUZZ_ROUNDS"));
        for (int round = 0; round < rounds; ++round) {
            QByteArray content = seed;
            for (int edits = random.bounded(1, 5); edits > 0; --edits)
                content.replace(random.bounded(content.size()), random.bounded(4),
                                alphabet.mid(random.bounded(alphabet.size()), random.bounded(2)));
            QVERIFY(file.open(QIODevice::WriteOnly) && file.write(content) > 0);
            file.close();
            const auto endpoint = resolveEndpoint({.kubeconfig = file.fileName()});
            accepted += endpoint ? 1 : 0;
            QVERIFY2(endpoint || !summary(endpoint).contains("SECRET"), content.constData());
        }
        QVERIFY(accepted > 0 && accepted < rounds);
    }
};

TIDEWATCH_TEST(TestKubeconfig)
#include "kubeconfig_test.moc"

#include "tests/audit/logs.h"
#include "tests/sandbox/sandbox.h"
#include "tests/support/suite.h"

using namespace tidewatch;
using fixtures::Manifest;

/// One client does the same in four namespaces, which the real server logs at four levels.
class TestAuditOfRealServer : public QObject {
    Q_OBJECT

    static constexpr int rounds = 12;
    sandbox::Sandbox m_sandbox;

    Manifest createService(const QString& ns, const QString& name) const
    {
        Manifest service("v1", "Service", ns, name);
        service.append("spec.ports", QJsonObject{{"port", 4000}});
        return m_sandbox.api().create(service).orThrow();
    }

    void sendEmptyPatches(const sandbox::Api& client, const QString& ns) const
    {
        const QString path = client.pathOf(createService(ns, "empty"));
        client.send("PATCH", path, "{}", "application/merge-patch+json").orThrow();
        client.send("PATCH", path, " { }\n", "application/strategic-merge-patch+json").orThrow();
        client.send("PATCH", path + "/status", "{}", "application/merge-patch+json").orThrow();
        client.send("PATCH", path, "[]", "application/json-patch+json").orThrow();
        client.send("PATCH", path, R"([{"op":"test","path":"/kind","value":"Service"}])", "application/json-patch+json")
            .orThrow();
    }

    void sendWaste(const sandbox::Api& client, const QString& ns) const
    {
        const Manifest updated = createService(ns, "updated");
        const Manifest patched = createService(ns, "patched");
        const Manifest refused = createService(ns, "refused");
        for (int round = 0; round < rounds; ++round) {
            client.update(updated).orThrow();
            client.patch(patched, Manifest().label("same", "value")).orThrow();
            QCOMPARE(client.patch(refused, Manifest().set("spec.clusterIP", "None")).code, 422);
        }
    }

    void sendUsefulWrites(const sandbox::Api& client, const QString& ns) const
    {
        const Manifest edited = createService(ns, "edited");
        const Manifest replaced = createService(ns, "replaced").remove("metadata.resourceVersion");
        const QString applied = client.pathOf(createService(ns, "applied")) + "?fieldManager=test";
        const QString tried = client.pathOf(createService(ns, "tried")) + "?dryRun=All";
        for (int round = 0; round < rounds; ++round) {
            const QString value = 'v' + QString::number(round);
            client.edit(edited, [&](Manifest& service) { service.label("round", value); }).orThrow();
            client.update(Manifest(replaced).label("round", value)).orThrow();
            // As JSON, which is what kubectl sends: the server fails to log a body in YAML.
            const Manifest wanted = Manifest().set("apiVersion", "v1").set("kind", "Service").label("round", value);
            client.send("PATCH", applied, wanted.bytes(), "application/apply-patch+yaml").orThrow();
            client.send("PATCH", tried, "{}", "application/merge-patch+json").orThrow();
        }
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        QJsonArray rules;
        for (const QString& level : {u"None"_s, u"Metadata"_s, u"Request"_s, u"RequestResponse"_s})
            rules.append(Manifest()
                             .set("level", level)
                             .append("namespaces", level.toLower())
                             .append("users", sandbox::productUser)
                             .json());
        TIDEWATCH_VERIFY_OK(m_sandbox.start({.crds = sandbox::Crds::None, .auditRules = rules}));
    }

    void level_data()
    {
        QTest::addColumn<QStringList>("expected");
        QTest::addColumn<QString>("note");
        QTest::newRow("none") << QStringList() << "no finished write";
        QTest::newRow("metadata") << QStringList{"rejected Service refused 12", "unchanged Service updated 11"}
                                  << "no request body for 29 patches";
        QTest::newRow("request") << QStringList{"rejected Service refused 12", "unchanged Service updated 11",
                                                "empty-patch Service empty 5"}
                                 << "no response for";
        QTest::newRow("requestresponse") << QStringList{"rejected Service refused 12", "unchanged Service updated 12",
                                                        "unchanged Service patched 11", "empty-patch Service empty 5"}
                                         << "";
    }
    void level()
    {
        const QString ns = QTest::currentDataTag();
        TIDEWATCH_VERIFY_OK(m_sandbox.api().create(Manifest("v1", "Namespace", {}, ns)));
        m_sandbox.audit().flush();
        const qsizetype before = sandbox::contentOf(m_sandbox.auditLog()).lastIndexOf('\n') + 1;
        const sandbox::Api client = m_sandbox.apiWithToken(m_sandbox.token(), "tuner/v1.2");
        sendEmptyPatches(client, ns);
        sendWaste(client, ns);
        sendUsefulWrites(client, ns);
        m_sandbox.audit().flush();

        const QByteArray log = sandbox::contentOf(m_sandbox.auditLog()).mid(before);
        const auto report = testing::readAsFiles({log.first(log.lastIndexOf('\n') + 1)});
        QVERIFY2(report, qPrintable(testing::describeRanking(report)));
        QStringList found;
        for (const Finding& finding : report->findings) {
            found << QStringList{toString(finding.verdict), finding.object.kind, finding.object.name,
                                 QString::number(finding.count)}
                         .join(u' ');
            QCOMPARE(finding.writers.at(0).name, sandbox::productUser);
            QCOMPARE(finding.detailAs<WasteDetail>()->userAgent, "tuner/v1.2");
            QVERIFY(log.contains("\"auditID\":\"" + finding.detailAs<WasteDetail>()->sampleAuditId.toUtf8() + '"'));
        }
        QTEST(found, "expected");
        QCOMPARE(report->writes, ns == "none" ? 0 : 5 + 6 * rounds);
        QCOMPARE(report->skippedLines, 0);
        QFETCH(QString, note);
        const QString notes = report->notes.join(u' ');
        QVERIFY2(note.isEmpty() ? notes.isEmpty() : notes.contains(note), qPrintable(notes));
    }
};

TIDEWATCH_TEST(TestAuditOfRealServer)
#include "server_test.moc"

#include "core/io/yaml_writer.h"
#include "core/replay/bundle.h"
#include "tests/fixtures/mishaps.h"
#include "tests/fixtures/tidb.h"
#include "tests/support/archives.h"
#include "tests/support/files.h"
#include "tests/support/plugin.h"
#include "tests/support/replays.h"
#include "tests/support/suite.h"

#include <QJsonDocument>
#include <QProcess>

#include <sys/resource.h>

using namespace tidewatch;
using namespace tidewatch::testing;
using fixtures::Estate;
using fixtures::Manifest;

/// Folders and archives, laid out as the tools that make support bundles lay them out.
class TestBundles : public QObject {
    Q_OBJECT

    const Estate m_estate = [] {
        Estate estate = fixtures::infrastructure()
            + fixtures::tidbCluster({.pd = 1, .tikv = 1, .tidb = 1, .retiredTikv = {1}})
            + fixtures::service("edge", "web")
            + fixtures::withMembers(fixtures::statefulSet("shop", "kv", 1, {{"app", "kv"}}));
        return estate + fixtures::asCrashLooping(estate.get("Pod", "kv-0"));
    }();
    const QString m_container = m_estate.get("Pod", "kv-0").text("spec.containers[0].name");
    const QByteArray m_log = "{\"items\":[ starting\n---\n- not: [yaml\nFATAL cannot open the lock file\n";
    ScratchFiles m_files;

    static QString pluralOf(const QString& kind) { return kind.toLower() + (kind.endsWith('s') ? "es" : "s"); }
    static QByteArray asJson(const QJsonObject& object) { return QJsonDocument(object).toJson(); }
    static QByteArray asYaml(const QJsonValue& value) { return toYaml(value).toUtf8(); }

    /// As the server sends it. Its keys are sorted, so its kind comes after its items.
    QJsonObject typedList(const QString& kind, const QString& ns) const
    {
        QJsonArray items;
        for (Manifest object : m_estate.all(kind)) {
            if (object.ns() == ns)
                items.append(object.remove("kind").remove("apiVersion").json());
        }
        return {{"apiVersion", m_estate.all(kind).first().apiVersion()}, {"items", items}, {"kind", kind + "List"}};
    }
    /// Each kind with each namespace that it could be in.
    QList<std::pair<QString, QString>> lists() const
    {
        QList<std::pair<QString, QString>> all;
        for (const char* ns : {"", "edge", "shop"}) {
            for (const Manifest& object : m_estate) {
                if (object.ns().isEmpty() == (*ns == 0) && !all.contains(std::pair(object.kind(), QString(ns))))
                    all.append({object.kind(), ns});
            }
        }
        return all;
    }
    QByteArray logSection() const
    {
        const QByteArray name = " logs for container " + m_container.toUtf8() + " of pod shop/kv-0 ====\n";
        return "==== START" + name + m_log + "==== END" + name;
    }

    Members clusterInfo() const
    {
        Members members{{"shop/kv-0/logs.txt", logSection()}};
        for (const auto& [kind, ns] : lists())
            members["./" + ns + '/' + pluralOf(kind) + ".json"] = asJson(typedList(kind, ns));
        return members;
    }
    Members troubleshoot() const
    {
        const QString root = "support-bundle/cluster-resources/";
        Members members{{root + "auth-cani-list/shop.json", R"([{"verbs": ["get"], "apiGroups": [""]}])"},
                        {root + "pods/logs/shop/kv-0/" + m_container + "-previous.log", m_log},
                        {"support-bundle/version.yaml", "apiVersion: troubleshoot.sh/v1beta2\nkind: SupportBundle\n"}};
        for (const auto& [kind, ns] : lists()) {
            QJsonObject list = typedList(kind, ns);
            const QString name = kind == "PersistentVolumeClaim" ? "pvcs" : pluralOf(kind);
            members[root + name + (ns.isEmpty() ? "" : '/' + ns) + ".json"]
                = asJson({{"items", list["items"]}, {"metadata", QJsonObject()}});
        }
        members[root + "custom-resources/tidbclusters.pingcap.com/shop.yaml"]
            = asYaml(QJsonArray{m_estate.get("TidbCluster", "db").json()});
        members.remove(root + "tidbclusters/shop.json");
        return members;
    }
    Members mustGather() const
    {
        Members members{{"timestamp", "2025-03-01 10:00:00"},
                        {u"image/namespaces/shop/pods/kv-0/%1/%1/logs/previous.log"_s.arg(m_container), m_log}};
        for (const auto& [kind, ns] : lists()) {
            if (!ns.isEmpty())
                members["image/namespaces/" + ns + "/core/" + pluralOf(kind) + ".yaml"] = asYaml(typedList(kind, ns));
        }
        for (const Manifest& object : m_estate) {
            if (object.ns().isEmpty())
                members["image/cluster-scoped-resources/core/" + pluralOf(object.kind()) + '/' + object.name()
                        + ".yaml"]
                    = asYaml(object.json());
        }
        return members;
    }
    QByteArray standardOutput(bool yaml) const
    {
        QByteArray bytes;
        for (const auto& [kind, ns] : lists()) {
            bytes += yaml ? "---\n" + asYaml(typedList(kind, ns)) : asJson(typedList(kind, ns));
            bytes += kind == "Pod" && ns == "shop" ? logSection() : QByteArray();
        }
        return bytes;
    }

    QString folderOf(const Members& members)
    {
        const QString folder = m_files.nextPath();
        for (const auto [path, content] : members.asKeyValueRange())
            storeFile(folder + '/' + path, content);
        return folder;
    }
    static State stateOf(const QStringList& paths) { return stateOfFiles({paths, fixturesNow(), true}); }
    static QString notesOf(const State& state) { return state.connection.playback->describe(); }

private slots:
    void readsAsOneList_data()
    {
        QTest::addColumn<QString>("path");
        QTest::addColumn<QString>("note");
        const auto rows = [this](const char* tool, const Members& members, const char* ending, const char* note) {
            QTest::addRow("%s in a folder", tool) << folderOf(members) << note;
            QTest::addRow("%s in a %s", tool, ending) << m_files.save(archiveOf(members, ending)) << note;
        };
        rows("cluster-info", clusterInfo(), "zip", "");
        rows("troubleshoot.sh", troubleshoot(), "tar.gz", "Skipped 2 files with no objects");
        rows("must-gather", mustGather(), "tar.xz", "Skipped 1 file with no objects");
        QTest::newRow("cluster-info's output") << m_files.save(standardOutput(false)) << "";
        QTest::newRow("cluster-info's output in YAML") << m_files.save(standardOutput(true)) << "";
    }
    void readsAsOneList()
    {
        QFETCH(QString, path);
        QFETCH(QString, note);
        const State state = stateOf({path});
        QCOMPARE(verdictsIn(state), verdictsIn(stateOf({m_files.save(m_estate.bytes())})));
        QVERIFY(verdictsIn(state).contains("orphaned-claim safe shop/tikv-db-tikv-1"));
        for (const Gap& gap : state.snapshot.gaps())
            QFAIL(qPrintable(gap.describe()));
        QVERIFY2(notesOf(state).contains(note) && notesOf(state).contains("Skipped") != note.isEmpty(),
                 qPrintable(notesOf(state)));
        QVERIFY(wordingOf(state).contains("FATAL cannot open the lock file"));
        QVERIFY(replay::looksLikeClusterFile(path));
    }

    void anEmptyListSpeaksOnlyForItsNamespace()
    {
        Members members = clusterInfo();
        members.remove("./shop/pods.json");
        const State state = stateOf({folderOf(members)});
        QVERIFY(state.snapshot.isKnown(Kind::Pod, "edge") && !state.snapshot.isKnown(Kind::Pod, "shop"));
        QVERIFY(verdictsIn(state).contains("orphaned-claim hold shop/tikv-db-tikv-1"));
    }

    void aDamagedMemberIsAGap()
    {
        Members members = clusterInfo();
        members["cronjobs.json"] = "{\"apiVersion\": \"batch/v1\", \"kind\": \"CronJobList\", \"items\": [{\"metad";
        const State state = stateOf({folderOf(members)});
        QVERIFY(notesOf(state).contains("cronjobs.json: the object at line 1 is never closed"));
        QVERIFY(verdictsIn(state).contains("orphaned-claim hold shop/tikv-db-tikv-1"));
    }

    void aNamedFileWithoutObjectsIsSkipped()
    {
        const QString dump = m_files.save(m_estate.bytes());
        const State side = stateOf({m_files.save(R"([{"verbs": ["get"]}])"), dump});
        QVERIFY(notesOf(side).contains("Skipped 1 file with no objects") && side.snapshot.gaps().isEmpty());
        const State failed = stateOf({dump, m_files.save("Error from server (Forbidden): cronjobs is forbidden\n")});
        QVERIFY(verdictsIn(failed).contains("orphaned-claim hold shop/tikv-db-tikv-1"));
    }

    void manifestsAreSaidToBe()
    {
        QByteArray manifests;
        for (const Manifest& object : m_estate) {
            if (object.kind() != "Pod")
                manifests += "---\n"
                    + asYaml(Manifest(object)
                                 .remove("status")
                                 .set("metadata", QJsonObject{{"name", object.name()}})
                                 .json());
        }
        const State alone = stateOf({m_files.save(manifests)});
        QVERIFY2(notesOf(alone).contains("manifests, with no status or uid"), qPrintable(verdictsIn(alone).join('\n')));
        QCOMPARE(verdictsIn(alone).filter("cluster-health"), QStringList{"cluster-health unknown default/db"});

        const QString dump = m_files.save(m_estate.bytes());
        const State beside = stateOf({dump, m_files.save(manifests)});
        QVERIFY(notesOf(beside).contains("Skipped 1 file of manifests"));
        QCOMPARE(verdictsIn(beside), verdictsIn(stateOf({dump})));
    }

    void linksAreNotFollowed()
    {
        const QString folder = folderOf({{"services.json", asJson(typedList("Service", "edge"))}});
        QVERIFY(QFile::link(m_files.save(m_estate.bytes()), folder + "/elsewhere.json"));
        QCOMPARE(stateOf({folder}).snapshot.namespaces(), QStringList{"edge"});
    }

    void auditLogsAreToldFromDumps()
    {
        const QByteArray event = R"({"kind":"Event","apiVersion":"audit.k8s.io/v1","metadata":{},"auditID":"a"})";
        QVERIFY(!replay::looksLikeClusterFile(m_files.save(event)));
        QVERIFY(!replay::looksLikeClusterFile(folderOf({{"README", "logs"}, {"a/audit.log", event}})));
    }

    void bombsAreRefusedInLittleMemory_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("limit");
        const QByteArray head = "apiVersion: v1\nkind: Pod\nmetadata: {name: a, namespace: b, uid: c}\n";
        QTest::newRow("aliases of a long string") << QByteArray(head + "a: &a " + QByteArray(50'000, 'x') + "\nb: ["
                                                                + QByteArray("*a,").repeated(20'000) + "]\n")
                                                  << "its aliases make it more than 50 times as large";
        QTest::newRow("a member of spaces") << archiveOf({{"a.json", QByteArray(100 << 20, ' ')}}, "tar.gz")
                                            << "more than the limit of 250 times its size";
        QByteArray nested = head;
        for (int level = 0; level < 7; ++level)
            nested = archiveOf({{"a.zip", nested}}, "zip");
        QTest::newRow("archives in archives") << nested << "more than the limit of 6 levels deep";
    }
    void bombsAreRefusedInLittleMemory()
    {
        QFETCH(QByteArray, bytes);
        QFETCH(QString, limit);
        QProcess plugin;
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
        plugin.setChildProcessModifier([] {
            const rlimit cap{rlim_t(256) << 20, rlim_t(256) << 20};
            setrlimit(RLIMIT_DATA, &cap);
        });
#endif
        plugin.start(TIDEWATCH_BIN_DIR "/kubectl-tidewatch", {"scan", "--from", m_files.save(bytes)});
        const PluginRun run = finishPlugin(plugin);
        QVERIFY2(run.exitCode == 2 && run.err.simplified().contains(limit), run.transcript());
    }
};

TIDEWATCH_TEST(TestBundles)
#include "bundles_test.moc"

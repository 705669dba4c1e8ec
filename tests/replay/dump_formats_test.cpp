#include "core/io/input.h"
#include "core/io/yaml_writer.h"
#include "tests/fixtures/tidb.h"
#include "tests/support/replays.h"
#include "tests/support/suite.h"

#include <QJsonDocument>
#include <QStringEncoder>

using namespace tidewatch;
using namespace tidewatch::testing;
using fixtures::Manifest;

class TestDumpFormats : public QObject {
    Q_OBJECT

    const fixtures::Estate m_estate = fixtures::infrastructure() + fixtures::tidbOperator()
        + fixtures::tidbCluster({.pd = 1, .tikv = 1, .tidb = 1, .retiredTikv = {1}})
        + fixtures::service("shop", "odd").annotate("note", "\"items\": [ } \\\" ü\n---\n- items:\n");
    const QByteArray m_json = m_estate.bytes();
    const QByteArray m_yaml = toYaml(QJsonDocument::fromJson(m_json).object()).toUtf8();
    ScratchFiles m_files;

    State stateOf(const QByteArray& bytes) { return stateOfFiles({{m_files.save(bytes)}, fixturesNow(), true}); }

    QByteArray eachObject(const std::function<QByteArray(const Manifest&)>& print) const
    {
        QByteArray all;
        for (const Manifest& object : m_estate)
            all += print(object);
        return all;
    }

    static QByteArray withCrlf(QByteArray bytes) { return bytes.replace("\n", "\r\n"); }
    static QByteArray encoded(const QByteArray& utf8, QStringConverter::Encoding encoding)
    {
        return QStringEncoder(encoding, QStringConverter::Flag::WriteBom)(QString::fromUtf8(utf8));
    }

private slots:
    void readsTheSame_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        const QJsonDocument list = QJsonDocument::fromJson(m_json);
        const auto yamlOf = [](const Manifest& object) { return toYaml(object.json()).toUtf8(); };
        QTest::newRow("JSON on one line") << list.toJson(QJsonDocument::Compact);
        QTest::newRow("the items alone, as from jq .items") << QJsonDocument(list["items"].toArray()).toJson();
        QTest::newRow("one JSON object a line")
            << eachObject([](const Manifest& object) { return QByteArray(object.bytes() + '\n'); });
        QTest::newRow("JSON objects with --- between them")
            << eachObject([](const Manifest& object) { return QByteArray(object.bytes() + "\n---\n"); });
        QTest::newRow("the same list twice") << QByteArray(m_json + m_json);
        QTest::newRow("a YAML list") << m_yaml;
        QTest::newRow("YAML with comments and markers") << QByteArray("# prod\n---\n" + m_yaml + "...\n");
        QTest::newRow("JSON as a YAML document") << QByteArray("---\n" + m_json);
        QTest::newRow("YAML documents") << eachObject(
            [&](const Manifest& object) { return QByteArray("---\n" + yamlOf(object)); });
        QTest::newRow("YAML with indented items")
            << QByteArray("kind: List\nitems:\n" + eachObject([&](const Manifest& object) {
                              return QByteArray("  - " + yamlOf(object).trimmed().replace("\n", "\n    ") + "\n\n");
                          }));
        for (const auto& [format, bytes] : {std::pair("JSON", m_json), std::pair("YAML", m_yaml)}) {
            QTest::addRow("%s with CRLF", format) << withCrlf(bytes);
            QTest::addRow("%s with a byte order mark", format) << encoded(bytes, QStringConverter::Utf8);
            QTest::addRow("%s from PowerShell", format) << encoded(withCrlf(bytes), QStringConverter::Utf16LE);
            QTest::addRow("%s in UTF-16BE", format) << encoded(bytes, QStringConverter::Utf16BE);
        }
    }
    void readsTheSame()
    {
        QFETCH(QByteArray, bytes);
        const State state = stateOf(bytes);
        QCOMPARE(verdictsIn(state), QStringList{"orphaned-claim safe shop/tikv-db-tikv-1"});
        QCOMPARE(wordingOf(state), wordingOf(stateOf(m_json)));
        QCOMPARE(state.snapshot.find({"Service", "shop", "odd"})->annotations.value("note"),
                 m_estate.get("Service", "odd").annotationValue("note"));
    }

    void theServersOwnListsNameTheKindOnce()
    {
        const State state = stateOf(R"({"kind":"PodList","apiVersion":"v1","items":[
            {"metadata":{"name":"a","namespace":"shop"}}, {"metadata":{"name":"b","namespace":"shop"}}]})");
        QCOMPARE(state.snapshot.objects(Kind::Pod, "shop").size(), 2);
    }

    void valuesMayStraddleTheBlocksThatAreRead()
    {
        fixtures::Estate estate;
        for (int index = 0; index < 8; ++index)
            estate
                += fixtures::pod("shop", u"p%1"_s.arg(index)).annotate("a", QString("\\\"}").repeated(40'000 + index));
        QCOMPARE(stateOf(estate.bytes()).snapshot.objects(Kind::Pod, "shop").size(), 8);
    }

    void refuses_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("cause");
        const auto row = [](const char* title, const QByteArray& bytes, const char* cause) {
            QTest::newRow(title) << bytes << cause;
        };
        row("nothing", " \n", "the file is empty");
        row("JSON cut inside an item", m_json.first(m_json.size() / 2), "the file was cut off");
        row("JSON cut after the items", m_json.first(m_json.lastIndexOf(']') + 1), "the file was cut off");
        row("YAML cut after an item", m_yaml.first(m_yaml.indexOf("\nkind: List") + 1), "the file was cut off");
        row("a table", "NAME   READY\ndb-0   1/1\n", "the object at line 1 has no kind");
        row("a warning after the JSON", "{\"kind\":\"A\",\"apiVersion\":\"v1\"}\nWarning: x", "text at line 2");
        row("broken JSON", "{\"items\":[\n{\"a\" 1}]}", "the object at line 2 is not valid JSON");
        row("broken YAML", "kind: List\nitems:\n- a: [1\n", "the object at line 3 is not valid YAML");
        row("an empty list", R"({"apiVersion":"v1","items":[],"kind":"List"})", "holds no object");
        row("a kubeconfig", "apiVersion: v1\nkind: Config\n", "holds no object");
        row("no namespace", "apiVersion: v1\nkind: Pod\nmetadata: {name: a, uid: b}\n", "has no namespace");
        row("an unknown version", "apiVersion: apps/v1beta1\nkind: StatefulSet\n", "cannot read");
        row("numbers as text", QByteArray(m_yaml).replace("replicas: 1", "replicas: '1'"), "not a plain whole number");
        row("deep JSON", "{\"a\":" + QByteArray(100'000, '[') + QByteArray(100'000, ']') + '}', "has no kind");
        row("deep YAML", "a: " + QByteArray(1000, '[') + QByteArray(1000, ']'), "levels deep");
        row("a huge object", "{\"a\":\"" + QByteArray(io::Input::largestPiece + (1 << 20), 'x'), "larger than 32 MiB");
    }
    void refuses()
    {
        QFETCH(QByteArray, bytes);
        QFETCH(QString, cause);
        const State state = stateOf(bytes);
        QCOMPARE(state.connection.phase, Connection::Phase::Failed);
        QVERIFY2(verdictsIn(state).first().contains(cause), qPrintable(verdictsIn(state).first()));
    }
};

TIDEWATCH_TEST(TestDumpFormats)
#include "dump_formats_test.moc"

#include "core/audit/log_reader.h"
#include "core/io/splitter.h"
#include "core/io/yaml_writer.h"
#include "core/operators/catalogue.h"
#include "tests/audit/logs.h"
#include "tests/support/archives.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"

#include <QJsonDocument>
#include <QStringEncoder>
#include <QTemporaryDir>

using namespace tidewatch;
using namespace tidewatch::testing;

namespace {

/// One of each verdict, a read, and strings that look like structure.
const AuditEvents& mixedEvents()
{
    static const AuditEvents events = emptyPatches(3)
        + everyMinute(11,
                      [](AuditEvent& e, int) {
                          e.by("syncer").verb("update").body(R"({"metadata":{"resourceVersion":"7"}})").returns(7);
                      })
        + everyMinute(10,
                      [](AuditEvent& e, int) {
                          e.by("stale").on("name", "web").body("{\"items\":[\"}]\\\"\\\\\",\"é{\"]}").code(409);
                      })
        + AuditEvents{AuditEvent().verb("list")};
    return events;
}
constexpr auto mixedRanking
    = "syncer unchanged Service shop/db 11; stale rejected Service shop/web 10; tuner empty-patch Service shop/db 3";

using Reshape = std::function<QJsonValue(const QJsonObject&)>;

QJsonArray reshaped(const Reshape& reshape)
{
    QJsonArray entries;
    for (const AuditEvent& event : mixedEvents())
        entries.append(reshape(event.json));
    return entries;
}

QByteArray joinedEntries(const QJsonArray& entries, QJsonDocument::JsonFormat format, const QByteArray& separator)
{
    QByteArray bytes;
    for (const QJsonValue entry : entries)
        bytes += QJsonDocument(entry.toObject()).toJson(format) + separator;
    return bytes;
}

QString asText(const QJsonObject& event)
{
    return QString::fromUtf8(compactJson(event));
}

QJsonValue asGke(const QJsonObject& event)
{
    QJsonObject payload{
        {"serviceName", "k8s.io"},
        {"methodName", "io.k8s.core.v1.services." + event["verb"].toString()},
        {"resourceName", "core/v1/namespaces/shop/services/" + event["objectRef"]["name"].toString()},
        {"authenticationInfo", QJsonObject{{"principalEmail", event["user"]["username"]}}},
        {"requestMetadata", QJsonObject{{"callerSuppliedUserAgent", event["userAgent"]}}},
        {"status", event["responseStatus"]["code"] == 409 ? QJsonObject{{"code", 10}} : QJsonObject()},
    };
    for (const QString& key : {u"request"_s, u"response"_s}) {
        QJsonObject body = event[key + "Object"].toObject();
        body.insert("@type", "k8s.io/Patch");
        if (event.contains(key + "Object"))
            payload.insert(key, body);
    }
    return QJsonObject{
        {"insertId", event["auditID"]}, {"timestamp", event["stageTimestamp"]}, {"protoPayload", payload}};
}

QJsonValue asAksRow(const QJsonObject& event, bool nestedAsText)
{
    const QMap<QString, QString> renamed{{"auditID", "AuditId"},
                                         {"requestURI", "RequestUri"},
                                         {"requestReceivedTimestamp", "RequestReceivedTime"},
                                         {"stageTimestamp", "StageReceivedTime"}};
    QJsonObject row{{"ResponseObject", "skipped-too-big-size-object"}};
    for (const QString& key : event.keys()) {
        const QJsonValue value = event[key];
        row.insert(renamed.value(key, key[0].toUpper() + key.mid(1)),
                   nestedAsText && value.isObject() ? asText(value.toObject()) : value);
    }
    return row;
}

QJsonValue asBigQueryRow(const QJsonObject& event)
{
    QJsonObject row = asGke(event).toObject();
    QJsonObject payload = row.take("protoPayload").toObject();
    for (const QString& key : {u"request"_s, u"response"_s})
        payload.insert(key + "Json", payload.contains(key) ? asText(payload.take(key).toObject()) : QJsonValue());
    row.insert("protopayload_auditlog", payload);
    row.insert("labels", QJsonObject{{"command_gke_io_dryrun", QJsonValue()}});
    row.insert("timestamp", row["timestamp"].toString().replace('T', ' ').replace("Z", " UTC"));
    return row;
}

/// A header, and a row of texts for each event.
QList<QStringList> aksTable()
{
    const QStringList columns{"AuditId",   "Level",          "Stage",         "Verb",           "User",
                              "ObjectRef", "ResponseStatus", "RequestObject", "ResponseObject", "RequestReceivedTime"};
    QList<QStringList> table{columns};
    for (const AuditEvent& event : mixedEvents()) {
        table.append(QStringList());
        for (const QString& column : columns)
            table.last().append(asAksRow(event.json, true)[column].toString());
    }
    return table;
}

QByteArray asCsv(const QList<QStringList>& table, char delimiter = ',')
{
    QByteArray bytes;
    for (QStringList row : table)
        bytes += ('"' + row.replaceInStrings("\"", "\"\"").join(u"\"%1\""_s.arg(delimiter)) + "\"\r\n").toUtf8();
    return bytes;
}

Result<AuditReport> readInBlocks(QByteArrayView bytes, qsizetype blockSize)
{
    audit::LogReader reader(standardCatalogue());
    const auto read = reader.read({u"blocks"_s, false, io::blocksOf(bytes, blockSize)});
    return read ? reader.finish() : read.error();
}

} // namespace

class TestAuditFormats : public QObject {
    Q_OBJECT

    static void row(const QByteArray& name, const QByteArray& bytes, int skipped = 0)
    {
        QTest::newRow(name.constData()) << bytes << skipped;
    }
    static void envelopeRows(const QByteArray& name, const QJsonObject& envelope, int skipped = 0)
    {
        row(name, compactJson(envelope), skipped);
        row(name + ", pretty", QJsonDocument(envelope).toJson(), skipped);
    }
    static void listRows(const QByteArray& name, const QJsonArray& entries)
    {
        row(name + " as lines", joinedEntries(entries, QJsonDocument::Compact, "\n"));
        row(name + " without line breaks", joinedEntries(entries, QJsonDocument::Compact, ""));
        row(name + " pretty", joinedEntries(entries, QJsonDocument::Indented, ""));
        row(name + " in an array", QJsonDocument(entries).toJson(QJsonDocument::Compact));
        row(name + " in a pretty array", QJsonDocument(entries).toJson());
    }

    static void cloudRows()
    {
        const QJsonArray messages = reshaped([](const QJsonObject& e) {
            return QJsonObject{{"timestamp", 1}, {"message", asText(e)}};
        });
        const QJsonArray streams{QJsonObject{{"logStreamName", "kube-apiserver-audit-0f"}}};
        envelopeRows("EKS CLI", {{"events", messages}, {"searchedLogStreams", streams}, {"token", "]"}});
        const QByteArray subscription = compactJson({{"messageType", "DATA_MESSAGE"}, {"logEvents", messages}});
        row("EKS subscriptions, joined", subscription + subscription);
        row("EKS messages alone", QJsonDocument(reshaped(asText)).toJson());
        row("EKS in S3", asLines(mixedEvents()).prepend('\n').replace("\n{", "\n2025-03-01T10:00:00.004Z {"));
        listRows("EKS Insights", reshaped([](const QJsonObject& e) { return QJsonObject{{"@message", e}}; }));
        const QJsonArray cells = reshaped([](const QJsonObject& e) {
            return QJsonArray{QJsonObject{{"field", "@ptr"}, {"value", "x"}},
                              QJsonObject{{"field", "@message"}, {"value", asText(e)}}};
        });
        envelopeRows("EKS Insights CLI", {{"results", cells}, {"status", "Complete"}});
        QJsonArray cutShort = messages;
        cutShort.prepend(
            QJsonObject{{"message", R"({"kind":"Event","verb":"patch","requestObject":{}[Truncated...])"}});
        envelopeRows("EKS truncated", {{"events", cutShort}}, 1);

        listRows("GKE", reshaped(asGke));
        const auto record = [](const QString& log) { return QJsonObject{{"properties", QJsonObject{{"log", log}}}}; };
        QJsonArray records = reshaped([&](const QJsonObject& e) { return record(asText(e)); });
        listRows("AKS storage", records);
        records.prepend(record("I0301 10:00:00 controller.go:12] synced"));
        envelopeRows("AKS Event Hub with another category", {{"records", records}}, 1);
        listRows("AKS diagnostics", reshaped([](const QJsonObject& e) { return QJsonObject{{"log_s", asText(e)}}; }));
        listRows("AKS table", reshaped([](const QJsonObject& e) { return asAksRow(e, false); }));
        listRows("AKS table of texts", reshaped([](const QJsonObject& e) { return asAksRow(e, true); }));
    }

    static void toolRows()
    {
        QByteArray yaml, tail, prettyTail, text;
        QList<QStringList> console{{"timestamp", "message"}};
        for (const AuditEvent& event : mixedEvents()) {
            yaml += "---\n" + toYaml(asGke(event.json)).toUtf8();
            const QByteArray prefix = "2025-03-01T10:00:00.004000+00:00 kube-apiserver-audit-0f ";
            tail += prefix + compactJson(event.json) + '\n';
            prettyTail += prefix + '\n' + QJsonDocument(event.json).toJson();
            text += "EVENTS\t39\t" + compactJson(event.json) + "\t1740823200004\n";
            console.append({"1740823200004", asText(event.json)});
        }
        row("gcloud logging read", yaml);
        row("gcloud's YAML with carriage returns alone", QByteArray(yaml).replace('\n', '\r'));
        row("aws logs tail", tail);
        row("aws logs tail --format json", prettyTail);
        row("aws logs --output text", text);
        row("aws logs --output yaml",
            toYaml(QJsonObject{{"events", reshaped([](const QJsonObject& e) {
                                    return QJsonObject{{"message", asText(e)}};
                                })}})
                .toUtf8());
        row("the CloudWatch console", asCsv(console));
        row("the console, cut off", asCsv(console) + "1,\"{\"\"kind", 1);
        listRows("BigQuery", reshaped(asBigQueryRow));
        listRows("a wrapper that nobody has listed", reshaped([](const QJsonObject& e) {
                     return QJsonObject{{"_source", QJsonObject{{"raw", QJsonArray{"stdout F " + asText(e)}}}}};
                 }));

        QList<QStringList> table = aksTable();
        row("AKS as CSV", asCsv(table));
        row("AKS from a spreadsheet, under a title", "\xEF\xBB\xBFprod;;\r\n\r\n" + asCsv(table, ';') + ";;\r\n");
        QJsonArray columns, rows;
        for (const QString& name : table.first())
            columns.append(QJsonObject{{"name", name}, {"type", "string"}});
        for (const QStringList& cells : table.mid(1))
            rows.append(QJsonArray::fromStringList(cells));
        envelopeRows("the Azure query API",
                     {{"tables", QJsonArray{QJsonObject{{"columns", columns}, {"rows", rows}}}}});
        for (QStringList& cells : table)
            cells.last() = QDateTime::fromString(cells.last(), Qt::ISODate).toString("M/d/yyyy, h:mm:ss.zzz AP");
        table.first().last() = "RequestReceivedTime [UTC]";
        row("the Azure portal", asCsv(table));
        row("columns renamed by hand", asCsv(table).replace("AuditId", "AUDITID").replace("ObjectRef", "Object ref"));
    }

    static void damageRows(const QByteArray& lines, const QByteArray& pretty)
    {
        const QByteArray cut = "{\"kind\":\"Event\",\"verb\":\"patch\",\"requestObject\":{},\"user\":{\"usern";
        row("a cut-off last line", lines + cut, 1);
        row("a cut-off first line", "ame\":\"x\"}}\n" + lines, 1);
        row("a line cut inside a string", cut + '\n' + lines, 1);
        row("a line cut between values", "{\"groups\":[\n" + lines, 1);
        row("a cut joined to the next file", cut + R"({"kind":"Event","apiVersion":"audit.k8s.io/v1",)" + lines.mid(1),
            1);
        row("invalid JSON", "{\"a\":nope}\n" + lines, 1);
        row("invalid UTF-8", "{\"a\":\"\xff\"}\n" + lines, 1);
        row("nested too deeply", "{\"a\":" + QByteArray(100'000, '[') + QByteArray(100'000, ']') + "}\n" + lines, 1);
        row("the server's own log in between",
            "2025-03-01T10:00:00Z AUDIT: id=\"a1\"\n" + lines + "W0301 10:00:01 slow\n", 2);
        row("an array that never closes", pretty.chopped(2), 1);
        row("an array cut inside an event", pretty.chopped(2) + ",\n    {\n        \"kind\": \"Ev", 1);
        row("a broken event in an array",
            "[\n    {\n        \"kind\": \"Ev\n        \"a\": {\n        }\n    }," + pretty.mid(1), 1);
    }

private slots:
    void sameTally_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<int>("skipped");
        const QJsonArray events = reshaped([](const QJsonObject& e) { return e; });
        const QByteArray lines = asLines(mixedEvents());
        const QByteArray pretty = QJsonDocument(events).toJson();
        listRows("events", events);
        envelopeRows("EventList", {{"apiVersion", "audit.k8s.io/v1"}, {"items", events}, {"kind", "EventList"}});
        row("codes as text and with a point",
            QByteArray(lines).replace(":409}", R"(:"409"})").replace(":200}", ":200.0}"));
        row("no final line break", lines.trimmed());
        row("BOM and CRLF", "\xEF\xBB\xBF" + QByteArray(lines).replace("\n", "\r\n\r\n"));
        row("pretty with CRLF and tabs", QByteArray(pretty).replace("\n", "\r\n").replace("    ", "\t"));
        row("two files with a BOM, joined", ("\xEF\xBB\xBF" + lines).repeated(2));
        row("kubectl logs --prefix", QByteArray(lines).prepend('\n').replace("\n{", "\n[pod/kube-apiserver] {"));
        cloudRows();
        toolRows();
        damageRows(lines, pretty);
    }
    void sameTally()
    {
        QFETCH(QByteArray, bytes);
        QFETCH(int, skipped);
        for (const auto& report : {readAsFiles({bytes}), readAsFiles({gzipped(bytes)}), readInBlocks(bytes, 7)}) {
            QCOMPARE(describeRanking(report), mixedRanking);
            QCOMPARE(report->writes, 24);
            QCOMPARE(report->skippedLines, skipped);
            QCOMPARE(report->findings.at(0).detailAs<WasteDetail>()->period, 1min);
        }
    }

    void onePrettyEvent()
    {
        const QByteArray bytes = QJsonDocument(emptyPatches(1)[0].json).toJson();
        QCOMPARE(describeRanking(readAsFiles({bytes})), "tuner empty-patch Service shop/db 1");
    }

    void savedByPowerShell()
    {
        QStringEncoder encoder(QStringEncoder::Utf16LE, QStringEncoder::Flag::WriteBom);
        QCOMPARE(describeRanking(readAsFiles({encoder(QString::fromUtf8(asLines(mixedEvents())))})), mixedRanking);
    }

    void rotatedAndOverlappingFiles()
    {
        const AuditEvents& events = mixedEvents();
        const QByteArray twoMembers = gzipped(asLines(events.first(4))) + gzipped(asLines(events.mid(4, 6)));
        const auto report = readAsFiles({asLines(events.mid(5)), "", twoMembers});
        QCOMPARE(describeRanking(report), mixedRanking);
        QCOMPARE(report->duplicates, 5);
        QCOMPARE(report->notes.filter("There are no events in").size(), 1);
    }

    void readsFoldersAndArchives()
    {
        const AuditEvents& events = mixedEvents();
        const Members members{{"sink/10/a.json", asLines(events.first(9))},
                              {"sink/11/b.gz", gzipped(gzipped(asLines(events.mid(9))))},
                              {"sink/README", "Exported on Monday"}};
        const QTemporaryDir folder;
        for (const auto [path, content] : members.asKeyValueRange())
            QVERIFY(storeFile(folder.filePath(path), content));
        QList<Result<AuditReport>> reports{readAuditLogs(standardCatalogue(), {folder.path()})};
        for (const char* ending : {"tar", "tar.gz", "tar.xz", "tar.bz2", "zip"})
            reports.append(readAsFiles({archiveOf(members, ending)}));
        for (const Result<AuditReport>& report : std::as_const(reports)) {
            QCOMPARE(describeRanking(report), mixedRanking);
            QCOMPARE(report->notes.filter("Skipped 1 file with no audit event").size(), 1);
        }
    }

    void anAmbiguousDateIsNotGuessed()
    {
        QList<QStringList> table = aksTable();
        for (qsizetype row = 1; row < table.size(); ++row)
            table[row].last() = "01/03/2025, 10:00:00.000";
        const auto report = readAsFiles({asCsv(table)});
        QVERIFY(!report->firstWrite);
        QCOMPARE(report->notes.filter("The time of 24 writes is missing or ambiguous").size(), 1);
    }

    void whatStoresNothingIsNoWrite()
    {
        const QJsonObject patch = emptyPatches(1)[0].json;
        QJsonObject dryRun = asGke(patch).toObject();
        dryRun.insert("labels", QJsonObject{{"command.gke.io/dryRun", "All"}});
        QJsonObject dryRunRow = asBigQueryRow(patch).toObject();
        dryRunRow.insert("labels", QJsonObject{{"command_gke_io_dryrun", "All"}});
        const AuditEvents others{
            AuditEvent().verb("create").on("resource", "serviceaccounts").on("subresource", "token"),
            AuditEvent().verb("create").on("resource", "subjectaccessreviews").on("apiGroup", "example.com")};
        const auto report = readAsFiles({compactJson(dryRun), compactJson(dryRunRow), asLines(others)});
        QCOMPARE(report->events, 4);
        QCOMPARE(report->writes, 0);
    }

    void cutOffGzip()
    {
        const QByteArray packed = gzipped(asLines(emptyPatches(500)));
        const auto report = readAsFiles({packed.first(packed.size() / 2)});
        QVERIFY(report->wasted > 100 && report->wasted < 500);
        QCOMPARE(report->skippedLines, 1);
    }

    void limitsTheEntryAndNotTheEnvelope()
    {
        const QByteArray huge = "{\"a\":\"" + QByteArray(io::Layout::largestLogEntry, 'x') + "\"},";
        const auto report
            = readAsFiles({R"({"items":[)" + huge + asLines(mixedEvents()).trimmed().replace('\n', ',') + "]}"});
        QCOMPARE(describeRanking(report), mixedRanking);
        QVERIFY(report->notes.at(0).startsWith("Skipped 1 entry over 16 MiB in "));
    }

    void givesUpOnAStreamThatHoldsNoMoreEvents()
    {
        const QByteArray events = asLines(mixedEvents());
        const QByteArray text = QByteArray(1023, 'x').append('\n').repeated(1024);
        audit::LogReader reader(standardCatalogue(), 4 * text.size());
        int blocks = 0;
        const io::Blocks bomb = [&]() -> Result<QByteArrayView> {
            ++blocks;
            if (blocks == 40)
                return QByteArrayView();
            return QByteArrayView(blocks <= 20 && blocks % 4 == 0 ? events : text);
        };
        const Result<> read = reader.read({u"bomb"_s, false, bomb});
        QVERIFY(!read && read.error().detail.contains("limit of 4 MiB without an audit event"));
        QCOMPARE(blocks, 25);
    }

    void refusal_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("cause");
        const auto refused = [](const char* name, const QByteArray& bytes, const char* cause) {
            QTest::newRow(name) << bytes << cause;
        };
        refused("empty", "", "it is empty");
        refused("an empty list", R"({"kind":"EventList","items":[]})", "it is empty");
        refused("YAML", "apiVersion: audit.k8s.io/v1\nkind: Policy\n", "it holds no audit event");
        refused("text", "hello\n", "it is not JSON");
        refused("core events", R"({"items":[{"kind":"Event","apiVersion":"v1","message":"Pulled"}]})",
                "holds no audit event");
        refused("half an event", "{\"kind\":\"Event\",\"verb\":\"pa", "1 entry that is cut off");
        refused("legacy", R"(2025-03-01T10:00:00Z AUDIT: id="a1" stage="ResponseComplete" method="patch")",
                "legacy audit format");
        refused("binary", "audit.log" + QByteArray(503, '\0') + asLines(mixedEvents()), "binary data");
        const QByteArray tar = archiveOf({{"audit.log", asLines(mixedEvents())}}, "tar");
        refused("half an archive", tar.first(2000), "the archive is cut off");
        refused("gzip in gzip", gzipped(gzipped(QByteArray(70 << 20, ' '))), "limit of 250 times its size");
        QByteArray deep = "{}";
        for (int level = 0; level <= io::Files::deepestPacking; ++level)
            deep = gzipped(deep);
        refused("packed too often", deep, "limit of 6 levels");
        QByteArray damaged = gzipped(asLines(mixedEvents()));
        damaged[damaged.size() - 6] = char(~damaged[damaged.size() - 6]);
        refused("a wrong checksum", damaged, "gzip data is damaged");
    }
    void refusal()
    {
        QFETCH(QByteArray, bytes);
        QFETCH(QString, cause);
        const auto report = readAsFiles({bytes});
        QVERIFY(report.failedWith(Error::Kind::Input));
        const QString message = report.error().message();
        QVERIFY2(message.contains("0.log") && message.contains(cause), qPrintable(message));
    }

    void namesTheBadFileAmongGoodOnes()
    {
        QVERIFY(describeRanking(readAsFiles({asLines(mixedEvents()), "hello"}))
                    .contains("1.log: not an audit log: it is not JSON"));
        QCOMPARE(describeRanking(readAuditLogs(standardCatalogue(), {"no-such.log"})),
                 "reading no-such.log: No such file or directory");
        QVERIFY(describeRanking(readAuditLogs(standardCatalogue(), {QTemporaryDir().path()}))
                    .endsWith("it is a folder with no files"));
    }

    void reportsProgressAndCancels()
    {
        const QByteArray bytes = asLines(emptyPatches(2000));
        QList<qint64> steps;
        QVERIFY(readAsFiles({bytes, bytes}, [&](const AuditProgress& progress) {
            steps.append(progress.bytesRead);
            return progress.bytesTotal == 2 * bytes.size();
        }));
        QVERIFY(steps.size() > 4 && std::ranges::is_sorted(steps));
        QCOMPARE(steps.last(), 2 * bytes.size());

        int calls = 0;
        QVERIFY(
            readAsFiles({bytes}, [&](const AuditProgress&) { return ++calls < 2; }).failedWith(Error::Kind::Cancelled));
        QCOMPARE(calls, 2);
    }
};

TIDEWATCH_TEST(TestAuditFormats)
#include "formats_test.moc"

#include "tests/audit/logs.h"

#include "core/operators/catalogue.h"

#include <QDateTime>
#include <QJsonDocument>
#include <QTemporaryDir>

#include <QTimeZone>
#include <zlib.h>

namespace tidewatch::testing {
namespace {

QString auditTimestamp(Duration at)
{
    const QDateTime start({2025, 3, 1}, {10, 0}, QTimeZone::utc());
    return start.addMSecs(at.count()).toString(u"yyyy-MM-ddTHH:mm:ss.zzz") + "100Z";
}

} // namespace

AuditEvent::AuditEvent(Duration at)
{
    static int serial = 0;
    json = {{"kind", "Event"},
            {"apiVersion", "audit.k8s.io/v1"},
            {"level", "Metadata"},
            {"auditID", u"0a1b2c3d-0000-4000-8000-%1"_s.arg(++serial, 12, 10, QChar(u'0'))},
            {"stage", "ResponseComplete"},
            {"verb", "patch"},
            {"requestURI", "/api/v1/namespaces/shop/services/db"},
            {"userAgent", "tuner/v1.2"},
            {"objectRef", QJsonObject{{"resource", "services"}, {"namespace", "shop"}, {"name", "db"}}},
            {"requestReceivedTimestamp", auditTimestamp(at)},
            {"stageTimestamp", auditTimestamp(at + 4ms)}};
    by("tuner").code(200);
}

AuditEvent& AuditEvent::set(const QString& key, const QJsonValue& value)
{
    json.insert(key, value);
    return *this;
}

AuditEvent& AuditEvent::verb(const char* verb)
{
    return set("verb", verb);
}

AuditEvent& AuditEvent::by(const char* user)
{
    return set("user", QJsonObject{{"username", user}, {"groups", QJsonArray{"system:authenticated"}}});
}

AuditEvent& AuditEvent::on(const char* key, const char* value)
{
    QJsonObject object = json["objectRef"].toObject();
    object.insert(key, value);
    return set("objectRef", object);
}

AuditEvent& AuditEvent::code(int code)
{
    return set("responseStatus", QJsonObject{{"code", code}});
}

AuditEvent& AuditEvent::body(const char* json)
{
    return set("level", "Request").set("requestObject", QJsonDocument::fromJson('[' + QByteArray(json) + ']')[0]);
}

AuditEvent& AuditEvent::update(int sentVersion)
{
    return verb("update").on("resourceVersion", QByteArray::number(sentVersion).constData());
}

AuditEvent& AuditEvent::returns(int version, const char* uid)
{
    const QJsonObject metadata{{"uid", uid}, {"resourceVersion", QString::number(version)}};
    return set("level", "RequestResponse")
        .set("responseObject", QJsonObject{{"kind", "Service"}, {"metadata", metadata}});
}

AuditEvents everyMinute(int count, const std::function<void(AuditEvent&, int)>& shape)
{
    AuditEvents events;
    for (int index = 0; index < count; ++index)
        shape(events.emplace_back(1min * index), index);
    return events;
}

AuditEvents emptyPatches(int count)
{
    return everyMinute(count, [](AuditEvent& event, int) { event.body("{}"); });
}

QByteArray compactJson(const QJsonObject& object)
{
    return QJsonDocument(object).toJson(QJsonDocument::Compact);
}

QByteArray asLines(const AuditEvents& events)
{
    QByteArray lines;
    for (const AuditEvent& event : events)
        lines += compactJson(event.json) + '\n';
    return lines;
}

QByteArray gzipped(const QByteArray& bytes)
{
    const QTemporaryDir folder;
    QFile file(folder.filePath("packed"));
    gzFile packed = gzopen(qPrintable(file.fileName()), "wb");
    gzwrite(packed, bytes.constData(), unsigned(bytes.size()));
    gzclose(packed);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

QString saveFile(const QString& path, const QByteArray& content)
{
    QFile file(path);
    if (!file.open(QIODevice::WriteOnly) || file.write(content) != content.size())
        qFatal("cannot write %s", qPrintable(path));
    return path;
}

Result<AuditReport> readAsFiles(const QByteArrayList& contents, const AuditProgressCallback& progress)
{
    const QTemporaryDir folder;
    QStringList paths;
    for (const QByteArray& content : contents)
        paths.append(saveFile(folder.filePath(u"%1.log"_s.arg(paths.size())), content));
    return readAuditLogs(standardCatalogue(), paths, progress);
}

QString describeRanking(const Result<AuditReport>& report)
{
    if (!report)
        return report.error().message();
    QStringList rows;
    for (const Finding& finding : report->findings) {
        rows.append(QStringList{finding.writers.value(0).name, toString(finding.verdict), finding.object.kind,
                                finding.object.path(), QString::number(finding.count)}
                        .join(u' '));
    }
    return rows.isEmpty() ? u"none"_s : rows.join("; ");
}

} // namespace tidewatch::testing

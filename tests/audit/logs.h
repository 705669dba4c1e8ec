#pragma once

#include "core/audit/audit.h"

#include <QJsonArray>
#include <QJsonObject>

namespace tidewatch::testing {

/// One audit event: by default a successful patch of Service shop/db by `tuner`, at level Metadata.
class AuditEvent {
public:
    /// Received that long after 2025-03-01T10:00:00Z, and answered 4 ms later. Each event gets its own audit ID.
    explicit AuditEvent(Duration at = 0ms);

    AuditEvent& set(const QString& key, const QJsonValue& value);
    AuditEvent& verb(const char* verb);
    AuditEvent& by(const char* user);
    AuditEvent& on(const char* key, const char* value); ///< a field of objectRef
    AuditEvent& code(int code);
    AuditEvent& body(const char* json);
    AuditEvent& update(int sentVersion);
    AuditEvent& returns(int version, const char* uid = "u1");

    QJsonObject json;
};

using AuditEvents = QList<AuditEvent>;

/// `count` events, a minute apart, each shaped by `shape(event, index)`.
AuditEvents everyMinute(int count, const std::function<void(AuditEvent&, int)>& shape);
AuditEvents emptyPatches(int count);

QByteArray compactJson(const QJsonObject& object);
QByteArray asLines(const AuditEvents& events);
QByteArray gzipped(const QByteArray& bytes);

/// Returns the path.
QString saveFile(const QString& path, const QByteArray& content);
/// Reads each as a file of its own, named 0.log, 1.log and so on.
Result<AuditReport> readAsFiles(const QByteArrayList& contents, const AuditProgressCallback& progress = {});
/// "tuner empty-patch Service shop/db 3; ...", "none", or the error.
QString describeRanking(const Result<AuditReport>& report);

} // namespace tidewatch::testing

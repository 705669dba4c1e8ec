#include "app/plugin/command.h"
#include "app/plugin/console.h"
#include "core/audit/audit.h"
#include "core/base/text.h"
#include "core/operators/catalogue.h"
#include "core/report/report.h"

#include <QDeadlineTimer>
#include <QJsonArray>
#include <QLocale>

#include <unistd.h>

namespace tidewatch::plugin {
namespace {

/// A read that takes more than a moment shows its progress on a terminal, on a line that is then erased.
Result<AuditReport> readShowingProgress(const QStringList& paths)
{
    if (isatty(STDERR_FILENO) == 0)
        return readAuditLogs(standardCatalogue(), paths);
    int width = 0;
    const auto show = [&width](const QString& text) {
        width = std::max(width, int(text.size()));
        if (width > 0)
            std::fprintf(stderr, "\r%-*s\r", width, qPrintable(text));
    };
    QDeadlineTimer next(500ms);
    Result<AuditReport> report = readAuditLogs(standardCatalogue(), paths, [&](const AuditProgress& progress) {
        if (next.hasExpired()) {
            const auto size = [](qint64 bytes) { return QLocale::c().formattedDataSize(bytes, 1); };
            show("Read " + size(progress.bytesRead)
                 + (progress.bytesTotal > 0 ? " of " + size(progress.bytesTotal) : QString()));
            next.setRemainingTime(100ms);
        }
        return true;
    });
    show({});
    return report;
}

void printWasteOfUser(const UserWrites& user, const QList<Finding>& findings)
{
    QList<Line> rows;
    QStringList advice;
    for (const Finding& finding : findings) {
        const auto* detail = finding.detailAs<WasteDetail>();
        rows.append({"  " + QString::number(finding.count), describeShare(detail->share), toString(finding.verdict),
                     finding.object.describe(), detail->describePeriod(), detail->sampleAuditId, detail->userAgent});
        advice.append(toString(finding.verdict) + ": " + finding.advice);
    }
    out().print();
    out().print({{user.name, Style::Yellow},
                 u"  wasted %1 of its %2"_s.arg(describeShare(user.share()), counted(user.writes, u"write"_s))});
    out().table({"  WASTED", "SHARE", "VERDICT", "OBJECT", "PERIOD", "SAMPLE AUDIT ID", "USER AGENT"}, rows);
    advice.removeDuplicates();
    for (const QString& sentence : std::as_const(advice))
        out().paragraph("  ", sentence);
}

void printWastedWrites(const AuditReport& report)
{
    out().paragraph("", report.summary());
    qsizetype first = 0;
    for (const UserWrites& user : report.users) {
        if (user.objects > 0)
            printWasteOfUser(user, report.findings.sliced(first, user.objects));
        first += user.objects;
    }
    if (!report.notes.isEmpty())
        out().print();
    for (const QString& note : report.notes)
        out().paragraph({"note: ", Style::Blue}, note);
}

QJsonObject wasteJson(const Finding& finding)
{
    const auto* detail = finding.detailAs<WasteDetail>();
    QJsonObject json = toJson(finding);
    json["share"] = detail->share;
    json["periodSeconds"] = detail->period ? std::chrono::duration<double>(*detail->period).count() : QJsonValue();
    json["userAgent"] = detail->userAgent;
    json["sampleAuditId"] = detail->sampleAuditId;
    return json;
}

QJsonObject auditJson(const AuditReport& report)
{
    QJsonArray findings;
    for (const Finding& finding : report.findings)
        findings.append(wasteJson(finding));
    QJsonArray users;
    for (const UserWrites& user : report.users)
        users.append(QJsonObject{{"name", user.name}, {"writes", user.writes}, {"wasted", user.wasted}});

    QJsonObject json = toJson(Reports());
    json["findings"] = findings;
    json["audit"] = QJsonObject{{"events", report.events},
                                {"writes", report.writes},
                                {"wasted", report.wasted},
                                {"duplicates", report.duplicates},
                                {"skippedLines", report.skippedLines},
                                {"users", users},
                                {"notes", QJsonArray::fromStringList(report.notes)}};
    return json;
}

Exit runAudit(const Invocation& invocation)
{
    const Result<AuditReport> report = readShowingProgress(invocation.arguments);
    if (!report)
        return fail(report.error());
    if (invocation.output == Output::Table)
        printWastedWrites(*report);
    else
        out().json(auditJson(*report));
    return Exit::Ok;
}

} // namespace

Command auditCommand()
{
    return {.name = "audit",
            .syntax = "FILE...",
            .summary = "Rank who wastes how many writes on what, from an API server's audit log. It needs no cluster.",
            .examples = "  # Read a log and its rotated files\n"
                        "  kubectl tidewatch audit audit.log audit-*.log.gz\n"
                        "  # Read standard input\n"
                        "  ssh control-plane cat /var/log/kubernetes/audit.log | kubectl tidewatch audit -",
            .run = runAudit};
}

} // namespace tidewatch::plugin

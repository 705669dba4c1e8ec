#include "app/plugin/command.h"
#include "app/plugin/console.h"
#include "core/audit/audit.h"
#include "core/report/report.h"

namespace tidewatch::plugin {
namespace {

void printWastedWrites(const AuditReport& report)
{
    out().paragraph("", report.summary());
    for (const UserWrites& user : report.users) {
        QList<Line> rows;
        QStringList advice;
        for (const Finding& finding : report.findings) {
            const auto* detail = finding.detailAs<WasteDetail>();
            if (finding.writers.value(0).name != user.name || !detail)
                continue;
            rows.append({"  " + QString::number(finding.count), toString(finding.verdict),
                         finding.object.kind + u' ' + finding.object.path(), detail->describePeriod(),
                         detail->userAgent, detail->sampleAuditId});
            advice.append(finding.advice);
        }
        if (rows.isEmpty())
            continue;
        out().print();
        out().print(
            {{user.name, Style::Yellow},
             u"  wasted %1 of %2 writes (%3)"_s.arg(user.wasted).arg(user.writes).arg(describeShare(user.share()))});
        out().table({"  WRITES", "VERDICT", "OBJECT", "PERIOD", "USER AGENT", "SAMPLE AUDIT ID"}, rows);
        advice.removeDuplicates();
        for (const QString& sentence : std::as_const(advice))
            out().paragraph("  ", sentence);
    }
    if (!report.notes.isEmpty())
        out().print();
    for (const QString& note : report.notes)
        out().paragraph({"note: ", Style::Blue}, note);
}

Exit audit(const Invocation& invocation)
{
    const Result<AuditReport> report = readAuditLogs(invocation.arguments);
    if (!report)
        return fail(report.error());
    if (invocation.output == Output::Table) {
        printWastedWrites(*report);
        return Exit::Ok;
    }
    QJsonObject json = toJson(Report{.findings = report->findings});
    json["audit"] = QJsonObject{{"events", report->events},
                                {"writes", report->writes},
                                {"wasted", report->wasted},
                                {"duplicates", report->duplicates},
                                {"skippedLines", report->skippedLines},
                                {"notes", QJsonArray::fromStringList(report->notes)}};
    out().json(json);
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
            .run = audit};
}

} // namespace tidewatch::plugin

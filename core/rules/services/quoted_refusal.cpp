#include "core/domain/cluster_summary.h"
#include "core/domain/rule.h"
#include "core/mirror/records/service.h"
#include "core/rules/services/service_diff.h"

#include <QRegularExpression>

#include <algorithm>

namespace tidewatch::services {
namespace {

struct QuotedRefusal {
    QString service;
    QString message; ///< the whole of what the status says there
    QString cause;   ///< the API server's words
};

void collectRefusals(const JsonView& value, qint64 generation, QMap<QString, QuotedRefusal>& refusals)
{
    // A conflict is no refusal: the next try gets through.
    static const QRegularExpression refusal(
        uR"re((?:Service|services) "([a-z0-9-]+)" is (?:invalid|forbidden): (.+))re"_s);
    if (value.utf8().find("ervice") != std::string_view::npos) {
        if (const QRegularExpressionMatch match = refusal.match(value.text()); match.hasMatch())
            refusals.insert(match.captured(1), {match.captured(1), value.text(), match.captured(2)});
    }
    // What it said of an earlier spec may have been mended since.
    if (value["observedGeneration"].integer() > 0 && value["observedGeneration"].integer() < generation
        && value["type"])
        return;
    for (const JsonView& item : value.items())
        collectRefusals(item, generation, refusals);
    for (const JsonView::Member& member : value.members())
        collectRefusals(member.value, generation, refusals);
}

QList<QuotedRefusal> refusalsQuotedBy(const Object& database)
{
    const QByteArray bytes = database.json.unpacked();
    if (!bytes.contains("\\\" is "))
        return {};
    JsonParser parser;
    const Result<JsonView> json = parser.parse(bytes);
    QMap<QString, QuotedRefusal> refusals;
    collectRefusals(json ? (*json)["status"] : JsonView(), database.generation, refusals);
    return refusals.values();
}

const Service* holderOfRefusedPort(const Snapshot& snapshot, const QString& cause)
{
    static const QRegularExpression taken(uR"(Invalid value: (\d+): provided port is already allocated)"_s);
    const int port = taken.match(cause).captured(1).toInt();
    return port > 0 ? holderOfNodePort(snapshot, port) : nullptr;
}

Finding refusalFinding(const RuleInput& input, PartReport& report, const ObjectRef& database,
                       const QuotedRefusal& refusal)
{
    const auto* service = input.snapshot.find<Service>(database.ns, refusal.service);
    const QString owner = database.kind + u' ' + database.name;
    Finding finding{
        .rule = Rule::ServiceBlocked,
        .verdict = Verdict::Blocked,
        .severity = Severity::Critical,
        .object = service ? service->ref() : ObjectRef{u"Service"_s, database.ns, refusal.service},
        .summary = u"The server refuses the operator's write of Service %1: %2"_s.arg(refusal.service, refusal.cause),
        .evidence = {u"The status of %1 says: %2"_s.arg(owner, refusal.message),
                     u"An operator ends its sync at such an error, so other changes to the database may be waiting."_s},
        .advice = u"Change what %1 asks of this Service to what the server accepts. Do not delete the Service: that "
                  "changes its addresses."_s.arg(owner),
        .related = {database},
        .detail = service ? diffOf(report, *service) : nullptr};
    if (const Service* holder = holderOfRefusedPort(input.snapshot, refusal.cause); holder && holder != service) {
        finding.evidence << u"Service %1 holds that node port."_s.arg(holder->ref().path());
        finding.advice
            = u"Choose another node port in %1, or free this one in Service %2."_s.arg(owner, holder->ref().path());
        finding.related << holder->ref();
        report.recheckAt(input.now + 10s); // the port can be freed in any namespace
    }
    return finding;
}

/// Covers the operators whose next write cannot be worked out, and the refusals that only a webhook or a quota knows.
void findQuotedRefusals(const RuleInput& input, PartReport& report)
{
    for (const std::shared_ptr<const ClusterSummary>& cluster : std::as_const(report.clusters)) {
        const ObjectPtr database = input.snapshot.find(cluster->object);
        for (const QuotedRefusal& refusal : database ? refusalsQuotedBy(*database) : QList<QuotedRefusal>()) {
            const Finding quoted = refusalFinding(input, report, cluster->object, refusal);
            const auto known = std::ranges::find(report.findings, quoted.link(), &Finding::link);
            if (known == report.findings.end())
                report.findings.append(quoted);
            else if (known->verdict == Verdict::Blocked)
                known->evidence << quoted.evidence.first();
            else
                *known = quoted;
        }
    }
}

const DeclaredRule quotedRefusals({.run = findQuotedRefusals,
                                   .gives = {Rule::ServiceBlocked},
                                   .reads = {Kind::Service},
                                   .topics = {Topic::Services},
                                   .stage = RuleStage::Effects});

} // namespace
} // namespace tidewatch::services

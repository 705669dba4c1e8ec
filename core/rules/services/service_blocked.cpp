#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/domain/deployer.h"
#include "core/rules/services/verdicts.h"

namespace tidewatch::services {
namespace {

QString describeConflict(const FieldDiff& row, const Baseline& baseline)
{
    const QString path = row.field.path();
    const QString live = spokenValue(row.field, row.live);
    const QString wanted = spokenValue(row.field, row.desired);
    if (row.live.isUndefined())
        return u"%1 sets %2 to %3, and it can be set only when a load balancer is made."_s.arg(
            capitalized(baseline.title), path, wanted);
    if (row.desired.isUndefined())
        return u"%1 is %2 and may not change. The operator's update leaves it out, which would remove it."_s.arg(path,
                                                                                                                 live);
    return u"%1 is %2 and may not change, but %3 sets it to %4."_s.arg(path, live, baseline.title, wanted);
}

QString describeDryRun(const UpdateAnswer& answer)
{
    return answer.kind == UpdateAnswer::Kind::Refused
        ? "The server refused a dry run of that update: " + answer.message
        : "A dry run of that update proved nothing either way: " + answer.message;
}

void advise(Finding& finding, const Inspection& inspection)
{
    const Baseline& baseline = *inspection.baseline;
    if (baseline.isOperator()) {
        finding.advice = u"%1 has no setting for this. Only a new Service can have the value that it wants, and "
                         "making one changes the address that clients use."_s.arg(baseline.title);
    } else {
        const std::optional<Deployer> deployer = deployerOf(*inspection.service);
        finding.advice = u"Put the live value in %1, or leave the field out. Do not delete the Service to change it: "
                         "that changes its addresses, and can destroy its load balancer."_s.arg(
                             deployer ? deployer->title() : u"the manifest"_s);
    }
}

std::optional<Finding> judgeTakenPort(const Inspection& inspection)
{
    const Baseline& baseline = *inspection.baseline;
    const WantedNodePort* taken = firstWhere(inspection.wantedPorts, &WantedNodePort::holder);
    if (!taken)
        return std::nullopt;
    const bool now = baseline.idle.isEmpty();
    const QString port = QString::number(taken->number);
    const QString holder = taken->holder->ref().path();
    const FieldDiff row{
        .field = taken->field, .desired = taken->number, .live = valueOf(fieldsOf(inspection.live), taken->field)};
    Finding finding = findingAbout(inspection, Rule::ServiceBlocked, now ? Verdict::Blocked : Verdict::Latent,
                                   now ? Severity::Critical : Severity::Warning, {row});
    finding.summary
        = u"The server %1 update of Service %2 by the operator, because Service %3 holds node port %4."_s.arg(
            now ? u"refuses every"_s : u"will refuse the next"_s, inspection.service->name, holder, port);
    finding.evidence << u"%1 sets %2 to %3. A node port belongs to one Service in the whole cluster."_s.arg(
        baseline.title, taken->field.path(), port);
    if (!now)
        finding.evidence << u"Nothing is sent for now, because %1."_s.arg(baseline.idle);
    finding.advice = u"Choose another node port in %1, or free this one in Service %2. The operator then carries out "
                     "all that waits."_s.arg(baseline.title, holder);
    finding.related << taken->holder->ref();
    return finding;
}

} // namespace

std::optional<Finding> judgeBlocked(const Inspection& inspection)
{
    const FieldDiffs refused = inspection.fields(Difference::Immutable);
    if (refused.isEmpty())
        return judgeTakenPort(inspection);
    const Baseline& baseline = *inspection.baseline;
    const Service& service = *inspection.service;
    const bool now = baseline.writeDue && baseline.idle.isEmpty();

    Finding finding = findingAbout(inspection, Rule::ServiceBlocked, now ? Verdict::Blocked : Verdict::Latent,
                                   now ? Severity::Critical : Severity::Warning, refused);
    const QString writer = baseline.isOperator()    ? u"the operator"_s
        : baseline.source == Baseline::Source::Helm ? u"Helm"_s
                                                    : u"kubectl apply"_s;
    finding.summary
        = (now ? u"The server refuses every update of Service %1 by %2, because %3 may not change."_s
               : u"The server will refuse the next update of Service %1 by %2, because %3 may not change."_s)
              .arg(service.name, writer, listFields(refused));
    for (const FieldDiff& row : refused)
        finding.evidence << describeConflict(row, baseline);
    if (inspection.answered)
        finding.evidence << describeDryRun(*inspection.answered);
    if (!baseline.idle.isEmpty())
        finding.evidence << u"Nothing is sent for now, because %1."_s.arg(baseline.idle);
    else if (!now && baseline.isOperator())
        finding.evidence << u"No update is due now. Any change to the Service's settings, labels or annotations makes "
                            "one due."_s;
    finding.evidence << baseline.notes;

    advise(finding, inspection);
    return finding;
}

} // namespace tidewatch::services

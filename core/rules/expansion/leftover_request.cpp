#include "core/domain/operator.h"
#include "core/domain/roster.h"
#include "core/domain/rule.h"
#include "core/kube/lease.h"

namespace tidewatch {
namespace {

constexpr Duration leaseCheckPeriod = 10s;

struct LeaseAnswer : ProbeAnswer {
    std::optional<bool> held; ///< unset where the Lease cannot be read
};

std::shared_ptr<const ProbeAnswer> interpretLease(const Result<kube::Response>& reply, Time askedAt)
{
    auto answer = std::make_shared<LeaseAnswer>();
    JsonParser parser;
    if (reply.failedWith(Error::Kind::NotFound))
        answer->held = false;
    else if (const Result<JsonView> lease = reply ? parser.parse(reply->body) : reply.error())
        answer->held = kube::heldUntil(*lease) > askedAt;
    return answer;
}

/// Whether a fix is at work on the database: it renews a Lease for as long as it runs. Unset without an answer.
std::optional<bool> isAttended(const RuleInput& input, const Pod& pod, const RestartRequest& request,
                               PartReport& report)
{
    if (request.database.name.isEmpty())
        return std::nullopt;
    const QString key = u"restart-request/%1/lease"_s.arg(pod.name);
    const qint64 period = input.now.time_since_epoch() / leaseCheckPeriod;
    const auto versionIn = [&](qint64 index) { return formatTime(request.expires) + u'/' + QString::number(index); };
    const kube::Request read{.path = kube::collectionPath(kube::leaseResource(), request.database.ns) + u'/'
                                 + kube::leaseName(request.database.name),
                             .doing = "reading the Lease of " + request.database.name};
    report.probes.append({key, versionIn(period), read, [now = input.now](const Result<kube::Response>& reply) {
                              return interpretLease(reply, now);
                          }});
    report.recheckAt(Time((period + 1) * leaseCheckPeriod));

    // The last answer stands while the next is on its way.
    for (const qint64 index : {period, period - 1}) {
        if (const auto answer
            = std::dynamic_pointer_cast<const LeaseAnswer>(input.snapshot.answer(input.ns, key, versionIn(index))))
            return answer->held;
    }
    return std::nullopt;
}

} // namespace

void findLeftoverRequests(const RuleInput& input, PartReport& report)
{
    for (const Pod* pod : input.snapshot.all<Pod>(input.ns)) {
        const std::optional<RestartRequest> request = askOperators(&Operator::restartRequest, input.snapshot, *pod);
        if (!request || pod->deleting)
            continue;
        const bool armed = input.now < request->expires;
        const std::optional<bool> attended = armed ? isAttended(input, *pod, *request, report) : false;
        Finding finding{.rule = Rule::LeftoverHelper,
                        .verdict = Verdict::Abandoned,
                        .severity = Severity::Warning,
                        .object = pod->ref(),
                        .summary = u"A restart request was left behind on pod %1."_s.arg(pod->name),
                        .evidence = {u"It is the annotation %1, and %2 at %3."_s.arg(
                            request->annotation, armed ? u"expires"_s : u"expired"_s, formatTime(request->expires))}};
        finding.offer(Action::WithdrawRestart, u"Withdraw the restart request"_s);
        if (!armed) {
            finding.advice = u"Withdraw it. The operator has not cleared it, and it holds up every other restart."_s;
        } else if (attended == false) {
            finding.evidence.append(
                u"No fix holds the Lease of %1, so none is watching the other members."_s.arg(request->database.name));
            finding.advice = u"Withdraw it. Until it expires, the operator may delete the pod at any moment."_s;
        } else {
            finding.verdict = Verdict::InProgress;
            finding.severity = Severity::Info;
            finding.summary = u"The operator has been asked to restart pod %1."_s.arg(pod->name);
            finding.advice = u"If the fix that asked for it is no longer running, withdraw the request."_s;
        }
        if (armed)
            report.recheckAt(request->expires);
        report.findings.append(finding);
    }
}

} // namespace tidewatch

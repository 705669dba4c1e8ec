#include "core/domain/operator.h"
#include "core/domain/roster.h"
#include "core/domain/rule.h"
#include "core/kube/lease.h"
#include "core/sources/json_answers.h"

namespace tidewatch {
namespace {

QByteArray redactLease(const QByteArray& body, const Masker& masker)
{
    return keepingOnly(body, "spec renewTime leaseDurationSeconds", masker);
}

constexpr Source restartLeases{.name = "restart-lease", .period = 10s, .redact = redactLease};

/// Whether a fix is at work on the database: it renews a Lease for as long as it runs. Unset without an answer.
std::optional<bool> isAttended(const RuleInput& input, const Pod& pod, const RestartRequest& request,
                               PartReport& report)
{
    if (request.database.name.isEmpty())
        return std::nullopt;
    const ObjectRef& database = request.database;
    const TypedKey<Time> key{{&restartLeases, input.ns, pod.name, formatTime(request.expires)}};
    const kube::Request read{.path = kube::collectionPath(kube::leaseResource(), database.ns) + u'/'
                                 + kube::leaseName(database.name),
                             .doing = "reading the Lease of " + database.name};
    report.questions << key.question(database, read, [](const QByteArray& body) {
        return decodeAnswer<Time>(body, "spec",
                                  [](const JsonView& lease) { return kube::heldUntil(lease).value_or(Time()); });
    });
    const Answer<Time> heldUntil = key.in(input.snapshot);
    if (heldUntil.failedWith(Error::Kind::NotFound))
        return false;
    return heldUntil ? std::optional(*heldUntil > heldUntil.time) : std::nullopt;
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

const DeclaredRule
    leftoverRequestRule({.run = findLeftoverRequests, .gives = {Rule::LeftoverHelper}, .reads = {Kind::Pod}});

} // namespace tidewatch

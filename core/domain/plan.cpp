#include "core/domain/plan.h"

namespace tidewatch {

const Finding* PlanInput::finding(Rule rule, const ObjectRef& object) const
{
    const auto found = std::ranges::find_if(findings, [&](const Finding& finding) {
        const ObjectRef& own = finding.object;
        return finding.rule == rule && own.kind == object.kind && own.ns == object.ns && own.name == object.name
            && (object.uid.isEmpty() || own.uid == object.uid);
    });
    return found == findings.end() ? nullptr : &*found;
}

void Plan::require(Consent consent, const QString& reason)
{
    if (const Need need{consent, reason}; !needs.contains(need))
        needs.append(need);
}

QList<Plan::Need> Plan::lackingIn(const ActionRequest& request) const
{
    QList<Need> lacking = needs;
    lacking.removeIf([&](const Need& need) { return steps.isEmpty() || request.*need.consent; });
    return lacking;
}

QList<kube::Write> Plan::writes() const
{
    QList<kube::Write> all;
    for (const Step& step : steps) {
        all.append(step.write);
        if (step.cleanup)
            all.append(step.cleanup->write);
    }
    return all;
}

QString reasonsOf(const QList<Plan::Need>& needs)
{
    QStringList reasons;
    for (const Plan::Need& need : needs)
        reasons.append(need.reason);
    return reasons.join(u' ');
}

Error refusal(const QString& reason, const QString& hint)
{
    return {.kind = Error::Kind::Refused, .detail = reason, .hint = hint};
}

Plan alreadyDone(const QString& result)
{
    return {.result = result};
}

} // namespace tidewatch

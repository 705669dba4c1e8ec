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

Error refusal(const QString& reason, const QString& hint)
{
    return {.kind = Error::Kind::Refused, .detail = reason, .hint = hint};
}

Plan alreadyDone(const QString& result)
{
    return {.result = result};
}

} // namespace tidewatch

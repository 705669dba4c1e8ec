#include "core/actions/expansion/member_restart.h"
#include "core/domain/operator.h"

namespace tidewatch {

Result<Plan> planWithdrawRestart(const PlanInput& input)
{
    const ObjectRef& target = input.request.target;
    if (target.kind != "Pod")
        return refusal(u"withdraw-restart is for the pod that carries the request, not for a %1."_s.arg(target.kind));
    const auto* pod = input.snapshot.find<Pod>(target);
    const auto request = pod ? askOperators(&Operator::restartRequest, input.snapshot, *pod) : std::nullopt;
    if (!request)
        return alreadyDone(u"Pod %1 carries no restart request of Tidewatch's."_s.arg(target.name));
    if (pod->deleting)
        return refusal(u"Pod %1 is already terminating, which cannot be called off."_s.arg(pod->name),
                       u"Its replacement will carry no request."_s);

    const auto isWithdrawn = [ref = pod->ref(), key = request->annotation](const Snapshot& mirror, Time) -> Progress {
        const auto* live = mirror.find<Pod>(ref);
        if (!live || live->deleting)
            return {Progress::State::Failed, u"Pod %1 was deleted all the same."_s.arg(ref.name)};
        if (live->annotations.contains(key))
            return {Progress::State::Waiting, u"Waiting for the request to go."_s};
        return {Progress::State::Done, u"The request is gone."_s};
    };
    const QString title = u"Withdraw the restart request from pod %1"_s.arg(pod->name);
    return Plan{
        .title = title,
        .reads = {Kind::Pod},
        .steps = {{.title = title,
                   .write = expansion::withdrawalFrom(*pod, request->annotation, request->expiryAnnotation),
                   .done = isWithdrawn}},
        .consequences
        = {u"The operator leaves pod %1 running, and lets its leaders come back."_s.arg(pod->name),
           u"If the operator has already begun to flush a store's log backup, it deletes the pod all the same, within 3 minutes."_s},
        .result = u"Pod %1 no longer carries a restart request."_s.arg(pod->name)};
}

} // namespace tidewatch

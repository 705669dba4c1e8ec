#include "core/mirror/records/node.h"

namespace tidewatch {

KindInfo Node::describe()
{
    return {.recorded = "spec.taints", .concernsAll = true};
}

std::shared_ptr<Object> Node::decode(const JsonView& json)
{
    const QList<Condition> conditions = decodeConditions(json["status"]["conditions"]);
    const Condition* ready = findCondition(conditions, u"Ready"_s);
    auto node = std::make_shared<Node>();
    node->ready = ready && ready->isTrue;
    node->readinessChanged = ready ? ready->since : std::nullopt;
    node->cordoned = json["spec"]["unschedulable"].boolean();
    for (const JsonView& taint : json["spec"]["taints"].items()) {
        if (const QString effect = taint["effect"].text(); effect == "NoSchedule"_L1 || effect == "NoExecute"_L1)
            node->taints.append({taint["key"].text(), taint["value"].text(), effect});
    }
    return node;
}

} // namespace tidewatch

#include "core/mirror/records/node.h"

namespace tidewatch {

bool Node::isHeartbeatAfter(const Node& earlier) const
{
    const auto facts = [](const Node& node) {
        return std::tie(node.ready, node.cordoned, node.taints, node.cpu, node.memory, node.labels);
    };
    const auto troubles = [](const Node& node) {
        QStringList words;
        for (const Condition& condition : node.pressures)
            words << condition.type << condition.message;
        if (node.readiness && !node.ready)
            words << node.readiness->type << node.readiness->message;
        return words;
    };
    return facts(*this) == facts(earlier) && troubles(*this) == troubles(earlier);
}

KindInfo Node::describe()
{
    return {.recorded = "spec.taints status.allocatable", .concernsAll = true};
}

std::shared_ptr<Object> Node::decode(const JsonView& json)
{
    const QList<Condition> conditions = decodeConditions(json["status"]["conditions"]);
    const Condition* ready = findCondition(conditions, u"Ready"_s);
    auto node = std::make_shared<Node>();
    node->ready = ready && ready->isTrue;
    if (ready)
        node->readiness = *ready;
    for (const Condition& condition : conditions) {
        if (condition.isTrue && QStringList{"MemoryPressure", "DiskPressure", "PIDPressure"}.contains(condition.type))
            node->pressures.append(condition);
    }
    node->cpu = json["status"]["allocatable"]["cpu"].quantity();
    node->memory = json["status"]["allocatable"]["memory"].quantity();
    node->cordoned = json["spec"]["unschedulable"].boolean();
    for (const JsonView& taint : json["spec"]["taints"].items()) {
        if (const QString effect = taint["effect"].text(); effect == "NoSchedule"_L1 || effect == "NoExecute"_L1)
            node->taints.append({taint["key"].text(), taint["value"].text(), effect});
    }
    return node;
}

} // namespace tidewatch

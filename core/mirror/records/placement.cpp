#include "core/mirror/records/placement.h"

#include "core/base/secrets.h"

#include <algorithm>

namespace tidewatch {
namespace {

QList<Placement::Toleration> decodeTolerations(const JsonView& tolerations)
{
    QList<Placement::Toleration> lasting;
    for (const JsonView& json : tolerations.items()) {
        const QString key = json["key"].text();
        const QString test = json["operator"].text();
        if (json["tolerationSeconds"])
            continue;
        if (test == "Exists"_L1)
            lasting.append({key, std::nullopt, json["effect"].text()});
        else if (!key.isEmpty() && (test.isEmpty() || test == "Equal"_L1))
            lasting.append({key, json["value"].text(), json["effect"].text()});
    }
    return lasting;
}

/// Gt, Lt and what a recording withheld are left out: they must not bar the node that the pod runs on.
QList<LabelRequirement> knownRequirements(const JsonView& expressions)
{
    QList<LabelRequirement> requirements = decodeRequirements(expressions);
    requirements.removeIf([](const LabelRequirement& need) { return need.test == LabelRequirement::Test::Unknown; });
    return requirements;
}

QList<LabelRequirement> requirementsFromMap(const JsonView& labels)
{
    QList<LabelRequirement> requirements;
    for (const JsonView::Member& label : labels.members()) {
        if (const QString value = label.value.text(); !holdsMask(value))
            requirements.append({label.key(), LabelRequirement::Test::In, {value}});
    }
    return requirements;
}

QList<Placement::Aversion> decodeAversions(const JsonView& terms, const QString& ns)
{
    QList<Placement::Aversion> aversions;
    for (const JsonView& term : terms.items()) {
        const JsonView selector = term["labelSelector"];
        const QStringList namespaces = term["namespaces"].texts();
        if (!selector || (!namespaces.isEmpty() && !namespaces.contains(ns) && !term["namespaceSelector"]))
            continue;
        aversions.append({decodeSelector(selector), term["topologyKey"].text()});
    }
    return aversions;
}

/// Init containers run one at a time, before the others.
Quantity podRequestOf(const JsonView& spec, std::string_view resource)
{
    const auto of = [resource](const JsonView& container) {
        return container["resources"]["requests"][resource].quantity().value_or(Quantity());
    };
    Quantity total;
    for (const JsonView& container : spec["containers"].items())
        total += of(container);
    for (const JsonView& container : spec["initContainers"].items())
        total = std::max(total, of(container));
    return total;
}

} // namespace

QList<LabelRequirement> decodeSelector(const JsonView& selector)
{
    return decodeRequirements(selector["matchExpressions"]) + requirementsFromMap(selector["matchLabels"]);
}

bool meetsAll(const QList<LabelRequirement>& requirements, const StringMap& labels)
{
    return std::ranges::all_of(requirements, [&](const LabelRequirement& need) { return need.matches(labels); });
}

std::optional<QString> Placement::barTo(const Node& node) const
{
    const auto tolerates = [this](const Node::Taint& taint) {
        return std::ranges::any_of(tolerations, [&](const Toleration& toleration) {
            return (toleration.key.isEmpty() || toleration.key == taint.key)
                && toleration.value.value_or(taint.value) == taint.value
                && (toleration.effect.isEmpty() || toleration.effect == taint.effect);
        });
    };
    if (node.cordoned && !tolerates({u"node.kubernetes.io/unschedulable"_s, {}, u"NoSchedule"_s}))
        return u"is cordoned"_s;
    if (const auto taint = std::ranges::find_if_not(node.taints, tolerates); taint != node.taints.end())
        return u"has the taint %1:%2, which the pod does not tolerate"_s.arg(taint->key, taint->effect);

    for (const LabelRequirement& need : nodeSelector) {
        if (!need.matches(node.labels))
            return u"lacks the label %1=%2, which the pod selects"_s.arg(need.key, need.values.first());
    }
    const auto isMet = [&node](const NodeTerm& term) {
        return meetsAll(term.labels, node.labels) && meetsAll(term.fields, {{u"metadata.name"_s, node.name}});
    };
    if (!nodeAffinity.isEmpty() && std::ranges::none_of(nodeAffinity, isMet))
        return u"does not meet the pod's node affinity"_s;
    return std::nullopt;
}

Placement Placement::decode(const JsonView& pod)
{
    constexpr std::string_view required = "requiredDuringSchedulingIgnoredDuringExecution";
    const JsonView spec = pod["spec"];
    const auto decodeTerm = [](const JsonView& json) {
        return NodeTerm{knownRequirements(json["matchExpressions"]), knownRequirements(json["matchFields"])};
    };
    return {.tolerations = decodeTolerations(spec["tolerations"]),
            .nodeSelector = requirementsFromMap(spec["nodeSelector"]),
            .nodeAffinity = spec["affinity"]["nodeAffinity"][required]["nodeSelectorTerms"].map(decodeTerm),
            .aversions
            = decodeAversions(spec["affinity"]["podAntiAffinity"][required], pod["metadata"]["namespace"].text()),
            .cpuRequest = podRequestOf(spec, "cpu"),
            .memoryRequest = podRequestOf(spec, "memory")};
}

} // namespace tidewatch

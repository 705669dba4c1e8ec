#pragma once

#include "core/mirror/records/claim.h"
#include "core/mirror/records/node.h"

namespace tidewatch {

/// What a pod's spec demands of its node. Preferences are left out.
struct Placement {
    struct Toleration {
        QString key;                  ///< empty for every key
        std::optional<QString> value; ///< unset for every value
        QString effect;               ///< empty for every effect
    };
    struct NodeTerm {
        QList<LabelRequirement> labels;
        QList<LabelRequirement> fields;
    };
    /// No pod of its namespace that meets `selector` may run on a node with the same value of `topologyKey`.
    struct Aversion {
        QList<LabelRequirement> selector;
        QString topologyKey;
    };

    QList<Toleration> tolerations; ///< those without a time limit
    QList<LabelRequirement> nodeSelector;
    QList<NodeTerm> nodeAffinity; ///< one of them has to be met, if there are any
    QList<Aversion> aversions;
    Quantity cpuRequest; ///< of its containers together; zero if unknown
    Quantity memoryRequest;

    /// Why the node takes no new pod of this spec, whatever else runs there: "is cordoned".
    std::optional<QString> barTo(const Node& node) const;

    static Placement decode(const JsonView& pod);
};

/// From a label selector, with `matchLabels` and `matchExpressions`.
QList<LabelRequirement> decodeSelector(const JsonView& selector);
bool meetsAll(const QList<LabelRequirement>& requirements, const StringMap& labels);

} // namespace tidewatch

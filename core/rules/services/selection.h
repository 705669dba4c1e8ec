#pragma once

#include "core/mirror/records/pod.h"
#include "core/mirror/records/service.h"
#include "core/mirror/records/workload.h"
#include "core/mirror/snapshot.h"

#include <QHash>

namespace tidewatch::services {

/// A pod that a selector would match but for these labels.
struct NearMiss {
    const Pod* pod;
    QStringList keys;
};

/// What the selectors of one namespace match, each at the cost of its rarest label.
class Selection {
public:
    Selection(const Snapshot& snapshot, QString ns);

    /// Without those that have finished.
    QList<const Pod*> podsOf(const Service& service);
    /// The StatefulSets and other workloads whose pods it would select.
    QList<const Object*> workloadsOf(const Service& service);
    /// The StatefulSets whose `serviceName` it is, or whose name is all or the beginning of its own.
    QList<const StatefulSet*> namesakesOf(const Service& service);
    /// The pods that fail by one label, and those of its namesakes. The nearest come first.
    QList<NearMiss> nearMissesOf(const Service& service);

private:
    using Label = std::pair<QString, QString>;
    struct Template {
        const Object* workload;
        const StringMap* labels;
    };

    void indexPods();
    void indexWorkloads();
    /// For each label of the selector the pods that have it, the fewest first.
    QList<QList<const Pod*>> podsByLabel(const StringMap& selector);

    const Snapshot& m_snapshot;
    QString m_ns;
    std::optional<QHash<Label, QList<const Pod*>>> m_pods;
    std::optional<QHash<Label, QList<Template>>> m_templates;
    QMultiHash<QString, const StatefulSet*> m_setsByServiceName;
};

/// Whether a container of the pod declares the port that the Service sends to.
bool declaresTarget(const Pod& pod, const Service::Target& target);

} // namespace tidewatch::services

#include "core/rules/clusters/membership.h"

#include "core/domain/cluster_summary.h"
#include "core/domain/operator.h"

namespace tidewatch {

Membership::Membership(const Snapshot& snapshot, const PartReport& report)
    : m_snapshot(snapshot)
    , m_report(report)
{
    const auto add = [this](const ObjectRef& object, qsizetype index) {
        m_byName.insert(object.name, {&object, index});
    };
    for (qsizetype index = 0; index < report.clusters.size(); ++index) {
        const ClusterSummary& cluster = *report.clusters[index];
        add(cluster.object, index);
        for (const ComponentSummary& component : cluster.components) {
            for (const MemberSummary& member : component.members) {
                if (member.pod)
                    add(*member.pod, index);
                if (member.instance)
                    add(*member.instance, index);
                if (member.lacksPod)
                    m_byWorkload.insert(member.name.section(u'-', 0, -2), index);
                for (const MemberClaim& claim : member.claims)
                    add(claim.object, index);
            }
        }
    }
}

qsizetype Membership::indexOf(const ObjectRef& ref) const
{
    const ObjectPtr service = ref.kind == "Service"_L1 ? m_snapshot.find(ref) : nullptr;
    if (!service) {
        for (const auto& [object, index] : m_byName.values(ref.name)) {
            if (object->kind == ref.kind && object->group == ref.group && object->ns == ref.ns)
                return index;
        }
        return ref.kind.endsWith("Set"_L1) ? m_byWorkload.value(ref.name, -1) : -1;
    }
    for (qsizetype index = 0; index < m_report.clusters.size(); ++index) {
        if (const ClusterSummary& cluster = *m_report.clusters[index];
            cluster.runBy->isServiceOf(*service, cluster.object))
            return index;
    }
    return -1;
}

} // namespace tidewatch

#include "core/rules/clusters/membership.h"

#include "core/operators/cluster_summary.h"
#include "core/operators/kubeblocks/facts.h"
#include "core/operators/tidb_v2/facts.h"

namespace tidewatch {
namespace {

QString membershipKey(const ObjectRef& ref)
{
    return QStringList{ref.group, ref.kind, ref.path()}.join(u'|');
}

bool ownsService(const ClusterSummary& cluster, const Object& service)
{
    if (cluster.operatorType == OperatorType::KubeBlocks)
        return kubeblocks::hasBaseLabels(service) && service.instanceLabel() == cluster.object.name;
    if (cluster.operatorType == OperatorType::TidbV2)
        return tidb_v2::hasBaseLabels(service) && service.labels.value(u"pingcap.com/cluster"_s) == cluster.object.name;
    return service.controller() && service.controller()->uid == cluster.object.uid;
}

} // namespace

Membership::Membership(const Snapshot& snapshot, const PartReport& report)
    : m_snapshot(snapshot)
    , m_report(report)
{
    for (qsizetype index = 0; index < report.clusters.size(); ++index) {
        const ClusterSummary& cluster = *report.clusters[index];
        m_indexes.insert(membershipKey(cluster.object), index);
        for (const ComponentSummary& component : cluster.components) {
            for (const MemberSummary& member : component.members) {
                if (member.pod)
                    m_indexes.insert(membershipKey(*member.pod), index);
                for (const MemberClaim& claim : member.claims)
                    m_indexes.insert(membershipKey(claim.object), index);
            }
        }
    }
}

qsizetype Membership::indexOf(const ObjectRef& ref) const
{
    const ObjectPtr service = ref.kind == "Service"_L1 ? m_snapshot.find(ref) : nullptr;
    if (!service)
        return m_indexes.value(membershipKey(ref), -1);
    for (qsizetype index = 0; index < m_report.clusters.size(); ++index) {
        if (ownsService(*m_report.clusters[index], *service))
            return index;
    }
    return -1;
}

} // namespace tidewatch

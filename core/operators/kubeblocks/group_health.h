#pragma once

#include "core/operators/common/component.h"
#include "core/operators/common/member.h"
#include "core/operators/kubeblocks/facts.h"

#include <QMap>

namespace tidewatch::kubeblocks {

inline constexpr char reportedFaultAdvice[] = "Read the Cluster's conditions and events.";

/// What is read once for a cluster.
struct ClusterSurvey {
    const health::Survey& survey;
    const KubeBlocksCluster& cluster;
    QList<const KubeBlocksOperation*> operations;
    std::optional<QString> doubt;
    QMap<QString, QStringList> podsByGroup;
    QMap<QString, QMap<QString, QStringList>> claimsByGroupAndPod;

    bool statusLags() const
    {
        return cluster.observedGeneration > 0 && cluster.observedGeneration < cluster.generation;
    }
};

QString describeOperation(const KubeBlocksOperation& operation);
/// Judges one component, or one shard.
ComponentSummary readReplicaGroup(const ClusterSurvey& cluster, const ReplicaGroup& group);

} // namespace tidewatch::kubeblocks

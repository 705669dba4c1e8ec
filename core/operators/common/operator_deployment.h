#pragma once

#include "core/mirror/object.h"
#include "core/mirror/snapshot.h"

namespace tidewatch {

/// A Deployment labelled as TiDB Operator or KubeBlocks is, in any namespace: `snapshot.all<OperatorDeployment>()`.
/// Other products use those labels too.
struct OperatorDeployment : Object {
    static constexpr Kind kind = Kind::of<OperatorDeployment>();

    QString image;         ///< of the container `tidb-operator`; empty if there is none
    QStringList arguments; ///< that container's command and arguments
    int readyReplicas = 0;

    static Resource resourceOfAll();
    static KindInfo describe();
    static std::shared_ptr<Object> decode(const JsonView& json);
};

QList<const OperatorDeployment*> deploymentsLabelled(const Snapshot& snapshot, const QString& key,
                                                     const QString& value);

/// Whether an operator with these Deployments is seen to have no ready replica. One that cannot be seen is no evidence
/// either way.
template <typename Deployment>
bool hasNoReadyReplica(const Snapshot& snapshot, const QList<const Deployment*>& deployments)
{
    return !deployments.isEmpty() && snapshot.isKnown(Deployment::kind, {})
        && std::ranges::count(deployments, 0, &Deployment::readyReplicas) == deployments.size();
}

/// Whether this command line of TiDB Operator v1 switches the feature `VolumeReplacing` on.
bool enablesVolumeReplacing(const QStringList& arguments);

} // namespace tidewatch

#pragma once

#include "core/base/cluster_identity.h"
#include "core/kube/kubeconfig.h"
#include "core/preferences/context_marks.h"

namespace tidewatch {

using ClustersByName = QMap<QString, QList<ClusterIdentity>>;

/// As much as a kubeconfig tells.
ClusterIdentity identityOf(const kube::Endpoint& endpoint);

/// Applies the read-only marks to one connection. A mark is set on a name, and holds for the cluster behind it: under
/// its other names, at its other addresses, and after that name is gone from the kubeconfig.
class MarkCheck {
public:
    MarkCheck(kube::ConnectionOptions options, QString context, ClusterIdentity cluster);

    /// Why the marks allow no write just now. Marks that cannot be read allow none to any cluster.
    std::optional<Error> refusal();
    /// Notes, in markedClustersPath(), which clusters the marked names lead to.
    void remember();

private:
    Result<ClustersByName> markedClusters(const ContextMarks& marks);
    QList<ClusterIdentity> clustersCalled(const QString& name);

    kube::ConnectionOptions m_options;
    QString m_context;
    ClusterIdentity m_cluster;
    ClustersByName m_resolved; ///< spares the kubeconfig a parse for each request
};

/// `$XDG_CONFIG_HOME/tidewatch/marked-clusters.json`
QString markedClustersPath();

} // namespace tidewatch

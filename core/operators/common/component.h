#pragma once

#include "core/domain/cluster_summary.h"
#include "core/operators/common/pd_config.h"

// How members add up to a component's health, and components to a cluster's.
namespace tidewatch::health {

/// What a component needs of its members.
enum class Duty {
    Majority, ///< they vote
    Regions,  ///< TiKV: each region has copies on a few of them
    AnyOne,
};

/// What its loss means to the cluster.
enum class Weight {
    Vital,     ///< down or stopped, so is the cluster
    Needed,    ///< down, so is the cluster; it may be stopped by itself
    Auxiliary, ///< down, the cluster is degraded
};

struct Change {
    QString clause; ///< "TiKV is being upgraded to v8.5.2"
    std::optional<ChangeProgress> progress;
};

struct Fault {
    QString clause;
    QString advice; ///< sentences
};

struct ComponentEvidence {
    Duty duty = Duty::AnyOne;
    bool stopped = false;
    std::optional<QString> doubt;   ///< why the status cannot be trusted
    std::optional<Fault> complaint; ///< a fault that no one member shows
    std::optional<Fault> hearsay;   ///< the operator's word for a fault, which counts where nothing else shows one
    std::optional<Change> change;
    int peers = 0; ///< members that other clusters contribute
    int peersUp = 0;
    QStringList abstainers;          ///< members with no vote, and those that have never joined
    int copies = defaultMaxReplicas; ///< of each region
    Time drainDeadline;              ///< a drain that began before this has had time to end, if it had little to move
    QString drainRemedy;             ///< sentences on how to call off a drain
};

/// Fills in health, reason, ready, progress and tolerance. `component` brings its names, members and desired count.
ComponentSummary judgeComponent(ComponentSummary component, const ComponentEvidence& evidence);

/// "TiKV is being created", with its ready members as progress.
Change creationOf(const ComponentSummary& component);
/// An upgrade if a member still runs another version than `version`, else a rolling update.
Change rolloutOf(const ComponentSummary& component, const QString& version, int updated);

/// Collects a cluster's components, and gives the cluster the health of the worst.
class ClusterJudge {
public:
    explicit ClusterJudge(ClusterSummary cluster);

    void add(const ComponentSummary& component, Weight weight);
    /// Something that is true of the cluster as a whole. It counts only if no component is as bad.
    void add(Health health, const QString& reason, const QString& advice = {});
    void note(const QString& sentence);
    ClusterSummary verdict(bool deleting) const;

private:
    ClusterSummary m_cluster;
    bool m_decidedByAuxiliary = false;
};

} // namespace tidewatch::health

#pragma once

#include "core/mirror/object.h"

namespace tidewatch {

struct ClaimTemplate {
    QString name;
    std::optional<Quantity> size;
    std::optional<QString> storageClass;
};
/// Reads both a StatefulSet's form, named in `metadata`, and the one that is named at the top.
ClaimTemplate decodeClaimTemplate(const JsonView& json);
/// What a recording keeps of `volumeClaimTemplates`, and of a pod's spec.
QString claimTemplatePaths();
QString podSpecPaths();

struct ComputeResources {
    /// Zero where it is not set.
    Quantity cpuRequest;
    Quantity memoryRequest;
    Quantity cpuLimit;
    Quantity memoryLimit;

    friend bool operator==(const ComputeResources&, const ComputeResources&) = default;
};
/// From an object with `requests` and `limits`. Unset if one cannot be read, as in a recording that withheld it.
std::optional<ComputeResources> decodeComputeResources(const JsonView& json);

struct ContainerTemplate {
    QString name;
    QString image;
    std::optional<ComputeResources> resources;
};

/// From the spec of a StatefulSet or an InstanceSet. Where a recording withheld the policy, no order is claimed.
bool createsPodsInParallel(const JsonView& spec);
QStringList claimsNamedIn(const JsonView& podSpec);
/// A JSON array of ordinals in an annotation. As for the operator, anything else counts as empty.
QList<int> parseDeleteSlots(const QString& annotation);
/// The lowest `count` integers from `start` on that are not `skipped`.
QList<int> lowestOrdinals(int count, const QList<int>& skipped = {}, int start = 0);

/// Of the group `apps`, or an operator's own variant, which may leave out ordinals.
struct StatefulSet : Object {
    static constexpr Kind kind = Kind::of<StatefulSet>();

    int replicas = 1;
    int firstOrdinal = 0;
    QList<int> deleteSlots;
    StringMap selector;
    StringMap podLabels;
    QString serviceName;
    QList<ClaimTemplate> claimTemplates;
    std::optional<FieldOwner> claimTemplatesOwner;
    std::optional<Time> specWritten;
    QStringList namedClaims; ///< those in its pod template
    QList<ContainerTemplate> containers;
    bool deletesScaledClaims = false;
    bool parallel = false; ///< else it creates a pod only once all before it are Ready

    qint64 observedGeneration = 0;
    int existingReplicas = 0;
    int readyReplicas = 0;
    int updatedReplicas = 0;
    QString currentRevision;
    QString updateRevision;

    QList<int> ordinals() const { return lowestOrdinals(replicas, deleteSlots, firstOrdinal); }

    static KindInfo describe();
    static std::shared_ptr<Object> decode(const JsonView& json);
};

/// Any other holder of a pod template: Deployment, ReplicaSet, ReplicationController, DaemonSet, Job or CronJob.
/// Names repeat between those, so look one up by ObjectRef.
struct Workload : Object {
    static constexpr Kind kind = Kind::of<Workload>();

    StringMap podLabels;
    QStringList namedClaims;
    QString image; ///< of its first container

    static KindInfo describe();
    static std::shared_ptr<Object> decode(const JsonView& json);
};

} // namespace tidewatch

#include "core/rules/services/writers.h"

#include "core/base/lists.h"

namespace tidewatch::services {
namespace {

const std::map<Field, KnownWriter>& knownWriters()
{
    using enum Field::Group;
    using enum KnownWriter::Habit;
    static const std::map<Field, KnownWriter> writers{
        {{Selector, "rollouts-pod-template-hash"}, {"Argo Rollouts", Changes}},
        {{Annotation, "argo-rollouts.argoproj.io/managed-by-rollouts"}, {"Argo Rollouts"}},
        {{Annotation, "argocd.argoproj.io/tracking-id"}, {"Argo CD"}},
        {{Annotation, "cloud.google.com/neg"}, {"GKE", OnlyIfUnset}},
        {{Annotation, "cloud.google.com/neg-status"}, {"GKE", Changes}},
        {{Annotation, "service.kubernetes.io/backend-service"}, {"GKE"}},
        {{Annotation, "service.kubernetes.io/firewall-rule"}, {"GKE"}},
        {{Annotation, "service.kubernetes.io/firewall-rule-for-hc"}, {"GKE"}},
        {{Annotation, "service.kubernetes.io/healthcheck"}, {"GKE"}},
        {{Annotation, "service.kubernetes.io/tcp-forwarding-rule"}, {"GKE"}},
        {{Annotation, "service.kubernetes.io/udp-forwarding-rule"}, {"GKE"}},
        {{Annotation, "field.cattle.io/creatorId"}, {"Rancher"}},
        {{Annotation, "field.cattle.io/publicEndpoints"}, {"Rancher", Changes}},
        {{Annotation, "kube-vip.io/active-endpoint"}, {"kube-vip", Changes}},
        {{Annotation, "kube-vip.io/hwaddr"}, {"kube-vip"}},
        {{Annotation, "kube-vip.io/loadbalancerIPs"}, {"kube-vip", OnlyIfUnset}},
        {{Annotation, "kube-vip.io/requestedIP"}, {"kube-vip"}},
        {{Annotation, "kube-vip.io/vipHost"}, {"kube-vip", Changes}},
        {{Annotation, "kubectl.kubernetes.io/last-applied-configuration"}, {"kubectl", Changes}},
        {{Annotation, "meta.helm.sh/release-name"}, {"Helm"}},
        {{Annotation, "meta.helm.sh/release-namespace"}, {"Helm"}},
        {{Annotation, "metallb.io/ip-allocated-from-pool"}, {"MetalLB"}},
        {{Annotation, "metallb.universe.tf/ip-allocated-from-pool"}, {"MetalLB"}},
        {{Annotation, "pingcap.com/last-applied-configuration"}, {"TiDB Operator", Changes}},
    };
    return writers;
}

bool fieldSetHolds(const QJsonObject& fields, const Field& field)
{
    const QString member = "f:" + field.name;
    switch (field.group) {
    case Field::Group::Spec: return !fields["f:spec"_L1][member].isUndefined();
    case Field::Group::Port: {
        const QString key = uR"(k:{"port":%1,"protocol":"%2"})"_s.arg(QString::number(field.port), field.protocol);
        return !fields["f:spec"_L1]["f:ports"_L1][key][field.isWholePort() ? u"."_s : member].isUndefined();
    }
    case Field::Group::Selector: {
        // The selector is owned whole, except on servers before 1.22.
        const QJsonValue selector = fields["f:spec"_L1]["f:selector"_L1];
        return (selector.isObject() && selector.toObject().isEmpty()) || !selector[member].isUndefined();
    }
    case Field::Group::Label: return !fields["f:metadata"_L1]["f:labels"_L1][member].isUndefined();
    case Field::Group::Annotation: return !fields["f:metadata"_L1]["f:annotations"_L1][member].isUndefined();
    }
    return false;
}

} // namespace

std::optional<KnownWriter> knownWriterOf(const Field& field, const QString& manager)
{
    if (const auto known = knownWriters().find(field); known != knownWriters().end())
        return known->second;
    // It is set at creation, and a webhook's changes are credited to nobody.
    if (field.isSpec("loadBalancerClass"_L1))
        return KnownWriter{manager.isEmpty() ? u"probably a webhook"_s : QString(), KnownWriter::Habit::OnlyIfUnset};
    const bool ofKubeVip = field.isSpec("loadBalancerIP"_L1) || field == Field{Field::Group::Label, "implementation"};
    if (ofKubeVip && manager.startsWith("kube-vip"_L1))
        return KnownWriter{"kube-vip", KnownWriter::Habit::OnlyIfUnset};
    return std::nullopt;
}

Ownership::Ownership(const QJsonObject& service)
{
    for (const QJsonValue entry : service["metadata"_L1]["managedFields"_L1].toArray()) {
        m_entries.append({{entry["manager"_L1].toString(), parseTime(entry["time"_L1].toString())},
                          entry["operation"_L1] == "Apply"_L1,
                          entry["fieldsV1"_L1].toObject()});
    }
    std::ranges::stable_sort(m_entries, [](const Entry& a, const Entry& b) { return a.owner.time > b.owner.time; });
}

FieldOwner Ownership::ownerOf(const Field& field) const
{
    const Entry* found = firstWhere(m_entries, [&](const Entry& entry) { return fieldSetHolds(entry.fields, field); });
    return found ? found->owner : FieldOwner();
}

QList<FieldOwner> Ownership::appliersOf(const Field& field) const
{
    QList<FieldOwner> appliers;
    for (const Entry& entry : m_entries) {
        if (entry.applied && fieldSetHolds(entry.fields, field))
            appliers.append(entry.owner);
    }
    return appliers;
}

} // namespace tidewatch::services

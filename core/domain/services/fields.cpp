#include "core/domain/services/fields.h"

#include "core/base/lists.h"

#include <QJsonArray>

namespace tidewatch::services {
namespace {

bool isOfType(const QJsonObject& spec, QLatin1StringView type)
{
    const auto found = spec.constFind("type"_L1);
    return found != spec.constEnd() && found->toString() == type;
}

bool isLoadBalancer(const QJsonObject& spec)
{
    return isOfType(spec, "LoadBalancer"_L1);
}

bool hasNodePorts(const QJsonObject& spec)
{
    return isLoadBalancer(spec) || isOfType(spec, "NodePort"_L1);
}

bool hasAddress(const QJsonObject& spec)
{
    return !isOfType(spec, "ExternalName"_L1);
}

bool isHeadless(const QJsonObject& spec)
{
    return spec["clusterIP"_L1] == "None"_L1;
}

bool hasHealthCheck(const QJsonObject& spec)
{
    return isLoadBalancer(spec) && spec["externalTrafficPolicy"_L1] == "Local"_L1;
}

bool takesOutsideTraffic(const QJsonObject& spec)
{
    return hasNodePorts(spec) || (hasAddress(spec) && !spec["externalIPs"_L1].toArray().isEmpty());
}

bool hasAffinity(const QJsonObject& spec)
{
    return spec["sessionAffinity"_L1] == "ClientIP"_L1;
}

bool anyService(const QJsonObject&)
{
    return true;
}

struct SpecField {
    QString name;
    bool (*appliesTo)(const QJsonObject& spec);
    QJsonValue byDefault = QJsonValue::Undefined;
};

const QList<SpecField>& specFields()
{
    static const QList<SpecField> fields{
        {u"allocateLoadBalancerNodePorts"_s, isLoadBalancer, true},
        {u"clusterIP"_s, hasAddress},
        {u"clusterIPs"_s, hasAddress},
        {u"externalIPs"_s, anyService},
        {u"externalName"_s, anyService},
        {u"externalTrafficPolicy"_s, takesOutsideTraffic, u"Cluster"_s},
        {u"healthCheckNodePort"_s, hasHealthCheck},
        {u"internalTrafficPolicy"_s, hasAddress, u"Cluster"_s},
        {u"ipFamilies"_s, hasAddress},
        {u"ipFamilyPolicy"_s, hasAddress, u"SingleStack"_s},
        {u"loadBalancerClass"_s, isLoadBalancer},
        {u"loadBalancerIP"_s, anyService},
        {u"loadBalancerSourceRanges"_s, anyService},
        {u"publishNotReadyAddresses"_s, anyService},
        {u"sessionAffinity"_s, anyService, u"None"_s},
        {u"sessionAffinityConfig"_s, hasAffinity, QJsonObject{{"clientIP", QJsonObject{{"timeoutSeconds", 10800}}}}},
        {u"trafficDistribution"_s, anyService},
        {u"type"_s, anyService, u"ClusterIP"_s},
    };
    return fields;
}

bool isSet(const QJsonValue& value)
{
    switch (value.type()) {
    case QJsonValue::Bool: return value.toBool();
    case QJsonValue::Double: return value.toDouble() != 0;
    case QJsonValue::String: return !value.toString().isEmpty();
    case QJsonValue::Array: return !value.toArray().isEmpty();
    case QJsonValue::Object: {
        const QJsonObject members = value.toObject();
        return std::any_of(members.begin(), members.end(), [](const QJsonValue& member) { return isSet(member); });
    }
    default: return false;
    }
}

void addSpecFields(Fields& fields, const QJsonObject& spec)
{
    for (auto member = spec.begin(); member != spec.end(); ++member) {
        const SpecField* known = firstWith(specFields(), &SpecField::name, member.key());
        if (!known)
            continue;
        // False is a choice only where the default is true.
        const QJsonValue value = member.value();
        if ((isSet(value) || (value.isBool() && known->byDefault.toBool())) && known->appliesTo(spec))
            fields.emplace(Field{Field::Group::Spec, known->name}, value);
    }
}

void addKeys(Fields& fields, Field::Group group, const StringMap& map)
{
    for (const StringMap::EntryPtr& entry : map)
        fields.emplace(Field{group, entry->key}, entry->value);
}

void addPorts(Fields& fields, const QJsonObject& spec)
{
    for (const QJsonValue entry : spec["ports"_L1].toArray()) {
        QJsonObject port = entry.toObject();
        if (!hasNodePorts(spec))
            port.remove("nodePort"_L1);
        if (!fields.emplace(Field::ofPort(port), port).second)
            continue;
        for (const QString& name : {u"name"_s, u"targetPort"_s, u"nodePort"_s, u"appProtocol"_s}) {
            if (isSet(port.value(name)))
                fields.emplace(Field::ofPort(port, name), port.value(name));
        }
    }
}

Fields withoutDefaults(const QJsonObject& spec)
{
    Fields fields = fieldsOf({.spec = spec});
    for (auto& [field, value] : fields) {
        if (field.isWholePort())
            value = true;
    }
    std::erase_if(fields, [&](const auto& entry) { return entry.second == defaultOf(entry.first, spec); });
    return fields;
}

} // namespace

Shape Shape::of(const QJsonObject& service)
{
    const QJsonValue metadata = service["metadata"_L1];
    return {toStringMap(metadata["labels"_L1]), toStringMap(metadata["annotations"_L1]), service["spec"_L1].toObject()};
}

QJsonObject Shape::writtenOver(QJsonObject service) const
{
    QJsonObject metadata = service.value("metadata"_L1).toObject();
    metadata["labels"_L1] = toJsonObject(labels);
    metadata["annotations"_L1] = toJsonObject(annotations);
    service["metadata"_L1] = metadata;
    service["spec"_L1] = spec;
    return service;
}

Field Field::ofPort(const QJsonObject& port, const QString& name)
{
    const QString protocol = port["protocol"_L1].toString();
    return {Group::Port, name, port["port"_L1].toInt(), protocol.isEmpty() ? u"TCP"_s : protocol};
}

QString Field::path() const
{
    switch (group) {
    case Group::Spec: return "spec." + name;
    case Group::Port:
        return u"spec.ports[%1/%2]"_s.arg(QString::number(port), protocol) + (name.isEmpty() ? name : u'.' + name);
    case Group::Selector: return "spec.selector[" + name + u']';
    case Group::Label: return "metadata.labels[" + name + u']';
    case Group::Annotation: return "metadata.annotations[" + name + u']';
    }
    return {};
}

QString Field::describe() const
{
    switch (group) {
    case Group::Spec: return path();
    case Group::Port:
        return (name.isEmpty() ? name : "the " + name + " of ") + u"port %1/%2"_s.arg(QString::number(port), protocol);
    case Group::Selector: return "selector key " + name;
    case Group::Label: return "label " + name;
    case Group::Annotation: return "annotation " + name;
    }
    return {};
}

Fields fieldsOf(const Shape& shape)
{
    Fields fields;
    addSpecFields(fields, shape.spec);
    addPorts(fields, shape.spec);
    addKeys(fields, Field::Group::Selector, toStringMap(shape.spec["selector"_L1]));
    addKeys(fields, Field::Group::Label, shape.labels);
    addKeys(fields, Field::Group::Annotation, shape.annotations);
    return fields;
}

std::pair<Fields, Fields> fieldsThatMayDiffer(const Shape& a, const Shape& b)
{
    const bool samePorts = a.spec["ports"_L1] == b.spec["ports"_L1] && hasNodePorts(a.spec) == hasNodePorts(b.spec);
    const bool sameSelector = a.spec["selector"_L1] == b.spec["selector"_L1];
    const bool sameLabels = a.labels == b.labels;
    const auto remaining = [&](const Shape& shape) {
        Fields fields;
        addSpecFields(fields, shape.spec);
        if (!samePorts)
            addPorts(fields, shape.spec);
        if (!sameSelector)
            addKeys(fields, Field::Group::Selector, toStringMap(shape.spec["selector"_L1]));
        if (!sameLabels)
            addKeys(fields, Field::Group::Label, shape.labels);
        addKeys(fields, Field::Group::Annotation, shape.annotations);
        return fields;
    };
    return {remaining(a), remaining(b)};
}

QJsonValue valueOf(const Fields& fields, const Field& field)
{
    const auto found = fields.find(field);
    return found == fields.end() ? QJsonValue(QJsonValue::Undefined) : found->second;
}

QJsonValue defaultOf(const Field& field, const QJsonObject& spec)
{
    if (field.group == Field::Group::Port && field.name == "targetPort"_L1)
        return field.port;
    if (field.group == Field::Group::Spec) {
        const SpecField* known = firstWith(specFields(), &SpecField::name, field.name);
        if (known && known->appliesTo(spec))
            return known->byDefault;
    }
    return QJsonValue::Undefined;
}

bool isAllocated(const Field& field)
{
    static const QStringList ofSpec{"clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy", "healthCheckNodePort"};
    return field.group == Field::Group::Port ? field.name == "nodePort"_L1
                                             : field.group == Field::Group::Spec && ofSpec.contains(field.name);
}

bool sameSpec(const QJsonObject& a, const QJsonObject& b)
{
    return a == b || withoutDefaults(a) == withoutDefaults(b);
}

QList<Field> refusedFields(const QJsonObject& live, const QJsonObject& sent)
{
    QList<Field> refused;
    const auto check = [&](const QString& name, bool fixed) {
        const auto primary = [](const QJsonValue& value) { return value.isArray() ? value[0] : value; };
        const QJsonValue becomes = fixed ? primary(sent[name]) : QJsonValue();
        if (isSet(becomes) && isSet(primary(live[name])) && primary(live[name]) != becomes)
            refused.append({Field::Group::Spec, name});
    };
    const bool keepsAddress = hasAddress(live) && hasAddress(sent);
    check(u"clusterIP"_s, keepsAddress);
    check(u"clusterIPs"_s, keepsAddress);
    check(u"healthCheckNodePort"_s, hasHealthCheck(live) && hasHealthCheck(sent));
    check(u"ipFamilies"_s, keepsAddress && !isHeadless(live));

    // Unlike the others it is not kept when omitted, and may not be added later either.
    const QString lbClass = u"loadBalancerClass"_s;
    if (isLoadBalancer(live) && isLoadBalancer(sent) && live[lbClass].toString() != sent[lbClass].toString())
        refused.append({Field::Group::Spec, lbClass});
    return refused;
}

} // namespace tidewatch::services

#include "core/domain/services/baseline.h"

#include <QJsonArray>
#include <QJsonDocument>

namespace tidewatch::services {

bool Baseline::isOwnManager(const QString& manager) const
{
    return std::ranges::any_of(managers,
                               [&](const QString& own) { return manager.startsWith(own, Qt::CaseInsensitive); });
}

Shape Baseline::nextWrite(const Shape& live) const
{
    if (update)
        return *update;
    Shape sent = live;
    const Fields declared = fieldsOf({.spec = desired.spec});
    for (const auto& [field, value] : declared) {
        if (field.group == Field::Group::Spec)
            sent.spec[field.name] = value;
    }
    return sent;
}

const Service* holderOfNodePort(const Snapshot& snapshot, int number)
{
    for (const QString& ns : snapshot.namespaces()) {
        for (const Service* other : snapshot.all<Service>(ns)) {
            if (other->nodePorts.contains(number))
                return other;
        }
    }
    return nullptr;
}

QList<WantedNodePort> wantedNodePorts(const Snapshot& snapshot, const Service& service, const Shape& sent)
{
    QList<WantedNodePort> wanted;
    if (sent.spec["type"_L1] != "NodePort"_L1 && sent.spec["type"_L1] != "LoadBalancer"_L1)
        return wanted;
    for (const QJsonValue entry : sent.spec["ports"_L1].toArray()) {
        const int number = entry["nodePort"_L1].toInt();
        if (number != 0 && !service.nodePorts.contains(number))
            wanted.append({Field::ofPort(entry.toObject(), u"nodePort"_s), number, holderOfNodePort(snapshot, number)});
    }
    return wanted;
}

QJsonObject jsonOf(const Service& service)
{
    return QJsonDocument::fromJson(service.json.unpacked()).object();
}

} // namespace tidewatch::services

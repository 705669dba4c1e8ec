#include "core/operators/services/baseline.h"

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

QJsonObject jsonOf(const Service& service)
{
    return QJsonDocument::fromJson(service.json.unpacked()).object();
}

} // namespace tidewatch::services

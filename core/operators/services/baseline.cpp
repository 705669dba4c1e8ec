#include "core/operators/services/baseline.h"

#include <QCryptographicHash>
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
    return QJsonDocument::fromJson(service.json).object();
}

UpdateQuestion::UpdateQuestion(const Service& service, const QJsonObject& liveSpec, const QJsonObject& sentSpec)
    : key("service-update/" + service.name)
    , version(fingerprint({{"uid", service.uid}, {"live", liveSpec}, {"sent", sentSpec}}))
{
}

std::shared_ptr<const UpdateAnswer> UpdateQuestion::answerIn(const Snapshot& snapshot, const QString& ns) const
{
    return std::dynamic_pointer_cast<const UpdateAnswer>(snapshot.answer(ns, key, version));
}

QString fingerprint(const QJsonObject& value)
{
    const QByteArray text = QJsonDocument(value).toJson(QJsonDocument::Compact);
    return QString::fromLatin1(QCryptographicHash::hash(text, QCryptographicHash::Sha256).toHex());
}

} // namespace tidewatch::services

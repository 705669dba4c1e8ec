#include "core/domain/services/update_question.h"

#include <QCryptographicHash>
#include <QJsonDocument>

namespace tidewatch::services {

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

#include "core/domain/services/update_question.h"

#include <QCryptographicHash>
#include <QJsonDocument>

namespace tidewatch::services {

constexpr Source serviceUpdates{.name = "service-update"};

UpdateQuestion::UpdateQuestion(const Service& service, const QJsonObject& liveSpec, const QJsonObject& sentSpec)
    : m_returnedSpec{{&serviceUpdates, service.ns, service.name,
                      fingerprint({{"uid", service.uid}, {"live", liveSpec}, {"sent", sentSpec}})}}
{
}

Question UpdateQuestion::about(const kube::Write& update) const
{
    return m_returnedSpec.question(update.target, update, [](const QByteArray& body) -> Result<QJsonObject> {
        const QJsonObject spec = QJsonDocument::fromJson(body)["spec"_L1].toObject();
        if (spec.isEmpty())
            return Error{.kind = Error::Kind::Server, .detail = u"the reply was not a Service"_s};
        return spec;
    });
}

std::optional<UpdateAnswer> UpdateQuestion::answerIn(const Snapshot& snapshot, const QStringList& refused) const
{
    const Answer<QJsonObject> spec = m_returnedSpec.in(snapshot);
    if (spec)
        return UpdateAnswer{.kind = UpdateAnswer::Kind::Accepted, .returnedSpec = *spec};
    if (!spec.error)
        return std::nullopt;
    // A webhook that allows no dry run, or a login that may not update, says nothing of the field.
    const QString& message = spec.error->detail;
    const bool named = spec.failedWith(Error::Kind::Invalid)
        && std::ranges::any_of(refused, [&](const QString& path) { return message.contains(path); });
    return UpdateAnswer{named ? UpdateAnswer::Kind::Refused : UpdateAnswer::Kind::Inconclusive, message};
}

QString fingerprint(const QJsonObject& value)
{
    const QByteArray text = QJsonDocument(value).toJson(QJsonDocument::Compact);
    return QString::fromLatin1(QCryptographicHash::hash(text, QCryptographicHash::Sha256).toHex());
}

} // namespace tidewatch::services

#include "core/actions/gitops/deployment.h"

#include <QRegularExpression>

#include <algorithm>

namespace tidewatch::gitops {

Deployment unseen(const Deployer& deployer, const AnswerStatus& status, const QString& resource)
{
    if (status.error && isDefinite(*status.error))
        return {deployer, Deployment::Revert::Unknown, u"its settings are not in this cluster"_s};
    return {deployer, Deployment::Revert::Unread,
            status.failedWith(Error::Kind::Forbidden) ? u"you may not read %1"_s.arg(resource)
                                                      : u"%1 could not be read"_s.arg(resource)};
}

bool allIgnored(const QList<FieldEdit>& fields, const QStringList& pointers)
{
    return !fields.isEmpty() && std::ranges::all_of(fields, [&](const FieldEdit& field) {
        return std::ranges::any_of(pointers, [&](const QString& pointer) {
            const QStringList keys = keysOf(pointer);
            return keys.size() <= field.keys.size() && field.overlaps(keys);
        });
    });
}

QString placeOf(const QString& repository, const QString& within, const QString& revision)
{
    static const QRegularExpression credentials(uR"((?<=://)[^/]*@|\?.*)"_s);
    QStringList parts{QString(repository).remove(credentials), within,
                      revision.isEmpty() ? QString() : "at " + revision};
    parts.removeAll(QString());
    return parts.join(u", ");
}

} // namespace tidewatch::gitops

#pragma once

#include "core/mirror/records/service.h"
#include "core/mirror/snapshot.h"

#include <QJsonObject>

namespace tidewatch::services {

/// The server's answer to a dry run of the owner's next write.
struct UpdateAnswer : ProbeAnswer {
    enum class Kind { Refused, Accepted, Inconclusive };

    Kind kind = Kind::Inconclusive;
    QString message;
    QJsonObject returnedSpec; ///< if accepted
};

/// Where that answer is kept. The version follows the two specs alone, so the answer outlasts other changes.
struct UpdateQuestion {
    QString key;
    QString version;

    UpdateQuestion(const Service& service, const QJsonObject& liveSpec, const QJsonObject& sentSpec);
    std::shared_ptr<const UpdateAnswer> answerIn(const Snapshot& snapshot, const QString& ns) const;
};

/// A short text that changes whenever the value does.
QString fingerprint(const QJsonObject& value);

} // namespace tidewatch::services

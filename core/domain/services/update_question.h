#pragma once

#include "core/mirror/records/service.h"
#include "core/sources/source.h"

#include <QJsonObject>

namespace tidewatch::services {

/// The server's answer to a dry run of the owner's next write.
struct UpdateAnswer {
    enum class Kind { Refused, Accepted, Inconclusive };

    Kind kind = Kind::Inconclusive;
    QString message;
    QJsonObject returnedSpec; ///< if accepted
};

/// Its version follows the two specs alone, so the answer outlasts other changes.
class UpdateQuestion {
public:
    UpdateQuestion(const Service& service, const QJsonObject& liveSpec, const QJsonObject& sentSpec);

    Question about(const kube::Write& update) const;
    /// `refused` are the paths of the fields for which the server is expected to refuse it.
    std::optional<UpdateAnswer> answerIn(const Snapshot& snapshot, const QStringList& refused = {}) const;

private:
    TypedKey<QJsonObject> m_returnedSpec;
};

/// A short text that changes whenever the value does.
QString fingerprint(const QJsonObject& value);

} // namespace tidewatch::services

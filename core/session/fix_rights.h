#pragma once

#include "core/domain/action_request.h"

#include <QDeadlineTimer>
#include <QHash>
#include <QObject>

namespace tidewatch {

class Session;

/// Finds out, for the fixes in sight, which of them the user may not perform. Nothing here blocks.
class FixRights : public QObject {
    Q_OBJECT
public:
    /// It lives as long as the session.
    static FixRights& of(Session& session);

    /// The rights that the request's plan lacks, as a sentence. Empty if it lacks none, or if that is not known yet.
    QString whyDenied(const ActionRequest& request);

signals:
    /// whyDenied() has a new answer.
    void changed();

private:
    struct Known {
        QString reason;
        QDeadlineTimer due{0};
    };

    explicit FixRights(Session& session);

    Session& m_session;
    QHash<QString, Known> m_known;
};

} // namespace tidewatch

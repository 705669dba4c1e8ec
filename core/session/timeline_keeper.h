#pragma once

#include "core/session/session.h"

#include <QFuture>
#include <QSet>
#include <QThreadPool>
#include <QTimer>

namespace tidewatch {
namespace timeline {
class Keeper;
}

/// For as long as it lives, what a session sees of a live cluster enters the timeline, on a thread of its own.
class TimelineKeeper : public QObject {
    Q_OBJECT
public:
    explicit TimelineKeeper(Session& session);
    /// Writes what is left first.
    ~TimelineKeeper() override;

    /// Why nothing is being kept now.
    const std::optional<Error>& problem() const { return m_problem; }

private:
    void keep();

    Session& m_session;
    QSet<QString> m_changedParts;
    std::optional<Error> m_problem;
    std::unique_ptr<timeline::Keeper> m_keeper; ///< for the pool's thread alone
    QThreadPool m_pool;
    bool m_busy = false;
    QTimer m_beat;
};

} // namespace tidewatch

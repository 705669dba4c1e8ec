#pragma once

#include "core/base/cluster_identity.h"
#include "core/domain/finding.h"

#include <QJsonObject>

namespace tidewatch {

struct JournalStep {
    enum class State {
        Planned,
        Intended, ///< about to be sent, and nothing recorded since: it may or may not have been applied
        Written,
        Rejected,
        Observed,
        Skipped,
    };

    QString title;
    State state = State::Planned;
    std::optional<Time> time; ///< of the last write
    QString request;          ///< "DELETE /api/v1/namespaces/shop/persistentvolumeclaims/data-db-3"
    QString body;
    QString note;
};
QString toString(JournalStep::State state);

/// One confirmed plan.
struct JournalRun {
    QString id;
    Time started; ///< on the server's clock
    QString context;
    QString server;
    QString title;
    ActionRequest request;
    std::optional<Verdict> verdict; ///< the finding's, at the last re-read
    QJsonObject memo;               ///< Plan::memo
    std::optional<ActionRequest> undo;
    QList<JournalStep> steps;
    std::optional<Outcome> outcome;
    bool running = false; ///< in this program or another
    QString clusterUid;   ///< these three are empty in format 1
    QString authority;
    QStringList connectionFlags;

    ClusterIdentity cluster() const { return {server, clusterUid, authority}; }
    /// It stopped before its end, so asking again may finish it.
    bool isUnfinished() const
    {
        return outcome ? outcome->kind == Outcome::Kind::Stopped || outcome->kind == Outcome::Kind::Unverified
                       : !running;
    }
    /// "running", "interrupted", or the outcome's word.
    QString status() const { return outcome ? toString(outcome->kind) : running ? u"running"_s : u"interrupted"_s; }
};

} // namespace tidewatch

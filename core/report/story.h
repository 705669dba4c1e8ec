#pragma once

#include "core/domain/cluster_summary.h"
#include "core/report/report.h"
#include "core/sources/pod_log.h"

namespace tidewatch {

struct Event;

/// What is known of one object: its findings, those that they rest on, and the events and logs behind them.
struct Story {
    struct Happening {
        ObjectRef object;
        const Event* event; ///< lives as long as the snapshot
    };
    struct Log {
        LogOf of;
        QStringList lines;
    };

    ObjectRef subject;
    Report report;                ///< with only the findings and the databases that bear on the subject
    QList<MemberSummary> members; ///< of a database, on a node, or the one that a pod or a claim belongs to
    QList<ObjectRef> witnesses;   ///< the objects whose events tell of it
    QList<LogOf> wantedLogs;
    Snapshot snapshot;

    /// That of the subject's own finding first.
    QList<Incident> incidents() const;
    /// Ask these, and then tell the story again.
    QList<Question> questions() const;
    /// Oldest first.
    QList<Happening> events() const;
    /// Those that could be read.
    QList<Log> logs() const;
};
Story storyOf(const State& state, const ObjectRef& subject);

QJsonObject toJson(const Story& story);

} // namespace tidewatch

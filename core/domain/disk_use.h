#pragma once

#include "core/sources/disk_figures.h"
#include "core/sources/source.h"

namespace tidewatch {

struct Claim;
struct ServicePort;

/// All that the sources have said of one claim's disk.
struct DiskFacts {
    /// The kubelet's, the database's own and Prometheus's, in that order. With none, its use is unknown.
    QList<DiskUse> readings;
    std::optional<DiskHistory> history;
};
DiskFacts diskFactsOf(const Snapshot& snapshot, const Claim& claim);

/// Where the samples that the timeline has kept of a claim stand in a snapshot.
TypedKey<DiskHistory> recalledUseOf(const ObjectRef& claim);
KeptAnswerPtr recalledAnswer(const DiskHistory& history);

/// What a database itself says of one member.
struct MemberLoad {
    /// How its data is moving away.
    struct Drain {
        double done = 0;              ///< from 0 to 1
        std::optional<Duration> left; ///< unset while nothing moves
    };

    QString source;
    Time time;
    QString state; ///< the database's own word
    int leaders = 0;
    int regions = 0;
    std::optional<DiskUse> disk;
    std::optional<Drain> drain;
};
std::optional<MemberLoad> memberLoadOf(const Snapshot& snapshot, const QString& ns, const QString& pod);

/// For a Prometheus that scrapes the kubelets: the past use of a namespace's claims.
QList<Question> pastUseQuestions(const QString& ns, const ServicePort& prometheus);

} // namespace tidewatch

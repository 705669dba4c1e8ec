#pragma once

#include "core/actions/cluster_link.h"
#include "core/domain/action_request.h"

#include <map>

namespace tidewatch {

/// What a fix has to ask, given the answers that `snapshot` holds already.
QList<Question> questionsBehind(const ActionRequest& request, const QString& ns, const Snapshot& snapshot,
                                const PartReport& report);

/// Asks the sources that one fix rests on, and keeps their answers. A source that is silent holds nothing up for longer
/// than its deadline, and what it said last stands.
class SourcesForPlan {
public:
    explicit SourcesForPlan(ClusterLink& link)
        : m_link(link)
    {
    }

    /// The next refresh() asks them all.
    void distrust();
    /// Asks what is no longer fresh. Returns whether there was anything.
    Result<bool> refresh(const ActionRequest& request, const QString& ns, Snapshot snapshot, const PartReports& reports,
                         const ClusterLink::Abandon& abandon);
    void putInto(Snapshot& snapshot) const;
    /// A write that rests on the answers must leave before this.
    QDeadlineTimer expiry() const { return m_expiry; }

private:
    struct Known {
        SourceKey key;
        KeptAnswerPtr answer;
        QDeadlineTimer due;
    };

    ClusterLink& m_link;
    std::map<QString, Known> m_known;
    QDeadlineTimer m_expiry = QDeadlineTimer::Forever;
};

} // namespace tidewatch

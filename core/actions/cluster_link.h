#pragma once

#include "core/actions/rights.h"
#include "core/domain/rule.h"
#include "core/mirror/facts.h"

namespace tidewatch {

/// The cluster as the executor sees it, from its own thread. Calls block.
class ClusterLink {
public:
    struct View {
        QString context;
        ClusterIdentity cluster;
        QStringList commandFlags;
        bool loaded = false;
        std::optional<Error> trouble; ///< why the mirror is not live
        Snapshot mirror;
        PartReports reports;
        RuleSettings settings;
        Time now;
    };
    using Replies = QList<Result<kube::Response>>;
    using Abandon = std::function<bool()>;
    /// New discovery and new lists, which are followed for as long as this lives.
    class Reading {
    public:
        virtual ~Reading() = default;
        virtual Result<Facts> facts(const Abandon& abandon) = 0;
    };

    virtual ~ClusterLink() = default;

    virtual View view() const = 0;
    virtual bool isReadOnly() const = 0;
    virtual Error readOnlyRefusal() const = 0;
    virtual std::unique_ptr<Reading> startReading(const FactsWanted& wanted) = 0;
    virtual Result<kube::Response> get(const kube::Request& request, const Abandon& abandon) = 0;
    /// One question or more, afresh and side by side.
    virtual Result<Replies> ask(const QList<Question>& questions, const Abandon& abandon) = 0;
    virtual Result<QList<Right>> missingRights(const QList<Right>& rights, const Abandon& abandon) = 0;
    virtual Result<kube::Response> dryRun(const kube::Write& write, const Abandon& abandon) = 0;
    /// Cannot be abandoned: the answer is needed to know what happened. Sooner than leave after `notAfter`, it fails as
    /// Throttled.
    virtual Result<kube::Response> write(const kube::Write& write, QDeadlineTimer notAfter) = 0;
    /// Leaves in read-only mode too.
    virtual Result<kube::Response> takeBack(const kube::Write& write) = 0;
};

} // namespace tidewatch

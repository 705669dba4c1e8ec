#pragma once

#include "core/domain/operator.h"
#include "core/operators/common/pd.h"

namespace tidewatch {

/// An operator whose databases have a PD.
class PdOperator : public Operator {
public:
    using Operator::Operator;

    QList<Question> questions(const Snapshot& snapshot, const ObjectRef& database,
                              const std::optional<ServicePort>& prometheus) const override;
    std::optional<MemberLoad> memberLoad(const Snapshot& snapshot, const Pod& pod) const override;
    std::optional<DiskFacts> diskFacts(const Snapshot& snapshot, const Claim& claim) const override;

    /// Empty for a database that is not its own.
    virtual std::optional<pd::Address> pdOf(const Snapshot& snapshot, const ObjectRef& database) const = 0;

protected:
    /// Empty unless PD has said something, so that a plain scan pays nothing for it.
    std::optional<pd::Pd> answeringPd(const Snapshot& snapshot, const std::optional<ObjectRef>& database) const;

    struct StoreSeat {
        ObjectRef database;
        QString pod;
    };
    /// For the pod of a store, and for the one claim of that pod whose disk the store reports.
    virtual std::optional<StoreSeat> storeSeatOf(const Snapshot& snapshot, const Object& podOrClaim) const = 0;

private:
    std::optional<MemberLoad> loadAt(const Snapshot& snapshot, const StoreSeat& seat) const;
};

} // namespace tidewatch

#pragma once

#include "core/mirror/snapshot.h"

#include <optional>

namespace tidewatch {

struct Claim;

/// The signs that an operator which Tidewatch does not know manages something.
struct UnknownOperator {
    /// The custom resources that own it, or after which it is named or labelled.
    QList<ObjectRef> resources;
    /// Set instead where none was seen, and not every custom kind could be read.
    std::optional<Gap> gap;

    /// A clause: "it may belong to Kafka events (kafka.strimzi.io), whose operator Tidewatch does not know"
    QString describe() const;
};

/// Empty where nothing points to such an operator. Ask only about a claim that no known operator answers for.
std::optional<UnknownOperator> unknownOperatorOf(const Snapshot& snapshot, const Claim& claim);
/// The same by names alone: those of a claim that may be gone, and its labels' values.
std::optional<UnknownOperator> unknownOperatorNamed(const Snapshot& snapshot, const QString& ns,
                                                    const QStringList& names);

} // namespace tidewatch

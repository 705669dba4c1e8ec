#pragma once

#include "core/mirror/records/service.h"
#include "core/mirror/snapshot.h"
#include "core/operators/services/fields.h"

namespace tidewatch::services {

/// What the owner of a Service wants it to be, and how it goes about that.
struct Baseline {
    enum class Source { TidbCluster, TidbV2, KubeBlocks, Kubectl, Helm };
    enum class SpecRule {
        Replaces, ///< an update sends the declared spec and nothing else
        Merges,   ///< the whole spec is declared, and an update leaves alone what it omits
        Partial,  ///< only the fields given are known to be declared
    };
    enum class KeyRule {
        Replaces, ///< foreign keys are removed
        Merges,
        CreatesOnly,
    };

    Source source = Source::Kubectl;
    QString title; ///< "TidbCluster db", "Helm release shop"
    std::optional<ObjectRef> owner;
    Shape desired;
    std::optional<Shape> lastApplied; ///< an operator records only the spec

    SpecRule specRule = SpecRule::Merges;
    KeyRule labelRule = KeyRule::Merges;
    KeyRule annotationRule = KeyRule::Merges;
    bool wholeSelector = true;
    QStringList managers; ///< how the owner's names in `managedFields` begin

    bool writeDue = false; ///< it tries to write at each pass
    bool behind = false;   ///< it has not acted on its present spec
    QString idle;          ///< why it writes nothing for now, as a clause: "TidbCluster db is paused"
    /// Declared, though only the owner's next write will show whether it knows the field.
    std::optional<Field> unproven;
    std::optional<Shape> update; ///< under SpecRule::Replaces, what it sends
    QStringList notes;

    /// An operator writes by itself. kubectl and Helm wait for a person.
    bool isOperator() const { return source != Source::Kubectl && source != Source::Helm; }
    bool isOwnManager(const QString& manager) const;
    /// The Service as the owner's next write would send it.
    Shape nextWrite(const Shape& live) const;
};

QJsonObject jsonOf(const Service& service);

/// The server's answer to a dry run of the owner's next write.
struct UpdateAnswer : ProbeAnswer {
    enum class Kind { Refused, Accepted, Inconclusive };

    Kind kind = Kind::Inconclusive;
    QString message;
    QJsonObject returnedSpec; ///< if accepted
};

/// Where that answer is kept. The version follows the two specs alone, so the answer outlasts other changes.
struct UpdateQuestion {
    QString key;
    QString version;

    UpdateQuestion(const Service& service, const QJsonObject& liveSpec, const QJsonObject& sentSpec);
    std::shared_ptr<const UpdateAnswer> answerIn(const Snapshot& snapshot, const QString& ns) const;
};

/// A short text that changes whenever the value does.
QString fingerprint(const QJsonObject& value);

} // namespace tidewatch::services

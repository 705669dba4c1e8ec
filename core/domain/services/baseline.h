#pragma once

#include "core/domain/services/fields.h"
#include "core/mirror/records/service.h"
#include "core/mirror/snapshot.h"

namespace tidewatch::services {

/// What the owner of a Service wants it to be, and how it goes about that.
struct Baseline {
    enum class Source { Operator, Kubectl, Helm };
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
    QString title; ///< "Cluster db", "Helm release shop"
    std::optional<ObjectRef> owner;
    Shape desired;
    std::optional<Shape> lastApplied; ///< an operator records only the spec
    QList<Field> ceded;               ///< those that another manager declares, whatever `desired` says

    SpecRule specRule = SpecRule::Merges;
    KeyRule labelRule = KeyRule::Merges;
    KeyRule annotationRule = KeyRule::Merges;
    bool wholeSelector = true;
    QStringList managers; ///< how the owner's names in `managedFields` begin

    bool writeDue = false; ///< it tries to write at each pass
    bool behind = false;   ///< it has not acted on its present spec
    QString idle;          ///< why it writes nothing for now, as a clause: "Cluster db is paused"
    /// Declared, though only the owner's next write will show whether it knows the field.
    std::optional<Field> unproven;
    std::optional<Shape> update; ///< under SpecRule::Replaces, what it sends
    QStringList notes;
    QString recordKey;              ///< the annotation that an operator keeps `lastApplied` in
    bool restsOnOwnerAlone = false; ///< no third object bears on what is said of the Service

    /// An operator writes by itself. kubectl and Helm wait for a person.
    bool isOperator() const { return source == Source::Operator; }
    KeyRule keyRuleFor(const Field& key) const { return key.group == Field::Group::Label ? labelRule : annotationRule; }
    /// Whether it is now removing labels or annotations like this one, unless it declares them.
    bool strips(const Field& field) const
    {
        return field.isMetadata() && keyRuleFor(field) == KeyRule::Replaces && idle.isEmpty();
    }
    bool isOwnManager(const QString& manager) const;
    /// The Service as the owner's next write would send it.
    Shape nextWrite(const Shape& live) const;
};

/// In any namespace; null if none is seen to have it.
const Service* holderOfNodePort(const Snapshot& snapshot, int number);

/// A node port that the owner's next write asks for, and that the Service does not have.
struct WantedNodePort {
    Field field;
    int number = 0;
    const Service* holder = nullptr; ///< null if it is free, as far as can be seen
};
QList<WantedNodePort> wantedNodePorts(const Snapshot& snapshot, const Service& service, const Shape& sent);

QJsonObject jsonOf(const Service& service);

} // namespace tidewatch::services

#pragma once

#include "core/domain/services/fields.h"
#include "core/mirror/object.h"

#include <QJsonArray>

// Who writes what on a Service.
namespace tidewatch::services {

struct KnownWriter {
    enum class Habit {
        Steady,
        Changes,    ///< it rewrites the value as the cluster changes
        OnlyIfUnset ///< users may set the field too, and then it is theirs
    };
    QString name;
    Habit habit = Habit::Steady;
};
/// Only for a field that the controller writes. One that it merely reads is the user's.
std::optional<KnownWriter> knownWriterOf(const Field& field, const QString& manager);

/// A Service's `managedFields`.
class Ownership {
public:
    explicit Ownership(const QJsonObject& service);
    /// The newest entry that owns it; empty if none does.
    FieldOwner ownerOf(const Field& field) const;
    /// Those who declare it by server-side apply, the newest first.
    QList<FieldOwner> appliersOf(const Field& field) const;

private:
    struct Entry {
        FieldOwner owner;
        bool applied = false;
        QJsonObject fields;
    };
    QList<Entry> m_entries;
};

} // namespace tidewatch::services

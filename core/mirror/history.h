#pragma once

#include "core/mirror/object.h"

namespace tidewatch {

struct FieldChange {
    QString path;   ///< `metadata.annotations[some/key]`, `spec.ports[4000/TCP].nodePort`
    QString before; ///< as JSON, with secrets masked; empty where the field was absent
    QString after;
    /// Only a version, a timestamp or a like record of the write itself.
    bool bookkeeping = false;
};

/// One new `resourceVersion`, seen on a watch.
struct Change {
    Time seen;
    QString resourceVersion;
    /// False for the first change of an object whose JSON was not kept: its fields are then unknown.
    bool compared = false;
    QList<FieldChange> fields;
    /// From `managedFields`. Empty where that does not say: a removal leaves no trace of the remover.
    QString writer;
    /// The object was deleted and made again under its name. `fields` compares the two specs.
    bool remade = false;
};

/// The recent changes of one object, oldest first.
struct History {
    ObjectRef object;
    QList<Change> changes;
    qint64 total = 0; ///< including those that no longer fit
    /// Its last version, while an object that has been made again before is gone.
    ObjectPtr deleted;
};

} // namespace tidewatch

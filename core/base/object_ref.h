#pragma once

#include "core/base/literals.h"

namespace tidewatch {

/// Names one object of any kind.
struct ObjectRef {
    QString kind; ///< "Service", "PersistentVolumeClaim"
    QString ns;   ///< empty for a cluster-scoped object
    QString name;
    QString uid;
    QString group; ///< the API group; empty for the core group

    /// "shop/db-sql", or just the name of a cluster-scoped object.
    QString path() const { return ns.isEmpty() ? name : ns + u'/' + name; }
    /// "Service shop/db-sql"
    QString describe() const { return kind + u' ' + path(); }

    friend bool operator==(const ObjectRef&, const ObjectRef&) = default;
};

} // namespace tidewatch

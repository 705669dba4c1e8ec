#pragma once

#include "core/base/text.h"
#include "models/clusters/cluster_row.h"
#include "ui/kit/page.h"
#include "ui/widgets/table_view.h"

namespace tidewatch {

inline RowAction showOnPageAction(PageHost& host, Page* page, const ObjectRef& object)
{
    return {u"Show in "_s + capitalized(page->objectName()), [&host, page, object] { host.revealOn(page, object); }};
}

/// Empty unless the object is a part of one.
inline QList<RowAction> showDatabaseAction(PageHost& host, const ObjectRef& object)
{
    const std::optional<ObjectRef> database = clusterOf(host.state(), object);
    if (!database || *database == object)
        return {};
    return {{u"Show database "_s + database->name, [&host, database] { host.reveal(*database); }}};
}

} // namespace tidewatch

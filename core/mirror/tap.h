#pragma once

#include "core/base/json.h"
#include "core/kube/request.h"
#include "core/mirror/coverage.h"

namespace tidewatch {

/// Hears all that enters a store, in order, so that another store can be given the same.
class StoreTap {
public:
    virtual ~StoreTap() = default;

    virtual void scopeSet(const QStringList& namespaces) = 0;
    virtual void servedSet(const QList<kube::ApiResource>& resources) = 0;
    virtual void coverageSet(const Resource& resource, const QString& ns, const Coverage& coverage) = 0;
    virtual void coverageCleared(const Resource& resource, const QString& ns) = 0;

    virtual void listStarted(const Resource& resource, const QString& ns) = 0;
    virtual void listItem(const Resource& resource, const QString& ns, const JsonView& object) = 0;
    /// The items since listStarted() are all that there is.
    virtual void listFinished(const Resource& resource, const QString& ns) = 0;

    virtual void changed(const Resource& resource, const JsonView& object, Time seen) = 0;
    virtual void deleted(const Resource& resource, const JsonView& object) = 0;
};

} // namespace tidewatch

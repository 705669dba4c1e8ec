#pragma once

#include "core/domain/rule.h"
#include "core/domain/services/baseline.h"

// The baselines of Services that no operator owns.
namespace tidewatch::services {

/// From the annotation of `kubectl apply`. The error says why one that is there cannot be used; null if there is none.
Result<std::shared_ptr<Baseline>> kubectlBaseline(const Service& service);

/// The Helm release that installed a Service.
class HelmRelease {
public:
    /// Helm itself cannot store a release above 1 MiB compressed.
    static constexpr qsizetype largestRelease = qsizetype(64) * 1024 * 1024;

    static std::optional<HelmRelease> of(const Service& service, const Shape& live);

    const QString& name() const { return m_name; }
    /// Lists the release's Secrets, and keeps only this Service from them.
    Question question() const;
    /// The error says why there is none, or none yet.
    Result<std::shared_ptr<Baseline>> baseline(const Snapshot& snapshot) const;

private:
    QString m_name;
    QString m_ns;
    ObjectRef m_service;
    QString m_version;
};

} // namespace tidewatch::services

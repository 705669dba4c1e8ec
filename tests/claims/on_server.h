#pragma once

#include "tests/claims/estates.h"
#include "tests/sandbox/sandbox.h"
#include "tests/support/plugin.h"

namespace tidewatch::testing {

/// A cluster `db` on the real server, in a namespace of its own, that has scaled in and left its claims behind.
class ScaledInCluster {
public:
    /// `edit` changes its objects before they are created. The audit log starts afresh.
    ScaledInCluster(sandbox::Sandbox& sandbox, const QList<int>& retired = {3}, const EstateEdit& edit = {});

    const QString& ns() const { return m_ns; }
    QString volumeName(const QString& claim = retiredClaim) const { return fixtures::volumeNameOf(m_ns, claim); }
    /// Each is empty once the object is gone.
    Manifest claim(const QString& name = retiredClaim) const;
    Manifest volume(const QString& claim = retiredClaim) const;
    Manifest cluster() const;

    /// A confirmed `fix` of the retired claim, or of its volume.
    QStringList claimFix(const QString& action, const QStringList& flags = {}) const;
    QStringList volumeFix(const QString& action, const QStringList& flags = {}) const;
    PluginRun run(const QStringList& arguments) const;
    QString verdict(const QString& rule, const QString& name) const;
    /// The product's real writes since the last call, with this namespace left out: "patch persistentvolumes pv-…".
    QStringList takeWrites() const;

private:
    sandbox::Sandbox& m_sandbox;
    QString m_ns;
};

inline constexpr char claimDeleted[] = "delete persistentvolumeclaims tikv-db-tikv-3";
inline constexpr char volumePatched[] = "patch persistentvolumes pv-tikv-db-tikv-3";

} // namespace tidewatch::testing

/// Fails the test, with all that the plugin printed, unless it exited so.
#define TIDEWATCH_EXITS(code, ...)                                                                                     \
    do {                                                                                                               \
        const ::tidewatch::testing::PluginRun exited = (__VA_ARGS__);                                                  \
        QVERIFY2(exited.exitCode == (code), exited.transcript());                                                      \
    } while (false)

#pragma once

#include "tests/sandbox/cache.h"
#include "tests/sandbox/control_plane.h"
#include "tests/sandbox/real/programs.h"
#include "tests/sandbox/waiting.h"

#include <memory>

namespace tidewatch::sandbox {

/// What a stand-in has during one look at the cluster.
struct Pass {
    const Api& api; ///< as the stand-in's own user
    Cache& cache;
    Connection& connection;
    const ControlPlane& plane;
    const QMap<QString, Release>& cast; ///< the real programs that play
    bool isResync = false; ///< the period is over, or a test asked for a step; otherwise a watched kind changed
    QStringList failures = {};
    bool wantsResync = false; ///< set it to be called again after one period, even if nothing changes

    /// Runs `work`. A Failure in it is logged and tried again later, and does not end the pass.
    void attempt(const std::function<void()>& work);
};

/// Plays a program that cannot run in the sandbox. Each has its own thread, so its members need no lock.
class StandIn {
public:
    virtual ~StandIn() = default;
    /// Makes the cluster as that program would have it, and writes nothing if it already is.
    virtual void sync(Pass& pass) = 0;
};

struct Role {
    QString name;
    QString user;
    QString userAgent;
    QStringList wakesOn = {}; ///< kinds
    bool periodic = false;
};

struct Casting {
    Role role;
    std::unique_ptr<StandIn> (*make)() = nullptr;
};

/// Every stand-in, by name.
QMap<QString, Casting>& castings();

/// `const bool fooRegistered = registerStandIn<Foo>({...});` in the stand-in's own file is all that it takes.
template <typename Class>
bool registerStandIn(const Role& role)
{
    castings().insert(role.name, {role, []() -> std::unique_ptr<StandIn> { return std::make_unique<Class>(); }});
    return true;
}

/// The time of day in RFC 3339.
QString timestamp();

} // namespace tidewatch::sandbox

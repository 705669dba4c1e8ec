#pragma once

#include "tests/sandbox/scenes/parts.h"
#include "tests/support/plugin.h"

#include <QJsonArray>

namespace tidewatch::testing {

/// What a scan says, sorted: `orphaned-claim safe shop/tikv-db-tikv-3` for a finding, `cluster healthy shop/db` for a
/// database, and `incomplete` if it has gaps.
QStringList linesOf(const PluginRun& scan);
/// Replays `<base>.tidewatch` at each moment that `<base>.json` lists. Fails unless it says what was expected then.
sandbox::Outcome replayTake(const QString& base);

/// One scenario beside real programs, in a sandbox of its own. Its methods throw a Failure.
class Take {
public:
    /// Plays the scenario. With `TIDEWATCH_KEEP_RECORDINGS`, what it recorded is saved in that folder.
    static sandbox::Outcome play(sandbox::Options options, const std::function<void(Take&)>& scenario);

    sandbox::Sandbox& sandbox() { return m_sandbox; }
    const sandbox::Api& api() const { return m_sandbox.api(); }
    void change(const fixtures::Manifest& object, const QString& path, const QJsonValue& value) const;
    /// A GET below `/pd/api/v1/`, through the API server.
    sandbox::Reply askPd(const fixtures::Manifest& cluster, const QString& topic) const;

    /// Starts a recording, and ends any earlier one.
    void record(const QString& name);
    /// From now on, scans and fixes take these flags.
    void setFlags(const QStringList& flags) { m_flags = flags; }
    PluginRun scan(const QStringList& flags = {}) const;
    /// Waits until a live scan says exactly this. The recording must say the same of that moment.
    void expect(const QString& moment, QStringList lines, const QStringList& liveFlags = {});
    /// Runs `fix TARGET -n NS --confirm NAME` with the further arguments.
    PluginRun fix(const QString& ns, const QString& target, const QString& arguments, int exitCode = 0) const;

private:
    void finishRecording();

    sandbox::Sandbox m_sandbox;
    QStringList m_flags;
    std::unique_ptr<QProcess> m_recorder;
    QString m_name;
    QJsonArray m_moments;
};

/// Throws a Failure that says `what` unless it holds.
void require(bool holds, const QString& what);

} // namespace tidewatch::testing

/// Skips the test unless `TIDEWATCH_REAL_PROGRAMS` holds the release, such as `metallb` or `tidb-operator-1.5`.
#define TIDEWATCH_REQUIRE_RELEASE(release)                                                                             \
    do {                                                                                                               \
        if (!::tidewatch::sandbox::holdsRelease(::tidewatch::sandbox::realProgramsFolder(), release))                  \
            QSKIP(qPrintable(QString("TIDEWATCH_REAL_PROGRAMS holds no %1.").arg(release)));                           \
    } while (false)

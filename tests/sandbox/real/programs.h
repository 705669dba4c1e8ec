#pragma once

#include <QMap>
#include <QStringList>

#include <chrono>

namespace tidewatch::sandbox {

class ControlPlane;
class Sandbox;

/// What a real program is prepared with.
struct Stage {
    Sandbox& sandbox;
    const ControlPlane& plane;
    QString version;
    QString kubeconfig;
};

struct Launch {
    QStringList arguments = {};
    QMap<QString, QString> variables = {}; ///< all of its environment, with `KUBECONFIG` and `HOME`
};

/// How to run a real program. The scheduler comes with the control plane, and always plays.
struct Program {
    QString name; ///< that of the stand-in whose place it takes, if it takes all of it
    QString executable;
    QString user;
    /// Creates what its installation would, and says how to start it. It may throw a Failure.
    Launch (*prepare)(const Stage&) = nullptr;
    /// A stand-in that goes on playing, and leaves a part of its work to this program. Without `prepare`, that
    /// stand-in starts it.
    QString partOf = {};
};

/// Every program, by name.
QMap<QString, Program>& programs();
/// `const bool fooRegistered = registerProgram({...});` in the program's own file is all that it takes.
bool registerProgram(const Program& program);

/// A folder `<program>-<version>`, which holds the executable and, in `crds`, its definitions.
struct Release {
    QString program;
    QString version;
    QString folder;

    QString name() const { return program + '-' + version; }
    /// Throws if there are none.
    QList<QByteArray> crds() const;
};

/// `TIDEWATCH_REAL_PROGRAMS`.
QString realProgramsFolder();
/// Whether the folder holds a release such as `metallb` or `tidb-operator-1.5`.
bool holdsRelease(const QString& folder, const QString& wanted);
/// By program: its newest release in the folder, or the newest that is `wanted`. Throws if the folder has no release
/// at all, or lacks a wanted one.
QMap<QString, Release> releasesIn(const QString& folder, const QStringList& wanted);

/// As Go's flags read it.
QString goDuration(std::chrono::milliseconds duration);

} // namespace tidewatch::sandbox

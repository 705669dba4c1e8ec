#pragma once

#include "ui/kit/fleet.h"

namespace tidewatch {

class Banners;
class FixDesk;
struct PickedContexts;

struct WindowOptions {
    SessionOptions session;
    std::optional<Duration> grace; ///< for this run, in place of the saved one
    QString view;                  ///< empty for Problems
    QStringList files;             ///< as if dropped, except that the page in sight stays
    QStringList contexts;          ///< to open together, the first in focus; with none, the session's
    bool resumesContexts = false;  ///< the command line chose no cluster, so those of last time may open
};

/// Changes what is open: contexts, a kubeconfig, or files. It ends no session while a fix runs.
class Opener : public QObject {
    Q_OBJECT

public:
    Opener(Fleet& fleet, const FixDesk& fixes, Banners& banners);

    void start(const WindowOptions& options, const PickedContexts& lastTime);
    /// Leaves `picked` alone where a flag chose the contexts.
    void remember(PickedContexts& picked) const;

    /// Those that are open or, with only one, all that could take its place.
    QStringList choices() const;
    void showContext(const QString& name);
    void pickContexts();
    void pickKubeconfig();
    void pickFiles();
    void pickFolder();
    void openFiles(const QStringList& paths);

signals:
    void fleetGrew();

private:
    bool refusesDuringFix(const QString& refusal);

    Fleet& m_fleet;
    const FixDesk& m_fixes;
    Banners& m_banners;
    bool m_picked = false; ///< in the window, as opposed to by a flag
};

} // namespace tidewatch

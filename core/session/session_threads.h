#pragma once

#include "core/actions/executor.h"
#include "core/session/engine.h"
#include "core/session/engine_link.h"

#include <QThread>

namespace tidewatch {

/// The engine's thread, and one for each fix. Ending them lets every fix finish its clean-up first.
class Session::Threads {
public:
    explicit Threads(const SessionOptions& options);
    ~Threads();

    Engine& engine() { return *m_engine; }
    ClusterLink& link() { return m_link; }
    void startEngine();
    void startFix(const std::shared_ptr<Executor>& executor);

private:
    struct RunningFix {
        std::shared_ptr<Executor> executor;
        std::unique_ptr<QThread> thread;
    };

    QThread m_engineThread;
    Engine* m_engine; ///< deleted on its own thread, as that ends
    EngineLink m_link;
    std::vector<RunningFix> m_fixes;
};

} // namespace tidewatch

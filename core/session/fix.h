#pragma once

#include "core/actions/preview.h"

#include <QObject>

namespace tidewatch {

class Session;
class Executor;

/// One action from its plan to its observed result. It starts planning at once, off the calling thread, and writes
/// nothing before confirm(). `finished` always comes, once and last; a refusal may come without `planned`.
class Fix : public QObject {
    Q_OBJECT
public:
    Fix(Session& session, const ActionRequest& request, QObject* parent = nullptr);
    /// Cancels. A clean-up that is due still runs; the session waits for it when it ends.
    ~Fix() override;

    /// Only after `planned`. Anything but the plan's `confirmation` ends the fix as refused.
    void confirm(const QString& typed);
    /// Sends no further step, and takes back the one under way if it has a clean-up.
    void cancel();
    /// Holds back the next write.
    void setPaused(bool paused);

signals:
    void planned(const tidewatch::Preview& preview);
    /// In place of `planned`: nothing is left to write, but the result of an earlier write has yet to show.
    void following(const QString& awaited);
    void stepChanged(int step, const tidewatch::StepStatus& status);
    void finished(const tidewatch::Outcome& outcome);

private:
    std::shared_ptr<Executor> m_executor;
};

} // namespace tidewatch

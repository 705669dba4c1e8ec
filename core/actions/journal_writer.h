#pragma once

#include "core/actions/plan.h"

#include <QLockFile>

namespace tidewatch {

/// Appends one run to the journal. Each record is on disk when its call returns, and programs can share the file.
class JournalWriter {
public:
    /// Give `run` to end an earlier one; otherwise the run is new.
    JournalWriter(QString path, std::function<Time()> clock, const QString& run = {});

    Result<> begin(const QString& context, const QString& server, const ActionRequest& request, const Plan& plan);
    /// If this fails, the request must not be sent.
    Result<> intend(int step, const kube::Request& request);
    /// The same for a clean-up, which is not among the plan's steps. Returns the number that it is given.
    Result<int> intendCleanup(const QString& title, const kube::Request& request);
    void record(int step, JournalStep::State state, const QString& note = {});
    void end(const Outcome& outcome);

private:
    Result<> append(const QString& type, QJsonObject record);

    QString m_path;
    std::function<Time()> m_clock;
    QString m_run;
    QLockFile m_runLock;
    int m_stepCount = 0;
};

} // namespace tidewatch

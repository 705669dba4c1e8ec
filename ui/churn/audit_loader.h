#pragma once

#include "core/audit/audit.h"

#include <QFutureWatcher>
#include <QThreadPool>

namespace tidewatch {

/// Reads audit logs on another thread. A read that was cancelled or replaced says nothing more.
class AuditLoader : public QObject {
    Q_OBJECT
public:
    static constexpr int progressSteps = 1000;

    using QObject::QObject;
    ~AuditLoader() override { cancel(); }

    void start(const QStringList& paths);
    void cancel();
    bool isReading() const { return m_current != nullptr; }

signals:
    void progressed(const QString& path, int step);
    void finished(const tidewatch::AuditReport& report);
    void failed(const tidewatch::Error& error);

private:
    QThreadPool m_threads{this};
    QFutureWatcher<Result<AuditReport>>* m_current = nullptr;
};

} // namespace tidewatch

#include "ui/churn/audit_loader.h"

#include "core/operators/catalogue.h"

#include <QtConcurrentRun>

#include <utility>

namespace tidewatch {
namespace {

void readLogsInto(QPromise<Result<AuditReport>>& promise, const QStringList& paths)
{
    promise.addResult(readAuditLogs(standardCatalogue(), paths, [&promise](const AuditProgress& progress) {
        // A live log grows while it is read.
        const qint64 total = std::max(progress.bytesTotal, progress.bytesRead);
        const int step = progress.bytesTotal > 0 ? int(progress.bytesRead * AuditLoader::progressSteps / total) : 0;
        promise.setProgressValueAndText(std::max(step, 1), progress.path); // a zero would not be reported
        return !promise.isCanceled();
    }));
}

} // namespace

void AuditLoader::start(const QStringList& paths)
{
    cancel();
    m_current = new QFutureWatcher<Result<AuditReport>>(this);
    connect(m_current, &QFutureWatcherBase::progressValueChanged, this, [this](int step) {
        if (step > 0)
            emit progressed(m_current->progressText(), step);
    });
    connect(m_current, &QFutureWatcherBase::finished, this, [this] {
        const Result<AuditReport> report = m_current->result();
        cancel();
        if (report)
            emit finished(*report);
        else
            emit failed(report.error());
    });
    m_threads.setThreadPriority(QThread::LowPriority);
    m_current->setFuture(QtConcurrent::run(&m_threads, readLogsInto, paths));
}

void AuditLoader::cancel()
{
    if (auto* watcher = std::exchange(m_current, nullptr)) {
        watcher->disconnect(this);
        watcher->cancel();
        watcher->deleteLater();
    }
}

} // namespace tidewatch

#include "ui/churn/audit_loader.h"

#include "core/operators/catalogue.h"

#include <QThread>

#include <utility>

namespace tidewatch {

AuditLoader::~AuditLoader()
{
    cancel();
    for (QThread* thread : findChildren<QThread*>())
        thread->wait();
}

void AuditLoader::start(const QStringList& paths)
{
    cancel();
    m_current = QThread::create([this, paths] { readOnThread(paths); });
    m_current->setParent(this);
    connect(m_current, &QThread::finished, m_current, &QObject::deleteLater);
    m_current->start(QThread::LowPriority);
}

void AuditLoader::cancel()
{
    if (m_current)
        m_current->requestInterruption();
    m_current = nullptr;
}

void AuditLoader::readOnThread(const QStringList& paths)
{
    QThread* thread = QThread::currentThread();
    // The thread's object lives on the GUI thread, and is deleted only after these calls have run.
    const auto deliver = [this, thread](const auto& call) {
        QMetaObject::invokeMethod(thread, [this, thread, call] {
            if (thread == m_current)
                call();
        });
    };

    int lastStep = -1;
    const auto report = readAuditLogs(standardCatalogue(), paths, [&](const AuditProgress& progress) {
        // A live log grows while it is read.
        const qint64 total = std::max(progress.bytesTotal, progress.bytesRead);
        const int step = progress.bytesTotal > 0 ? int(progress.bytesRead * progressSteps / total) : 0;
        if (std::exchange(lastStep, step) != step)
            deliver([this, path = progress.path, step] { emit progressed(path, step); });
        return !thread->isInterruptionRequested();
    });
    deliver([this, report] {
        m_current = nullptr;
        if (report)
            emit finished(*report);
        else
            emit failed(report.error());
    });
}

} // namespace tidewatch

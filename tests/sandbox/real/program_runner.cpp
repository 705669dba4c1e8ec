#include "tests/sandbox/real/program_runner.h"

#include "tests/sandbox/control_plane.h"

namespace tidewatch::sandbox {

ProgramRunner::ProgramRunner(std::unique_ptr<QProcess> process, QString logPath, QString user,
                             std::chrono::milliseconds period)
    : m_process(std::move(process))
    , m_logPath(std::move(logPath))
    , m_user(std::move(user))
    , m_period(period)
{
}

ProgramRunner::~ProgramRunner()
{
    m_process->kill();
    m_process->waitForFinished(-1);
}

void ProgramRunner::pause()
{
    if (m_pauses++ == 0)
        end();
}

void ProgramRunner::resume()
{
    if (std::exchange(m_pauses, std::max(m_pauses - 1, 0)) == 1)
        launch();
}

void ProgramRunner::step()
{
    if (m_pauses > 0)
        launch();
    // The pass under way may have begun before the caller's last write.
    const bool stepped = awaitPasses(2);
    if (m_pauses > 0)
        end();
    if (!stepped)
        throw Failure(m_process->objectName() + " is not running.");
}

int ProgramRunner::passes() const
{
    const bool runs = m_process->state() == QProcess::Running;
    return m_earlierPasses + (runs ? int(m_running.elapsed() / m_period.count()) : 0);
}

QStringList ProgramRunner::log() const
{
    return QString::fromUtf8(contentOf(m_logPath)).split('\n', Qt::SkipEmptyParts);
}

void ProgramRunner::launch()
{
    m_process->start();
    // This can run in a destructor. A program that never starts fails the wait for what it should have done.
    if (!m_process->waitForStarted(-1))
        qWarning("Cannot start %s: %s", qPrintable(m_process->program()), qPrintable(m_process->errorString()));
    m_running.start();
}

void ProgramRunner::end()
{
    m_earlierPasses = passes();
    m_process->kill();
    m_process->waitForFinished(-1);
}

} // namespace tidewatch::sandbox

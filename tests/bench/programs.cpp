#include "tests/bench/programs.h"

#include "tests/sandbox/control_plane.h"
#include "tests/sandbox/waiting.h"

#include <QCoreApplication>

#include <array>
#include <csignal>

#include <poll.h>
#include <pty.h>
#include <sys/prctl.h>
#include <unistd.h>
#include <utmp.h>

namespace tidewatch::bench {
namespace {

using sandbox::contentOf;
using sandbox::Failure;
using SteadyClock = std::chrono::steady_clock;

void launch(QProcess& process, const QStringList& command)
{
    QProcessEnvironment environment;
    for (const QString name : {"PATH", "DISPLAY", "XAUTHORITY", "LD_LIBRARY_PATH"}) {
        if (qEnvironmentVariableIsSet(qPrintable(name)))
            environment.insert(name, qEnvironmentVariable(qPrintable(name)));
    }
    environment.insert("HOME", scratchFile({}));
    environment.insert("XDG_RUNTIME_DIR", scratchFile({}));
    environment.insert("LANG", "C.UTF-8");
    environment.insert("TERM", "xterm");
    process.setProcessEnvironment(environment);
    process.start(command.first(), command.mid(1));
    if (!process.waitForStarted(-1))
        throw Failure("Cannot run " + command.first() + ": " + process.errorString());
}

} // namespace

QString built(const QString& name)
{
    return QCoreApplication::applicationDirPath() + '/' + name;
}

QString scratchFile(const QString& name)
{
    static const QTemporaryDir folder;
    return folder.filePath(name);
}

void writeFile(const QString& path, const QByteArray& content)
{
    QFile file(path);
    if (!QFileInfo(path).dir().mkpath(".") || !file.open(QIODevice::WriteOnly) || file.write(content) < 0)
        throw Failure("Cannot write " + path + ": " + file.errorString());
}

Cost costOf(const QStringList& command, const QString& outputFile)
{
    // A child's peak memory starts at its parent's, so the parent has to be a small one.
    const QString usage = scratchFile("usage");
    QProcess process;
    process.setStandardOutputFile(outputFile);
    process.setStandardErrorFile(scratchFile("errors"));
    launch(process, QStringList{"time", "--format=%e %U %S %M", "--output=" + usage} + command);
    process.waitForFinished(-1);
    require(process.exitStatus() == QProcess::NormalExit && process.exitCode() == 0,
            command.first() + " to succeed, but it said: " + contentOf(scratchFile("errors")));
    const QList<QByteArray> figures = contentOf(usage).trimmed().split(' ');
    return {Seconds(figures.value(0).toDouble()), Seconds(figures.value(1).toDouble() + figures.value(2).toDouble()),
            figures.value(3).toDouble() / 1024};
}

QList<Cost> medianCosts(const QList<QStringList>& commands, int runs)
{
    QList<QList<Cost>> costs(commands.size());
    for (int run = 0; run < runs; ++run) {
        for (qsizetype index = 0; index < commands.size(); ++index)
            costs[index].append(costOf(commands[index]));
    }
    QList<Cost> medians;
    std::ranges::transform(costs, std::back_inserter(medians), median);
    return medians;
}

Running::Running(const QStringList& command, Output output)
{
    int itsSide = -1;
    const winsize size{.ws_row = 50, .ws_col = 200};
    if (output == Output::Terminal)
        require(openpty(&m_terminal, &itsSide, nullptr, nullptr, &size) == 0, "a free terminal");
    m_process.setChildProcessModifier([itsSide] {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (itsSide >= 0)
            login_tty(itsSide);
    });
    m_process.setProcessChannelMode(QProcess::ForwardedErrorChannel);
    m_started = SteadyClock::now();
    launch(m_process, command);
    if (itsSide >= 0)
        close(itsSide);
}

Running::~Running()
{
    m_process.kill();
    m_process.waitForFinished(-1);
    if (m_terminal >= 0)
        close(m_terminal);
}

void Running::readOutput()
{
    constexpr int waitMilliseconds = 20;
    m_process.waitForReadyRead(m_terminal < 0 ? waitMilliseconds : 0);
    m_printed += m_process.readAllStandardOutput();
    pollfd terminal{.fd = m_terminal, .events = POLLIN};
    if (m_terminal >= 0 && poll(&terminal, 1, waitMilliseconds) > 0) {
        std::array<char, 1 << 16> bytes{};
        m_printed.append(bytes.data(), std::max<ssize_t>(read(m_terminal, bytes.data(), bytes.size()), 0));
    }
}

Seconds Running::untilItPrints(const QByteArray& text)
{
    const auto giveUp = SteadyClock::now() + sandbox::patience;
    while (!m_printed.contains(text)) {
        require(m_process.state() == QProcess::Running && SteadyClock::now() < giveUp,
                m_process.program() + " to print " + text);
        readOutput();
    }
    return SteadyClock::now() - m_started;
}

QByteArray Running::lineAfter(const QByteArray& word)
{
    untilItPrints(word);
    return m_printed.sliced(m_printed.indexOf(word) + word.size()).split('\n').first();
}

void Running::letRun(Seconds span)
{
    for (const auto end = SteadyClock::now() + span; SteadyClock::now() < end;)
        readOutput();
}

double Running::cpuShareOver(Seconds span)
{
    const Seconds before = cpu();
    letRun(span);
    return (cpu() - before) / span;
}

Seconds Running::cpu(const QByteArray& thread) const
{
    const QDir tasks(QString("/proc/%1/task").arg(m_process.processId()));
    for (const QString& task : thread.isEmpty() ? QStringList() : tasks.entryList(QDir::Dirs | QDir::NoDotAndDotDot)) {
        if (contentOf(tasks.filePath(task + "/comm")).trimmed() == thread)
            return std::chrono::nanoseconds(
                contentOf(tasks.filePath(task + "/schedstat")).split(' ').first().toLongLong());
    }
    require(thread.isEmpty(), "a thread named " + thread);
    clockid_t clock = 0;
    timespec spent{};
    require(clock_getcpuclockid(pid_t(m_process.processId()), &clock) == 0 && clock_gettime(clock, &spent) == 0,
            m_process.program() + " to be running");
    return std::chrono::seconds(spent.tv_sec) + std::chrono::nanoseconds(spent.tv_nsec);
}

double Running::peakMebibytes() const
{
    const QString status = contentOf(QString("/proc/%1/status").arg(m_process.processId()));
    return status.section("VmHWM:", 1).section("kB", 0, 0).toDouble() / 1024;
}

} // namespace tidewatch::bench

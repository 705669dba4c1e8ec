#include "core/session/session_threads.h"

namespace tidewatch {

Session::Threads::Threads(const SessionOptions& options)
    : m_engine(new Engine(options))
    , m_link(*m_engine)
{
    m_engineThread.setObjectName(u"engine"_s);
    m_engine->moveToThread(&m_engineThread);
    QObject::connect(&m_engineThread, &QThread::started, m_engine, &Engine::start);
    QObject::connect(&m_engineThread, &QThread::finished, m_engine, &QObject::deleteLater);
}

Session::Threads::~Threads()
{
    for (const RunningFix& fix : m_fixes)
        fix.executor->control().cancel();
    for (const RunningFix& fix : m_fixes)
        fix.thread->wait();
    m_engineThread.requestInterruption(); // it may be reading a long file
    m_engineThread.quit();
    m_engineThread.wait();
}

void Session::Threads::startEngine()
{
    m_engineThread.start();
}

void Session::Threads::startFix(const std::shared_ptr<Executor>& executor)
{
    std::erase_if(m_fixes, [](const RunningFix& fix) { return fix.thread->isFinished(); });
    m_fixes.push_back(
        {executor, std::unique_ptr<QThread>(QThread::create([running = executor.get()] { running->run(); }))});
    m_fixes.back().thread->start();
}

} // namespace tidewatch

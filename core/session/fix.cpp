#include "core/session/fix.h"

#include "core/actions/executor.h"
#include "core/actions/journal.h"
#include "core/session/engine_link.h"
#include "core/session/session.h"

namespace tidewatch {

Fix::Fix(Session& session, const ActionRequest& request, QObject* parent)
    : QObject(parent)
    , m_executor(std::make_shared<Executor>(*session.m_link, request, journalPath()))
{
    connect(m_executor.get(), &Executor::planned, this, &Fix::planned, Qt::QueuedConnection);
    connect(m_executor.get(), &Executor::following, this, &Fix::following, Qt::QueuedConnection);
    connect(m_executor.get(), &Executor::stepChanged, this, &Fix::stepChanged, Qt::QueuedConnection);
    connect(m_executor.get(), &Executor::finished, this, &Fix::finished, Qt::QueuedConnection);
    session.startFix(m_executor);
}

Fix::~Fix()
{
    cancel();
}

void Fix::confirm(const QString& typed)
{
    m_executor->control().confirm(typed);
}

void Fix::cancel()
{
    m_executor->control().cancel();
}

void Fix::setPaused(bool paused)
{
    m_executor->control().setPaused(paused);
}

} // namespace tidewatch

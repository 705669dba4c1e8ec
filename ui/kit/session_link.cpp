#include "ui/kit/session_link.h"

namespace tidewatch {

SessionLink::SessionLink(SessionOptions options, QObject* parent)
    : QObject(parent)
    , m_options(std::move(options))
    , m_contexts{.current = m_options.connection.context}
{
}

SessionLink::~SessionLink() = default;

QStringList SessionLink::scope() const
{
    return m_hasData ? m_state.snapshot.scope() : m_options.namespaces;
}

void SessionLink::reconnect()
{
    // A failure shows when the session reads the same files.
    const Result<kube::ContextList> contexts = kube::listContexts(m_options.connection);
    m_contexts = contexts ? *contexts : kube::ContextList();
    // Pinned, so that `kubectl config use-context` elsewhere never moves this window to another cluster.
    if (m_options.connection.context.isEmpty())
        m_options.connection.context = m_contexts.current;
    m_contexts.current = m_options.readsFiles() ? Playback{.paths = files()}.fileNames() : m_options.connection.context;

    endSession({.context = m_contexts.current});
    m_started = localNow();
    m_session = std::make_unique<Session>(m_options);
    m_keeper = std::make_unique<TimelineKeeper>(*m_session);
    connect(session(), &Session::updated, this, &SessionLink::follow);
    connect(session(), &Session::otherResourceRefused, this, &SessionLink::otherResourceRefused);
    connect(session(), &Session::loginOutput, this, [this](const QString& text) {
        constexpr qsizetype mostKept = 4000;
        m_loginOutput = (m_loginOutput + text).right(mostKept);
        emit updated({});
    });
    connect(session(), &Session::loginFinished, this, [this] {
        m_usesLoginPlugin = true;
        m_loginOutput.clear();
        emit updated({});
    });
    emit sessionStarted();
}

void SessionLink::useNamespaces(const QStringList& names)
{
    m_options.namespaces = names;
    m_options.allNamespaces = names.isEmpty();
    reconnect();
}

void SessionLink::cancel()
{
    endSession(
        {.phase = Connection::Phase::Failed, .error = Error{Error::Kind::Cancelled}, .context = m_contexts.current});
}

void SessionLink::cancelLogin()
{
    m_loginCancelled = true;
    m_session->cancelLogin();
    emit updated({});
}

void SessionLink::retryLogin()
{
    m_loginCancelled = false;
    m_session->retryLogin();
    emit updated({});
}

void SessionLink::endSession(const Connection& shown)
{
    emit sessionEnding();
    const QStringList gone = m_state.parts.keys();
    m_keeper.reset();
    m_session.reset();
    m_state = {shown};
    if (m_options.readsFiles())
        m_state.connection.playback = Playback{.paths = files()};
    m_hasData = false;
    m_loginCancelled = false;
    m_loginOutput.clear();
    emit updated(gone);
}

void SessionLink::follow(const QStringList& changedParts)
{
    m_state = m_session->state();
    const Connection::Phase phase = m_state.connection.phase;
    m_hasData |= phase == Connection::Phase::Live || phase == Connection::Phase::Stale;

    m_namespaces += m_state.snapshot.namespaces();
    for (const Object* ns : m_state.snapshot.objects(Kind::Namespace, {}))
        m_namespaces.append(ns->name);
    m_namespaces.removeDuplicates();
    m_namespaces.sort();
    emit updated(changedParts);
}

void SessionLink::setReadOnly(bool readOnly)
{
    m_options.readOnly = readOnly;
    if (m_session)
        m_session->setReadOnly(readOnly);
}

void SessionLink::configure(const RuleSettings& rules, const QStringList& otherResources, const QString& extraPath)
{
    if (m_session && rules != m_options.rules)
        m_session->setRuleSettings(rules);
    if (m_session && otherResources != m_options.otherResources)
        m_session->setOtherResources(otherResources);
    m_options.rules = rules;
    m_options.otherResources = otherResources;
    m_options.connection.extraPath = extraPath;
}

} // namespace tidewatch

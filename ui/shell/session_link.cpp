#include "ui/shell/session_link.h"

namespace tidewatch {

SessionLink::SessionLink(SessionOptions options, QObject* parent)
    : QObject(parent)
    , m_options(std::move(options))
    , m_given(m_options.connection)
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
    m_contexts.current = m_options.connection.context;
    if (m_given.context.isEmpty() && m_given.kubeconfig == m_options.connection.kubeconfig)
        m_given.context = m_contexts.current;

    endSession({.context = m_contexts.current});
    m_session = std::make_unique<Session>(m_options);
    connect(session(), &Session::updated, this, &SessionLink::follow);
    connect(session(), &Session::otherResourceRefused, this, &SessionLink::otherResourceRefused);
    connect(session(), &Session::loginOutput, this, [this](const QString& text) {
        constexpr qsizetype mostKept = 4000;
        m_loginOutput = (m_loginOutput + text).right(mostKept);
        emit loginOutputChanged();
    });
    emit sessionStarted();
}

void SessionLink::useKubeconfig(const QString& path)
{
    retarget(path, {});
}

void SessionLink::useContext(const QString& name)
{
    if (name != m_contexts.current || !m_session)
        retarget(m_options.connection.kubeconfig, name);
}

// A token, server or certificate from the command line was meant for one cluster, and must not go to another.
// Impersonation stays: without it the user would have more rights than they asked for.
void SessionLink::retarget(const QString& kubeconfig, const QString& context)
{
    const QString extraPath = m_options.connection.extraPath;
    if (!context.isEmpty() && kubeconfig == m_given.kubeconfig && context == m_given.context) {
        m_options.connection = m_given;
    } else {
        m_options.connection = {.kubeconfig = kubeconfig,
                                .context = context,
                                .impersonate = m_given.impersonate,
                                .impersonateUid = m_given.impersonateUid,
                                .impersonateGroups = m_given.impersonateGroups};
    }
    m_options.connection.extraPath = extraPath;
    m_options.namespaces.clear();
    m_namespaces.clear();
    reconnect();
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

void SessionLink::endSession(const Connection& shown)
{
    emit sessionEnding();
    const QStringList gone = m_state.parts.keys();
    m_session.reset();
    m_state = {shown};
    m_hasData = false;
    m_loginOutput.clear();
    emit updated(gone);
}

void SessionLink::follow(const QStringList& changedParts)
{
    const State& latest = m_session->state();
    const Connection::Phase phase = latest.connection.phase;
    if (phase != m_state.connection.phase && (phase == Connection::Phase::Live || phase == Connection::Phase::Failed)) {
        m_loginOutput.clear();
        emit loginOutputChanged();
    }

    const bool hadData = m_hasData;
    m_hasData = hadData || phase == Connection::Phase::Live || phase == Connection::Phase::Stale;
    m_state = m_hasData ? latest : State{latest.connection};

    m_namespaces += m_state.snapshot.namespaces();
    for (const Object* ns : m_state.snapshot.objects(Kind::Namespace, {}))
        m_namespaces.append(ns->name);
    m_namespaces.removeDuplicates();
    m_namespaces.sort();
    emit updated(hadData ? changedParts : m_state.parts.keys());
}

void SessionLink::setReadOnly(bool readOnly)
{
    m_options.readOnly = readOnly;
    if (m_session)
        m_session->setReadOnly(readOnly);
    emit updated({});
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

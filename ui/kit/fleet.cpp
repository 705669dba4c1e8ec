#include "ui/kit/fleet.h"

#include "core/base/text.h"
#include "core/preferences/mark_check.h"

namespace tidewatch {

Fleet::Fleet(SessionOptions given, QStringList givenContexts)
    : m_given(std::move(given))
    , m_givenContexts(std::move(givenContexts))
    , m_kubeconfig(m_given.connection.kubeconfig)
{
    // Pinned, so that the command line's credentials stay with this context if the file's current one changes.
    if (m_given.connection.context.isEmpty()) {
        const Result<kube::ContextList> contexts = kube::listContexts(m_given.connection);
        m_given.connection.context = contexts ? contexts->current : QString();
    }
}

QStringList Fleet::names() const
{
    QStringList names;
    for (const SessionLink* link : m_links)
        names.append(link->name());
    return names;
}

QStringList Fleet::available() const
{
    const Result<kube::ContextList> contexts = kube::listContexts({.kubeconfig = m_kubeconfig});
    return contexts ? contexts->names : QStringList();
}

bool Fleet::usesKubectlsFiles() const
{
    return m_kubeconfig.isEmpty() && available().contains(m_focused->name());
}

SessionLink* Fleet::find(const QString& name) const
{
    return m_links.value(names().indexOf(name));
}

// A token, server or certificate from the command line was meant for one cluster, and must not go to another.
// Impersonation stays: without it the user would have more rights than they asked for.
SessionOptions Fleet::optionsFor(const QString& context) const
{
    const kube::ConnectionOptions& given = m_given.connection;
    const bool sameFile = m_kubeconfig == given.kubeconfig;
    SessionOptions options = m_given;
    options.from = {};
    if (sameFile && context == given.context)
        return options;
    options.connection = {.kubeconfig = m_kubeconfig,
                          .context = context,
                          .impersonate = given.impersonate,
                          .impersonateUid = given.impersonateUid,
                          .impersonateGroups = given.impersonateGroups,
                          .extraPath = given.extraPath};
    if (!sameFile || !m_givenContexts.contains(context))
        options.namespaces.clear();
    return options;
}

void Fleet::openContexts(QStringList contexts)
{
    if (contexts.isEmpty() && m_given.readsFiles())
        return openAlone(m_given);
    if (contexts.isEmpty())
        contexts = {m_given.connection.context};
    contexts.removeDuplicates();
    QList<SessionLink*> wanted;
    for (const QString& context : std::as_const(contexts)) {
        SessionLink* open = find(context);
        wanted.append(open ? open : add(optionsFor(context)));
    }
    keepOnly(wanted);
}

void Fleet::openKubeconfig(const QString& path)
{
    m_kubeconfig = path;
    const Result<kube::ContextList> contexts = kube::listContexts({.kubeconfig = path});
    openAlone(optionsFor(contexts ? contexts->current : QString()));
}

void Fleet::openAlone(const SessionOptions& options)
{
    keepOnly({add(options)});
}

void Fleet::openFiles(const QStringList& paths)
{
    if (m_focused->files().isEmpty())
        m_beforeFiles = QStringList{m_focused->name()} + names();
    SessionOptions options = optionsFor(m_given.connection.context);
    options.namespaces.clear();
    options.from = {paths};
    openAlone(options);
}

void Fleet::leaveFiles()
{
    const QStringList given = m_givenContexts.isEmpty() ? QStringList{m_given.connection.context} : m_givenContexts;
    openContexts(m_beforeFiles.isEmpty() ? given : m_beforeFiles);
}

SessionLink* Fleet::add(const SessionOptions& options)
{
    auto* link = new SessionLink(options, this);
    m_links.append(link);
    applyReadOnly(*link);
    connect(link, &SessionLink::updated, this, [this, link](const QStringList& parts) { emit updated(link, parts); });
    connect(link, &SessionLink::sessionEnding, this, [this, link] { emit sessionEnding(link); });
    connect(link, &SessionLink::otherResourceRefused, this, [this, link](const QString& name, const QString& reason) {
        emit failed({Error::Kind::Input, u"watching %1 in %2"_s.arg(name, link->name()), reason,
                     u"Change the list in Settings."_s});
    });
    link->reconnect();
    // A link learns its name only once its kubeconfig can be read.
    connect(link, &SessionLink::sessionStarted, this, &Fleet::rereadMarks);
    connect(link, &SessionLink::updated, this, [this, link] {
        if (m_links.contains(link) && m_standings.value(link).cluster != link->state().connection.cluster)
            rereadMarks();
    });
    return link;
}

void Fleet::keepOnly(const QList<SessionLink*>& kept)
{
    if (!kept.contains(m_focused))
        focus(*kept.first());
    for (SessionLink* link : std::exchange(m_links, kept)) {
        if (kept.contains(link))
            continue;
        link->cancel();
        emit closing(link);
        delete link;
    }
    rereadMarks();
}

void Fleet::focus(SessionLink& link)
{
    if (&link == m_focused)
        return;
    emit focusLeft(std::exchange(m_focused, &m_nothing)->state().parts.keys());
    m_focused = &link;
    emit focusEntered(link.state().parts.keys());
}

void Fleet::setReadOnly(bool readOnly)
{
    m_readOnly = readOnly;
    rereadMarks();
}

void Fleet::configure(const RuleSettings& rules, const QStringList& otherResources, const QString& extraPath)
{
    m_given.rules = rules;
    m_given.otherResources = otherResources;
    m_given.connection.extraPath = extraPath;
    for (SessionLink* link : std::as_const(m_links))
        link->configure(rules, otherResources, extraPath);
}

void Fleet::rereadMarks()
{
    m_marks = loadContextMarks();
    m_standings.clear();
    for (SessionLink* link : std::as_const(m_links)) {
        const ClusterIdentity& cluster = link->state().connection.cluster;
        if (link->session() && !cluster.server.isEmpty())
            m_standings[link]
                = {cluster, MarkCheck(link->session()->options().connection, link->name(), cluster).refusal()};
        else
            m_standings[link] = {.cluster = cluster};
        applyReadOnly(*link);
    }
    emit changed();
}

// The core obeys a mark by itself. Telling the session as well makes it ask its probes once the mark is lifted.
void Fleet::applyReadOnly(SessionLink& link) const
{
    link.setReadOnly(m_readOnly || m_given.readOnly || markOf(link).readOnly);
}

ContextMark Fleet::markOf(const SessionLink& link) const
{
    ContextMark mark = m_marks ? m_marks->value(link.name()) : ContextMark{.readOnly = true};
    mark.readOnly |= m_standings.value(&link).refusal.has_value();
    return mark;
}

ContextRow Fleet::rowOf(const SessionLink& link) const
{
    return {.name = link.name(),
            .mark = markOf(link),
            .connection = link.state().connection,
            .scope = link.scope(),
            .waitsForLogin = !link.loginOutput().isEmpty(),
            .waited = link.age(),
            .gaps = link.state().snapshot.gaps()};
}

QString Fleet::whyAlwaysReadOnly(const SessionLink& link) const
{
    if (m_given.readOnly)
        return u"Tidewatch was started with --read-only. Start it without that to make changes."_s;
    if (!m_marks)
        return capitalized(m_marks.error().message()) + u". "_s + m_marks.error().hint;
    if (m_marks->value(link.name()).readOnly)
        return u"This context is marked read-only. Lift the mark under File > Choose contexts."_s;
    const std::optional<Error> refusal = m_standings.value(&link).refusal;
    return refusal ? refusal->detail : QString();
}

} // namespace tidewatch

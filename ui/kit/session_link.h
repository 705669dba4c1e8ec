#pragma once

#include "core/session/timeline_keeper.h"

namespace tidewatch {

/// One open context: its session, which a reconnection replaces, and the part of its state that is fit to show.
class SessionLink : public QObject {
    Q_OBJECT
public:
    /// Does not connect yet.
    explicit SessionLink(SessionOptions options, QObject* parent = nullptr);
    ~SessionLink() override;

    const QString& name() const { return m_contexts.current; }
    /// The recording or the dumps that it reads in place of a cluster.
    const QStringList& files() const { return m_options.from.paths; }
    Session* session() const { return m_session.get(); }
    /// Without objects until the first lists are complete: half a cluster would read as findings.
    const State& state() const { return m_state; }
    bool hasData() const { return m_hasData; }
    /// The clusters' names are in, and nothing else yet.
    bool hasOutline() const
    {
        return m_state.connection.phase == Connection::Phase::Loading && !m_state.parts.isEmpty();
    }
    const kube::ContextList& contexts() const { return m_contexts; }
    /// Those seen in this context, under any scope.
    QStringList namespaces() const { return m_namespaces; }
    /// Empty for all namespaces.
    QStringList scope() const;
    /// What a login plugin that is still running has printed.
    const QString& loginOutput() const { return m_loginOutput; }
    bool isLoginCancelled() const { return m_loginCancelled; }
    bool usesLoginPlugin() const { return m_usesLoginPlugin; }
    /// Since the session began.
    Duration age() const { return localNow() - m_started; }
    /// Why its timeline is not being kept.
    std::optional<Error> timelineProblem() const { return m_keeper ? m_keeper->problem() : std::nullopt; }
    bool isReadOnly() const { return m_options.readOnly; }

    // Each of these ends the session, and all but cancel() start another.
    void reconnect();
    void useNamespaces(const QStringList& names);
    void cancel();

    // These two keep the session, and with it the rows and the history of changes.
    void cancelLogin();
    void retryLogin();

    void setReadOnly(bool readOnly);
    void configure(const RuleSettings& rules, const QStringList& otherResources, const QString& extraPath);

signals:
    /// Whatever holds the session must let go of it now.
    void sessionEnding();
    void sessionStarted();
    void updated(const QStringList& changedParts);
    void otherResourceRefused(const QString& name, const QString& reason);

private:
    void endSession(const Connection& shown);
    void follow(const QStringList& changedParts);

    SessionOptions m_options;
    kube::ContextList m_contexts;
    std::unique_ptr<Session> m_session;
    std::unique_ptr<TimelineKeeper> m_keeper;
    State m_state;
    bool m_hasData = false;
    QStringList m_namespaces;
    QString m_loginOutput;
    bool m_loginCancelled = false;
    bool m_usesLoginPlugin = false;
    Time m_started;
};

} // namespace tidewatch

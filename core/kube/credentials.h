#pragma once

#include "core/kube/plugin_run.h"
#include "core/kube/timings.h"

#include <QPointer>

#include <functional>

namespace tidewatch::kube {

/// Keeps one context's credential current: re-reads its files, and runs its exec plugin, one run at a time.
class Credentials : public QObject {
    Q_OBJECT
public:
    using Ready = std::function<void(const Result<Credential>&)>;

    Credentials(std::shared_ptr<const Access> access, const Timings& timings);

    /// Calls `ready` at once, or when the plugin has run if `receiver` still exists then.
    void obtain(QObject* receiver, Ready ready);
    /// The server answered 401 to it.
    void rejected(const Credential& credential);
    void accepted(const Credential& credential);
    /// Why the server may have answered 401, and what to do about it.
    Error explainRejection(const Credential& credential) const;

    void cancelLogin();
    void retryLogin();

signals:
    void loginOutput(const QString& text);
    void loginFinished();
    /// Connections that are open still present the old one.
    void certificateChanged();

private:
    struct Waiter {
        QPointer<QObject> receiver;
        Ready ready;
    };

    Result<Credential> fromFiles();
    void rereadFiles();
    void useToken(const QByteArray& token);
    void useCertificate(const QByteArray& certificate, const QByteArray& key);
    void runPlugin();
    void pluginFinished(const Result<IssuedCredential>& issued);
    /// After a login that did not help, so that a broken one cannot open browser tabs without end.
    bool loginIsPaused() const;

    std::shared_ptr<const Access> m_access;
    Timings m_timings;
    Credential m_current;
    std::optional<Stopwatch> m_sinceReread;

    std::unique_ptr<PluginRun> m_run;
    QList<Waiter> m_waiters;
    bool m_needsLogin = true;
    std::optional<Time> m_expiry;
    std::optional<Error> m_loginFailure;
    int m_fruitlessLogins = 0;
    Stopwatch m_sinceLogin;
};

} // namespace tidewatch::kube

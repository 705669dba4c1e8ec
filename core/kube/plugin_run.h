#pragma once

#include "core/base/time.h"
#include "core/kube/access.h"

#include <QProcess>
#include <QSemaphore>
#include <QStringDecoder>
#include <QTimer>

namespace tidewatch::kube {

struct IssuedCredential {
    QByteArray token;
    QByteArray certificate;
    QByteArray key;
    std::optional<Time> expiry;
};

/// One run of an exec plugin. Destroying it kills the plugin.
class PluginRun : public QObject {
    Q_OBJECT
public:
    PluginRun(ExecPlugin plugin, Duration limit);
    ~PluginRun() override;

signals:
    void printed(const QString& text);
    /// Once, from the event loop. A receiver may destroy the run.
    void finished(const tidewatch::Result<tidewatch::kube::IssuedCredential>& result);

private:
    void start();
    bool takeTurnAtTerminal();
    void collectOutput();
    void exited(int code, QProcess::ExitStatus status);
    void finish(const Result<IssuedCredential>& result);
    Result<IssuedCredential> decodeOutput() const;
    Error failure(const QString& what, const QString& hint = {}) const;

    ExecPlugin m_plugin;
    QSemaphoreReleaser m_turnAtTerminal;
    QProcess m_process;
    QTimer m_deadline;
    QByteArray m_output;
    QStringDecoder m_decoder{QStringDecoder::Utf8};
};

} // namespace tidewatch::kube

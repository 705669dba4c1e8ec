#pragma once

#include "core/domain/state.h"
#include "ui/widgets/empty_state.h"

class QProgressBar;

namespace tidewatch {

class Button;
class CodeBox;

/// Stands in for the pages until there is something to show: what is being waited for, or what went wrong.
class ConnectionPage : public EmptyState {
    Q_OBJECT
public:
    ConnectionPage();

    /// `loginOutput` is what a login plugin has printed so far.
    void present(const Connection& connection, const QString& loginOutput);

signals:
    void retryWanted();
    void cancelWanted();
    void kubeconfigWanted();
    void demoWanted();

private:
    void presentWait(const Connection& connection, bool loggingIn);
    void presentFailure(const Connection& connection, const Error& error);

    QProgressBar* m_busy;
    CodeBox* m_words;
    Button* m_retry;
    Button* m_open;
    Button* m_demo;
    Button* m_cancel;
};

/// "19 of 21 kinds read. Waiting for pods (3,500 so far) and services."
QString describeLoading(const Connection& connection);

} // namespace tidewatch

#pragma once

#include "core/audit/audit.h"

#include <QWidget>

class QProgressBar;
class QStackedWidget;

namespace tidewatch {

class AuditLoader;
class AuditRanking;
class Button;
class EmptyState;
class Label;
class Notice;
class PageHost;

/// Opens audit logs, and ranks their wasted writes by user, then by object. It needs no connection.
class AuditPanel : public QWidget {
    Q_OBJECT
public:
    explicit AuditPanel(PageHost& host);

    /// Reads the files as one log. What is shown stays if that fails or is cancelled. No file clears it.
    void openFiles(const QStringList& paths);
    void chooseFiles();
    void setFilter(const QString& text);

private:
    QWidget* makeResults();
    void setUpReading();
    Button* makeOpenButton(bool primary);
    void showReport(const AuditReport& report);
    void showError(const Error& error);
    void showOutcome();

    AuditLoader* m_loader;
    QStringList m_paths;
    QString m_filter;
    std::optional<AuditReport> m_report;

    QStackedWidget* m_states;
    EmptyState* m_start;
    EmptyState* m_reading;
    QProgressBar* m_progress;
    Label* m_summary;
    Label* m_files;
    Notice* m_error;
    QStackedWidget* m_outcomes;
    EmptyState* m_nothing;
    AuditRanking* m_ranking;
    QWidget* m_results;
};

} // namespace tidewatch

#pragma once

#include "core/actions/journal.h"

#include <QFileSystemWatcher>
#include <QThreadPool>
#include <QTimer>

namespace tidewatch {

/// Reads the journal on a thread of its own: once at the start, and again whenever any program adds to it.
class JournalReader : public QObject {
    Q_OBJECT
public:
    explicit JournalReader(QObject* parent = nullptr);

    const Result<JournalContents>& contents() const { return m_contents; }

signals:
    void changed();

private:
    void readSoon(Duration delay);
    void watch();
    void read();

    QString m_path = journalPath();
    Result<JournalContents> m_contents;
    QFileSystemWatcher m_watcher;
    QTimer m_due;
    bool m_reading = false;
    QThreadPool m_thread;
};

} // namespace tidewatch

#include "ui/kit/journal_reader.h"

#include "core/base/futures.h"

#include <QFileInfo>
#include <QtConcurrentRun>

#include <algorithm>

namespace tidewatch {

JournalReader::JournalReader(QObject* parent)
    : QObject(parent)
{
    m_due.setSingleShot(true);
    m_due.callOnTimeout(this, &JournalReader::read);
    connect(&m_watcher, &QFileSystemWatcher::fileChanged, this, [this] { readSoon(100ms); });
    connect(&m_watcher, &QFileSystemWatcher::directoryChanged, this, [this] { readSoon(100ms); });
    readSoon(0ms);
}

void JournalReader::readSoon(Duration delay)
{
    if (!m_due.isActive() || m_due.remainingTimeAsDuration() > delay)
        m_due.start(delay);
}

// Until the first fix there is no journal, and perhaps no folder for it.
void JournalReader::watch()
{
    QString nearest = QFileInfo(m_path).absoluteFilePath();
    while (!QFileInfo::exists(nearest))
        nearest = QFileInfo(nearest).path();
    const QStringList watched = m_watcher.files() + m_watcher.directories();
    if (watched == QStringList{nearest})
        return;
    if (!watched.isEmpty())
        m_watcher.removePaths(watched);
    m_watcher.addPath(nearest);
    readSoon(100ms); // what is below it may have appeared meanwhile
}

void JournalReader::read()
{
    if (std::exchange(m_reading, true))
        return readSoon(100ms);
    watch();
    const auto readAll = [path = m_path] { return readJournal(path); };
    whenDone(QtConcurrent::run(&m_thread, readAll), this, [this](const Result<JournalContents>& contents) {
        m_reading = false;
        m_contents = contents;
        // A program that is killed writes no last line, so its run has to be asked after.
        if (m_contents && std::ranges::any_of(m_contents->runs, &JournalRun::running))
            readSoon(2s);
        emit changed();
    });
}

} // namespace tidewatch

#include "ui/kit/journal_reader.h"

#include <QFileInfo>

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

JournalReader::~JournalReader()
{
    if (m_reading)
        m_reading->wait();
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
    if (m_reading)
        return readSoon(100ms);
    watch();
    const auto result = std::make_shared<Result<JournalContents>>();
    m_reading.reset(QThread::create([result, path = m_path] { *result = readJournal(path); }));
    connect(m_reading.get(), &QThread::finished, this, [this, result] {
        m_reading->wait();
        m_reading.reset();
        m_contents = *result;
        // A program that is killed writes no last line, so its run has to be asked after.
        if (m_contents && std::ranges::any_of(m_contents->runs, &JournalRun::running))
            readSoon(2s);
        emit changed();
    });
    m_reading->start();
}

} // namespace tidewatch

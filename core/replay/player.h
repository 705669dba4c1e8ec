#pragma once

#include "core/domain/state.h"
#include "core/replay/recording_reader.h"

#include <QElapsedTimer>

namespace tidewatch::replay {

/// Stands in for the mirror: keeps a store as the cluster was at one moment of a recording, or when it was dumped.
class Player {
public:
    static constexpr int fastest = 3600;

    /// Reads the files to their end. `namespaces` narrows the scope, unless it is empty.
    static Result<std::unique_ptr<Player>> open(const Catalogue& catalogue, const FileOptions& files,
                                                const QStringList& namespaces);

    Store& store() { return m_store; }
    Connection connection() const;
    bool isPlaying() const { return m_playback.speed > 0; }

    /// These take effect in catchUp(), so that only the last of many jumps costs anything.
    void seek(Time position);
    /// Zero pauses. Playing from the end starts over.
    void play(int speed);
    /// Going back reads the recording again from its start.
    Result<> catchUp();

    /// Puts what was answered at the time into the store. Returns whether that is news.
    bool answer(const Question& question);
    /// As the file holds it at this moment. The file is read again for it.
    Result<QJsonObject> readObject(const ObjectRef& object) const;

private:
    Player(const Catalogue& catalogue, const FileOptions& files, QStringList namespaces);

    Result<> openDumps(io::Files& rest, std::unique_ptr<Input> first, const FileOptions& files);
    Result<> openRecording(std::unique_ptr<Input> input, const FileOptions& files);
    Result<> checkRereadable() const;
    Result<std::unique_ptr<Input>> reopenRecording() const;

    Playback m_playback;
    QStringList m_namespaces;
    Store m_store;
    RecordingReader::Summary m_summary;
    std::unique_ptr<RecordingReader> m_reader;
    DumpLogs m_logs;
    QElapsedTimer m_sincePosition;
};

} // namespace tidewatch::replay

#pragma once

#include "core/replay/recording_writer.h"
#include "core/session/session.h"
#include "tests/fixtures/estate.h"

#include <QTemporaryDir>

namespace tidewatch::testing {

/// The moment of the fixtures, on the product's clock.
Time fixturesNow();

/// A folder of files for one test.
class ScratchFiles {
public:
    /// A new name in it.
    QString nextPath() { return m_folder.filePath(u"file-%1"_s.arg(++m_count)); }
    QString save(const QByteArray& bytes);

private:
    QTemporaryDir m_folder;
    int m_count = 0;
};

/// A recording that starts at fixturesNow() with every list complete, and whose clock moves only when told.
class ScriptedRecording {
public:
    ScriptedRecording(const QString& path, const fixtures::Estate& estate);

    replay::RecordingWriter& writer() { return *m_writer; }
    void wait(Duration duration);
    /// Gives the object a new version.
    void change(fixtures::Manifest object);
    void remove(const fixtures::Manifest& object);
    void finish();

private:
    std::shared_ptr<replay::RecordingWriter> m_writer;
    JsonParser m_parser;
    Time m_now = fixturesNow();
    int m_version = 1000;
};

/// Once a session has read the files, or has failed to.
State stateOfFiles(const FileOptions& files, SessionOptions options = {});
/// "orphaned-claim safe shop/tikv-db-tikv-3", sorted; or the error.
QStringList verdictsIn(const State& state);
/// Every word that a report says of the clusters and the findings.
QString wordingOf(const State& state);
/// As of fixturesNow().
QString wordingOf(const Snapshot& snapshot);
/// What a gzip file holds, as far as it can be read.
QByteArray unpacked(const QString& path);

} // namespace tidewatch::testing

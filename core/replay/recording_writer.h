#pragma once

#include "core/mirror/tap.h"
#include "core/replay/recording_format.h"
#include "core/replay/reducer.h"
#include "core/sources/source.h"

#include <QJsonObject>

#include <atomic>
#include <mutex>

struct gzFile_s;

namespace tidewatch::replay {

/// Writes what a store is given to a recording: begin(), the first lists, loaded(), the changes, finish().
/// One thread at a time may use it, except where noted.
class RecordingWriter : public StoreTap {
public:
    /// Refuses a file that exists and holds anything. Only its owner may read the new one.
    static Result<std::shared_ptr<RecordingWriter>> create(const Catalogue& catalogue, const QString& path);
    ~RecordingWriter() override;
    Q_DISABLE_COPY_MOVE(RecordingWriter)

    /// `clock` tells the server's time. finish() no longer asks it.
    void begin(const QString& context, const QString& server, std::function<Time()> clock);
    /// The first lists are in, and playback starts here. Only the first call counts.
    void loaded(const QString& serverVersion);
    /// Notes that the recording has come this far, and about twice a second makes the file readable up to here.
    void tick();
    /// Keeps the reply to a dry run as it keeps that kind of object, and any other as far as its source's redactor
    /// lets.
    void answered(const Question& question, const Result<kube::Response>& reply);
    Result<> finish();

    /// These two are safe on any thread.
    qint64 changes() const { return m_changes; }
    std::optional<Error> failure() const;

    void scopeSet(const QStringList& namespaces) override;
    void servedSet(const QList<kube::ApiResource>& resources) override;
    void coverageSet(const Resource& resource, const QString& ns, const Coverage& coverage) override;
    void coverageCleared(const Resource& resource, const QString& ns) override;
    void listStarted(const Resource& resource, const QString& ns) override;
    void listItem(const Resource& resource, const QString& ns, const JsonView& object) override;
    void listFinished(const Resource& resource, const QString& ns) override;
    void changed(const Resource& resource, const JsonView& object, Time seen) override;
    void deleted(const Resource& resource, const JsonView& object) override;

private:
    RecordingWriter(const Catalogue& catalogue, QString path, gzFile_s* file);

    QJsonObject placeOf(const Resource& resource, const QString& ns);
    void write(Entry entry, Time at, QJsonObject members, const QByteArray& object = {});
    void writeLine(const QByteArray& line);
    void check(bool succeeded);

    QString m_path;
    gzFile_s* m_file;
    std::function<Time()> m_clock;
    Reducer m_reducer;
    QHash<const Resource*, int> m_numbers;
    QJsonArray m_served;
    bool m_loaded = false;
    Time m_reached;
    Time m_flushed;
    std::atomic<qint64> m_changes = 0;
    mutable std::mutex m_mutex;
    std::optional<Error> m_failure;
};

} // namespace tidewatch::replay

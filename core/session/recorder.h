#pragma once

#include "core/session/session.h"

namespace tidewatch {

/// Records one context to a file. It lists and watches by itself, since a session that is already running has let go
/// of most objects' JSON.
class Recorder : public QObject {
    Q_OBJECT
public:
    /// Refuses a file that exists and holds anything.
    static Result<std::unique_ptr<Recorder>> start(const QString& path, SessionOptions options);
    ~Recorder() override;

    /// Until finish().
    Session& session() const { return *m_session; }
    const QString& path() const { return m_path; }
    qint64 changes() const;
    /// Whether the first lists are in. Its length counts from then.
    bool hasBegun() const { return m_loaded.has_value(); }
    Duration length() const;
    /// Why it cannot go on.
    std::optional<Error> failure() const;

    /// Ends the file. One that never got as far as the first lists is removed.
    Result<> finish();

private:
    Recorder(QString path, const SessionOptions& options);

    QString m_path;
    std::shared_ptr<replay::RecordingWriter> m_writer;
    std::unique_ptr<Session> m_session;
    std::optional<Time> m_loaded;
};

} // namespace tidewatch

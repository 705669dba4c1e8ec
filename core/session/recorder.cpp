#include "core/session/recorder.h"

#include "core/operators/catalogue.h"
#include "core/replay/recording_writer.h"

#include <QFile>

namespace tidewatch {

Result<std::unique_ptr<Recorder>> Recorder::start(const QString& path, SessionOptions options)
{
    if (options.readsFiles())
        return Error{.kind = Error::Kind::Input, .detail = u"Only a live cluster can be recorded, not a file."_s};
    const Result<std::shared_ptr<replay::RecordingWriter>> writer
        = replay::RecordingWriter::create(standardCatalogue(), path);
    if (!writer)
        return writer.error();
    options.recording = *writer;
    options.watch = true;
    options.depth = Depth::Everything;
    options.rules.helmBaselines = false;
    return std::unique_ptr<Recorder>(new Recorder(path, options));
}

Recorder::Recorder(QString path, const SessionOptions& options)
    : m_path(std::move(path))
    , m_writer(options.recording)
    , m_session(std::make_unique<Session>(options))
{
    connect(m_session.get(), &Session::updated, this, [this] {
        const Connection::Phase phase = m_session->state().connection.phase;
        if (!m_loaded && (phase == Connection::Phase::Live || phase == Connection::Phase::Stale))
            m_loaded = localNow();
    });
}

Recorder::~Recorder()
{
    std::ignore = finish();
}

qint64 Recorder::changes() const
{
    return m_writer->changes();
}

Duration Recorder::length() const
{
    return m_loaded ? localNow() - *m_loaded : Duration();
}

std::optional<Error> Recorder::failure() const
{
    if (!m_loaded && m_session && m_session->state().connection.phase == Connection::Phase::Failed)
        return m_session->state().connection.error;
    return m_writer->failure();
}

Result<> Recorder::finish()
{
    if (!m_session)
        return {};
    const Error early = failure().value_or(Error{
        .kind = Error::Kind::Cancelled, .detail = u"Stopped before the first lists were in, so nothing was saved."_s});
    m_session.reset();
    Result<> finished = m_writer->finish();
    if (m_loaded)
        return finished;
    QFile::remove(m_path);
    return early;
}

} // namespace tidewatch

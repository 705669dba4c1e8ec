#include "core/replay/player.h"

#include <QFileInfo>
#include <QJsonDocument>

namespace tidewatch::replay {
namespace {

Error cannotOpen(const QString& detail, const QString& hint = {})
{
    return {.kind = Error::Kind::Input, .detail = detail, .hint = hint};
}

Error recordingAmongFiles()
{
    return cannotOpen(u"A recording cannot be opened together with other files."_s, u"Only dumps add up."_s);
}

} // namespace

bool looksLikeClusterFile(const QString& path)
{
    Input input(path);
    if (RecordingReader::recognises(input))
        return true;
    const auto has
        = [&](std::string_view word) { return input.held().substr(0, 16'384).find(word) != std::string_view::npos; };
    return has("apiVersion") && has("metadata") && !has("audit.k8s.io/") && !has("auditID") && !has("AuditId")
        && !has("protoPayload");
}

Player::Player(const Catalogue& catalogue, const FileOptions& files, QStringList namespaces)
    : m_playback{.paths = files.paths}
    , m_namespaces(std::move(namespaces))
    , m_store(catalogue)
{
}

Result<std::unique_ptr<Player>> Player::open(const Catalogue& catalogue, const FileOptions& files,
                                             const QStringList& namespaces)
{
    std::unique_ptr<Player> player(new Player(catalogue, files, namespaces));
    auto input = std::make_unique<Input>(player->m_playback.paths.first());
    const bool recording = RecordingReader::recognises(*input);
    Result<> opened
        = recording ? player->openRecording(std::move(input), files) : player->openDumps(std::move(input), files);
    if (opened)
        opened = player->catchUp();
    if (!opened)
        return opened.error();
    return player;
}

Result<> Player::openDumps(std::unique_ptr<Input> first, const FileOptions& files)
{
    if (std::holds_alternative<Duration>(files.at))
        return cannotOpen(u"A dump has no start to count from."_s,
                          u"Give --at the time at which it was taken, such as 2025-03-01T14:00:00Z."_s);
    DumpReader reader(m_store.snapshot().catalogue());
    for (const QString& path : files.paths) {
        const std::unique_ptr<Input> input = first ? std::exchange(first, {}) : std::make_unique<Input>(path);
        if (RecordingReader::recognises(*input))
            return recordingAmongFiles();
        if (Result<> read = reader.read(*input); !read)
            return read;
    }
    const Time* given = std::get_if<Time>(&files.at);
    m_playback.start = m_playback.end = m_playback.position = given ? *given : reader.moment();
    m_summary.context = m_playback.fileNames();
    return reader.fill(m_store, files.wholeDump ? AbsentKinds::Empty : AbsentKinds::Unknown);
}

Result<> Player::openRecording(std::unique_ptr<Input> input, const FileOptions& files)
{
    if (m_playback.paths.size() > 1)
        return recordingAmongFiles();
    m_reader = std::make_unique<RecordingReader>(std::move(input), m_store);
    if (Result<> read = m_reader->advanceTo(Time::max()); !read)
        return read;
    m_summary = m_reader->summary();
    m_playback.source
        = m_playback.paths.first() == demoRecording ? Playback::Source::Demo : Playback::Source::Recording;
    m_playback.start = m_summary.loaded.value_or(m_summary.reached);
    m_playback.end = m_playback.position = m_summary.reached;
    m_playback.cutOff = !m_summary.ended;

    if (const Time* time = std::get_if<Time>(&files.at))
        m_playback.position = *time;
    else if (const Duration* offset = std::get_if<Duration>(&files.at))
        m_playback.position = m_playback.start + std::min(*offset, m_playback.end - m_playback.start + 1s);
    // Its start is printed to the second.
    if (m_playback.position <= m_playback.start - 1s || m_playback.position > m_playback.end)
        return cannotOpen(u"The recording runs from %1 to %2, which is %3, and does not hold that moment."_s.arg(
            formatTime(m_playback.start), formatTime(m_playback.end),
            describeDuration(m_playback.end - m_playback.start)));
    seek(m_playback.position);
    return {};
}

Connection Player::connection() const
{
    return {.phase = Connection::Phase::Live,
            .context = m_summary.context,
            .server = m_summary.server,
            .serverVersion = m_summary.serverVersion,
            .playback = m_playback,
            .watched = m_reader != nullptr};
}

void Player::seek(Time position)
{
    m_playback.position = std::clamp(position, m_playback.start, m_playback.end);
    m_sincePosition.start();
}

void Player::play(int speed)
{
    m_playback.speed = std::clamp(speed, 0, fastest);
    seek(speed > 0 && m_playback.position == m_playback.end ? m_playback.start : m_playback.position);
}

Result<> Player::catchUp()
{
    if (m_playback.speed > 0)
        seek(m_playback.position + Duration(m_sincePosition.elapsed()) * m_playback.speed);
    if (m_playback.position == m_playback.end)
        m_playback.speed = 0;
    if (m_reader && m_reader->summary().reached > m_playback.position) {
        Result<std::unique_ptr<Input>> input = reopen(m_playback.paths.first());
        if (!input)
            return input.error();
        m_store = Store(m_store.snapshot().catalogue());
        m_reader = std::make_unique<RecordingReader>(std::move(*input), m_store);
    }
    if (Result<> read = m_reader ? m_reader->advanceTo(m_playback.position) : Result<>(); !read)
        return read;
    if (!m_namespaces.isEmpty())
        m_store.setScope(m_namespaces);
    return {};
}

Result<std::unique_ptr<Input>> Player::reopen(const QString& path) const
{
    auto input = std::make_unique<Input>(path);
    if (path == u"-" || !QFileInfo(path).isFile())
        return input->problem(u"it is gone, or is a stream that can be read only once"_s);
    if (RecordingReader::recognises(*input) != (m_reader != nullptr))
        return input->problem(u"it has been replaced since it was opened"_s);
    return input;
}

bool Player::answer(const Question& question)
{
    const SourceKey& key = question.key;
    const RecordingReader::Reply* reply = m_reader ? m_reader->reply(key) : nullptr;
    const KeptAnswerPtr known = keptAnswer(m_store.snapshot(), key);
    const Time time = reply ? reply->time : Time();
    if ((known && known->tried == time) || (!reply && question.isDryRun()))
        return false;
    const auto* refusal = std::get_if<Error>(&question.request);
    const Error unasked
        = refusal ? *refusal : Error{.kind = Error::Kind::Refused, .detail = u"the file does not hold it"_s};
    m_store.setAnswer(key.ns, key.name(), key.version,
                      question.answerFrom(reply ? reply->response : unasked, time, known));
    return true;
}

Result<QJsonObject> Player::readObject(const ObjectRef& object) const
{
    const ObjectPtr record = m_store.snapshot().find(object);
    if (!record)
        return Error{.kind = Error::Kind::NotFound, .detail = u"The file does not hold it at this moment."_s};
    QByteArray bytes = record->json.unpacked();
    const auto observer = [&](const Resource& resource, const JsonView& json) {
        if (&resource == record->resource && json["metadata"]["name"].text() == record->name
            && json["metadata"]["namespace"].text() == record->ns)
            bytes = json.toBytes();
    };
    for (const QString& path : bytes.isEmpty() ? m_playback.paths : QStringList()) {
        Result<std::unique_ptr<Input>> input = reopen(path);
        if (!input)
            return input.error();
        Store unused(m_store.snapshot().catalogue());
        const Result<> read = m_reader
            ? RecordingReader(std::move(*input), unused, observer).advanceTo(m_playback.position)
            : DumpReader(m_store.snapshot().catalogue(), observer).read(**input);
        if (!read)
            return read.error();
    }
    return QJsonDocument::fromJson(bytes).object();
}

} // namespace tidewatch::replay

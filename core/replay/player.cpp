#include "core/replay/player.h"

#include <QFileInfo>
#include <QJsonDocument>

#include <new>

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

/// Null at the end.
std::unique_ptr<Input> nextInput(io::Files& files)
{
    const std::optional<io::File> file = files.next();
    return file ? std::make_unique<Input>(*file) : nullptr;
}

Result<> readDumps(DumpReader& reader, io::Files& rest, std::unique_ptr<Input> input)
{
    try {
        for (; input; input = nextInput(rest)) {
            if (!input->isMember() && RecordingReader::recognises(*input))
                return recordingAmongFiles();
            if (Result<> read = reader.read(*input); !read)
                return read;
        }
    } catch (const std::bad_alloc&) {
        return cannotOpen(u"The dump does not fit in memory."_s, u"Dump one namespace at a time."_s);
    }
    return {};
}

} // namespace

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
    io::Files found(files.paths);
    std::unique_ptr<Input> input = nextInput(found);
    const bool recording = input && !QFileInfo(files.paths.first()).isDir() && RecordingReader::recognises(*input);
    Result<> opened = recording ? player->openRecording(std::move(input), files)
                                : player->openDumps(found, std::move(input), files);
    if (opened)
        opened = player->catchUp();
    if (!opened)
        return opened.error();
    return player;
}

Result<> Player::openDumps(io::Files& rest, std::unique_ptr<Input> first, const FileOptions& files)
{
    if (std::holds_alternative<Duration>(files.at))
        return cannotOpen(u"A dump has no start to count from."_s,
                          u"Give --at the time at which it was taken, such as 2025-03-01T14:00:00Z."_s);
    DumpReader reader(m_store.snapshot().catalogue());
    Result<> read = readDumps(reader, rest, std::move(first));
    if (read)
        read = reader.fill(m_store, files.wholeDump ? AbsentKinds::Empty : AbsentKinds::Unknown);
    m_logs = reader.logs();
    m_playback.notes = reader.notes();
    m_playback.onlyManifests = reader.holdsOnlyManifests();
    const Time* given = std::get_if<Time>(&files.at);
    m_playback.start = m_playback.end = m_playback.position = given ? *given : reader.moment();
    m_summary.context = m_playback.fileNames();
    return read;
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
        Result<std::unique_ptr<Input>> input = reopenRecording();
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

Result<> Player::checkRereadable() const
{
    for (const QString& path : m_playback.paths) {
        if (const QFileInfo file(path); path == u"-" || !(file.isFile() || file.isDir()))
            return cannotOpen(u"%1 is gone, or is a stream that can be read only once."_s.arg(m_playback.fileNames()));
    }
    return {};
}

Result<std::unique_ptr<Input>> Player::reopenRecording() const
{
    if (const Result<> there = checkRereadable(); !there)
        return there.error();
    auto input = std::make_unique<Input>(m_playback.paths.first());
    if (!RecordingReader::recognises(*input))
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
    Result<kube::Response> response = reply ? reply->response : unasked;
    if (const std::optional<QByteArray> log = m_logs.reply(question, m_store.snapshot()))
        response = kube::Response{.code = 200, .body = *log};
    m_store.setAnswer(key.ns, key.name(), key.version, question.answerFrom(response, time, known));
    return true;
}

Result<QJsonObject> Player::readObject(const ObjectRef& object) const
{
    const ObjectPtr record = m_store.snapshot().find(object);
    if (!record)
        return Error{.kind = Error::Kind::NotFound, .detail = u"The file does not hold it at this moment."_s};
    QByteArray bytes = record->json.unpacked();
    if (!bytes.isEmpty())
        return QJsonDocument::fromJson(bytes).object();
    const auto observer = [&](const Resource& resource, const JsonView& json) {
        const JsonView metadata = json["metadata"];
        if (&resource == record->resource && metadata["name"].text() == record->name
            && metadata["namespace"].text() == record->ns && metadata["uid"].text() == record->uid)
            bytes = json.toBytes();
    };
    Result<> read = checkRereadable();
    if (read && m_reader) {
        Result<std::unique_ptr<Input>> input = reopenRecording();
        Store unused(m_store.snapshot().catalogue());
        read = input ? RecordingReader(std::move(*input), unused, observer).advanceTo(m_playback.position)
                     : input.error();
    } else if (read) {
        io::Files files(m_playback.paths);
        DumpReader reader(m_store.snapshot().catalogue(), observer);
        read = readDumps(reader, files, nextInput(files));
    }
    if (!read)
        return read.error();
    return QJsonDocument::fromJson(bytes).object();
}

} // namespace tidewatch::replay

#include "core/replay/recording_writer.h"

#include <QFile>
#include <QFileInfo>
#include <QUrl>

#include <unistd.h>
#include <zlib.h>

#include <cerrno>

namespace tidewatch::replay {
namespace {

constexpr Duration flushPeriod = 500ms;

QJsonValue storedTime(const std::optional<Time>& time)
{
    return time ? QJsonValue(qint64(time->time_since_epoch().count())) : QJsonValue();
}

Error cannotWrite(const QString& path, const QString& why, const QString& hint = {})
{
    return {Error::Kind::Input, "writing " + path, why, hint};
}

} // namespace

Result<std::shared_ptr<RecordingWriter>> RecordingWriter::create(const Catalogue& catalogue, const QString& path)
{
    const QFileInfo existing(path);
    const bool placeholder = existing.isFile() && !existing.isSymLink() && existing.size() == 0;
    if (existing.exists() && !placeholder)
        return cannotWrite(path, u"it exists already"_s, u"Choose another name, or remove it first."_s);
    QFile file(path);
    const auto ownerOnly = QFile::ReadOwner | QFile::WriteOwner;
    if (!file.open(placeholder ? QFile::Append : QFile::WriteOnly | QFile::NewOnly, ownerOnly))
        return cannotWrite(path, file.errorString());
    file.setPermissions(ownerOnly);
    gzFile packed = gzdopen(dup(file.handle()), "wb");
    if (!packed)
        return cannotWrite(path, qt_error_string(errno));
    return std::shared_ptr<RecordingWriter>(new RecordingWriter(catalogue, path, packed));
}

RecordingWriter::RecordingWriter(const Catalogue& catalogue, QString path, gzFile_s* file)
    : m_path(std::move(path))
    , m_file(file)
    , m_clock(localNow)
    , m_reducer(catalogue)
{
}

RecordingWriter::~RecordingWriter()
{
    if (m_file)
        gzclose(m_file);
}

void RecordingWriter::begin(const QString& context, const QString& server, std::function<Time()> clock)
{
    m_clock = std::move(clock);
    const QJsonObject header{{"format", recordingFormat},
                             {"release", TIDEWATCH_VERSION},
                             {"context", context},
                             {"server", QUrl(server).toString(QUrl::RemoveUserInfo | QUrl::RemoveQuery)}};
    writeLine(QByteArrayView(recordingSignature).toByteArray() + toCompactJson(header).mid(1));
    tick();
}

void RecordingWriter::loaded(const QString& serverVersion)
{
    if (std::exchange(m_loaded, true))
        return;
    write(Entry::Loaded, m_clock(), {{"serverVersion", serverVersion}});
    m_flushed = {};
    tick();
}

void RecordingWriter::tick()
{
    m_reached = m_clock();
    if (std::chrono::abs(m_reached - m_flushed) < flushPeriod)
        return;
    m_flushed = m_reached;
    write(Entry::Tick, m_reached, {});
    check(gzflush(m_file, Z_SYNC_FLUSH) == Z_OK);
}

void RecordingWriter::answered(const Question& question, const Result<kube::Response>& reply)
{
    const auto* dryRun = std::get_if<kube::Write>(&question.request);
    const Resource* resource = dryRun ? m_reducer.catalogue().find(dryRun->target.group, dryRun->target.kind) : nullptr;
    const auto redact = question.key.source->redact;
    if (!resource && !redact)
        return;
    const auto [ns, key] = question.key.id();
    QJsonObject members{{"namespace", ns}, {"key", key}, {"version", question.key.version}};
    QByteArray object;
    if (!reply) {
        // A dry run's refusal may quote the object, and only a Service is kept whole.
        members["error"] = !resource || resource->kind == Kind::Service ? m_reducer.masker().text(reply.error().detail)
                                                                        : u"the dry run failed"_s;
        members["failure"] = nameIn(failureNames, reply.error().kind);
    } else if (resource) {
        JsonParser parser;
        const Result<JsonView> body = parser.parse(reply->body);
        object = body ? m_reducer.reduce(resource->kind, *body) : "{}";
    } else {
        members["body"] = QString::fromUtf8(redact(reply->body, m_reducer.masker()));
    }
    write(Entry::Answer, m_clock(), members, object);
}

Result<> RecordingWriter::finish()
{
    if (m_file) {
        write(Entry::End, m_reached, {});
        check(gzclose(std::exchange(m_file, nullptr)) == Z_OK);
    }
    const std::optional<Error> error = failure();
    return error ? Result<>(*error) : Result<>();
}

std::optional<Error> RecordingWriter::failure() const
{
    const std::lock_guard lock(m_mutex);
    return m_failure;
}

void RecordingWriter::scopeSet(const QStringList& namespaces)
{
    write(Entry::Scope, m_clock(), {{"namespaces", QJsonArray::fromStringList(namespaces)}});
}

void RecordingWriter::servedSet(const QList<kube::ApiResource>& resources)
{
    QJsonArray served;
    for (const kube::ApiResource& resource : resources) {
        served.append(QJsonObject{{"group", resource.group},
                                  {"version", resource.version},
                                  {"plural", resource.plural},
                                  {"kind", resource.kind},
                                  {"namespaced", resource.namespaced}});
    }
    if (std::exchange(m_served, served) != served)
        write(Entry::Served, m_clock(), {{"resources", served}});
}

void RecordingWriter::coverageSet(const Resource& resource, const QString& ns, const Coverage& coverage)
{
    QJsonArray outages;
    for (const Coverage::Outage& outage : coverage.outages)
        outages.append(QJsonObject{{"from", storedTime(outage.from)}, {"until", storedTime(outage.until)}});
    QJsonObject members = placeOf(resource, ns);
    members["state"] = nameIn(coverageNames, coverage.state);
    members["message"] = m_reducer.masker().text(coverage.message);
    members["polled"] = coverage.polled;
    members["since"] = storedTime(coverage.watchedSince);
    members["outages"] = outages;
    write(Entry::Coverage, m_clock(), members);
}

void RecordingWriter::coverageCleared(const Resource& resource, const QString& ns)
{
    write(Entry::CoverageCleared, m_clock(), placeOf(resource, ns));
}

void RecordingWriter::listStarted(const Resource& resource, const QString& ns)
{
    write(Entry::ListStarted, m_clock(), placeOf(resource, ns));
}

void RecordingWriter::listItem(const Resource& resource, const QString& ns, const JsonView& object)
{
    write(Entry::ListItem, m_clock(), placeOf(resource, ns), m_reducer.reduce(resource.kind, object));
}

void RecordingWriter::listFinished(const Resource& resource, const QString& ns)
{
    write(Entry::ListFinished, m_clock(), placeOf(resource, ns));
}

void RecordingWriter::changed(const Resource& resource, const JsonView& object, Time seen)
{
    ++m_changes;
    write(Entry::Changed, seen, placeOf(resource, {}), m_reducer.reduce(resource.kind, object));
}

void RecordingWriter::deleted(const Resource& resource, const JsonView& object)
{
    ++m_changes;
    write(Entry::Deleted, m_clock(), placeOf(resource, {}), m_reducer.reduce(resource.kind, object));
}

QJsonObject RecordingWriter::placeOf(const Resource& resource, const QString& ns)
{
    if (!m_numbers.contains(&resource)) {
        m_numbers.insert(&resource, int(m_numbers.size()));
        write(Entry::Resource, m_clock(),
              {{"group", resource.group},
               {"plural", resource.plural},
               {"kind", resource.apiKind},
               {"namespaced", resource.scope != Resource::Scope::Cluster},
               {"operators", !resource.labelSelector.isEmpty()},
               {"surveyed", resource.kind == Kind::Custom || resource.kind == Kind::ForeignClone},
               {"about", resource.subject}});
    }
    QJsonObject place{{"resource", m_numbers.value(&resource)}};
    if (!ns.isEmpty())
        place["namespace"] = ns;
    return place;
}

void RecordingWriter::write(Entry entry, Time at, QJsonObject members, const QByteArray& object)
{
    members["entry"] = nameIn(entryNames, entry);
    members["at"] = storedTime(at);
    const QByteArray line = toCompactJson(members);
    writeLine(object.isEmpty() ? line : QByteArray(line.chopped(1) + ",\"object\":" + object + '}'));
}

void RecordingWriter::writeLine(const QByteArray& line)
{
    check(gzwrite(m_file, line.constData(), unsigned(line.size())) == line.size() && gzputc(m_file, '\n') == '\n');
}

void RecordingWriter::check(bool succeeded)
{
    if (succeeded)
        return;
    const QString why = qt_error_string(errno);
    const std::lock_guard lock(m_mutex);
    if (!m_failure)
        m_failure = cannotWrite(m_path, why, u"What was written before that still opens."_s);
}

} // namespace tidewatch::replay

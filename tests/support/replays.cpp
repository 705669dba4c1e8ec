#include "tests/support/replays.h"

#include "core/mirror/records/surveyed.h"
#include "core/operators/catalogue.h"
#include "core/replay/dump_reader.h"
#include "core/report/report.h"
#include "core/rules/analyzer.h"

#include <QJsonDocument>
#include <QTest>

namespace tidewatch::testing {
namespace {

const Resource& resourceOfManifest(const fixtures::Manifest& object)
{
    const QString group = object.apiVersion().section(u'/', -2, -2);
    const Resource* known = standardCatalogue().find(group, object.kind());
    return known ? *known : *otherResource(group, object.kind().toLower() + u's', object.kind(), true);
}

} // namespace

Time fixturesNow()
{
    return Time(Duration(fixtures::now().toMSecsSinceEpoch()));
}

QString ScratchFiles::save(const QByteArray& bytes)
{
    QFile file(nextPath());
    if (!file.open(QFile::WriteOnly) || file.write(bytes) != bytes.size())
        qFatal("Cannot write %s", qPrintable(file.fileName()));
    return file.fileName();
}

ScriptedRecording::ScriptedRecording(const QString& path, const fixtures::Estate& estate)
    : m_writer(*replay::RecordingWriter::create(standardCatalogue(), path))
{
    m_writer->begin(u"prod"_s, u"https://prod.example"_s, [this] { return m_now; });
    ScratchFiles files;
    replay::Input dump(files.save(estate.bytes()));
    QSet<const Resource*> custom;
    replay::DumpReader reader(standardCatalogue(), [&](const Resource& resource, const JsonView& json) {
        m_writer->listItem(resource, {}, json);
        if (resource.kind == Kind::Custom)
            custom.insert(&resource);
    });
    if (const Result<> read = reader.read(dump); !read)
        qFatal("%s", qPrintable(read.error().message()));
    QList<kube::ApiResource> served;
    for (const Resource* resource : standardCatalogue().resources()) {
        m_writer->listFinished(*resource, {});
        m_writer->coverageSet(*resource, {}, {.state = Coverage::State::Live, .watchedSince = m_now});
        served.append({resource->group, resource->versions.first(), resource->plural, resource->apiKind});
    }
    for (const Resource* resource : std::as_const(custom))
        m_writer->listFinished(*resource, {});
    for (const Resource* resource : surveyedResources())
        m_writer->coverageSet(*resource, {}, {.state = Coverage::State::Live});
    m_writer->servedSet(served);
    m_writer->loaded(u"v1.34.0"_s);
}

void ScriptedRecording::wait(Duration duration)
{
    m_now += duration;
    m_writer->tick();
}

void ScriptedRecording::change(fixtures::Manifest object)
{
    object.set("metadata.resourceVersion", QString::number(++m_version));
    m_writer->changed(resourceOfManifest(object), *m_parser.parse(object.bytes()), m_now);
}

void ScriptedRecording::remove(const fixtures::Manifest& object)
{
    m_writer->deleted(resourceOfManifest(object), *m_parser.parse(object.bytes()));
}

void ScriptedRecording::finish()
{
    if (const Result<> finished = m_writer->finish(); !finished)
        qFatal("%s", qPrintable(finished.error().message()));
}

State stateOfFiles(const FileOptions& files, SessionOptions options)
{
    options.from = files;
    const Session session(options);
    QEventLoop loop;
    QObject::connect(&session, &Session::updated, &loop, &QEventLoop::quit);
    loop.exec();
    return session.state();
}

QStringList verdictsIn(const State& state)
{
    if (const std::optional<Error>& error = state.connection.error)
        return {error->message()};
    QStringList lines;
    for (const Finding& finding : allFindings(state.parts))
        lines << u"%1 %2 %3"_s.arg(toString(finding.rule), toString(finding.verdict), finding.object.path());
    lines.sort();
    return lines;
}

QString wordingOf(const State& state)
{
    Report nameless = reportOf(state);
    nameless.context.clear();
    nameless.connectionFlags.clear();
    const QJsonObject report = toJson(nameless);
    return QString::fromUtf8(QJsonDocument(QJsonArray{report["clusters"], report["findings"]}).toJson());
}

QString wordingOf(const Snapshot& snapshot)
{
    return wordingOf(State{{.phase = Connection::Phase::Live}, snapshot, analyze(snapshot, fixturesNow())});
}

QByteArray unpacked(const QString& path)
{
    const io::Blocks file = io::gunzipped(io::blocksOfFile(path));
    QByteArray text;
    for (Result<QByteArrayView> block; (block = file()) && !block->isEmpty();)
        text += *block;
    return text;
}

} // namespace tidewatch::testing

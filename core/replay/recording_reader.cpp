#include "core/replay/recording_reader.h"

#include "core/mirror/records/surveyed.h"

namespace tidewatch::replay {
namespace {

constexpr qsizetype mostResources = 1000;

std::optional<Time> recordedTime(const JsonView& milliseconds)
{
    constexpr qint64 year10000 = 253'402'300'800'000;
    const qint64 count = milliseconds.integer(-1);
    return count >= 0 && count < year10000 ? std::optional(Time(Duration(count))) : std::nullopt;
}

Coverage recordedCoverage(const JsonView& json)
{
    return {.state = valueIn(coverageNames, json["state"].text()).value_or(Coverage::State::Missing),
            .message = json["message"].text(),
            .polled = json["polled"].boolean(),
            .watchedSince = recordedTime(json["since"]),
            .outages = json["outages"].map([](const JsonView& outage) {
                return Coverage::Outage{recordedTime(outage["from"]).value_or(Time()), recordedTime(outage["until"])};
            })};
}

kube::ApiResource recordedApiResource(const JsonView& json)
{
    return {json["group"].text(), json["version"].text(), json["plural"].text(), json["kind"].text(),
            json["namespaced"].boolean()};
}

} // namespace

bool RecordingReader::recognises(Input& input)
{
    return input.firstAfterSpace() && input.held().starts_with(recordingSignature);
}

RecordingReader::RecordingReader(std::unique_ptr<Input> input, Store& store, ObjectObserver observer)
    : m_input(std::move(input))
    , m_store(store)
    , m_observer(std::move(observer))
{
}

Result<> RecordingReader::advanceTo(Time time)
{
    // A line without its end is where the file was cut off.
    for (std::string_view line; (line = m_input->line()).ends_with('\n'); m_input->drop(line.size())) {
        const Result<JsonView> json = m_parser.parse(line);
        if (!json)
            return damaged(u"is not valid JSON"_s);
        if (!std::exchange(m_hasHeader, true)) {
            if (Result<> known = readHeader(*json); !known)
                return known;
            continue;
        }
        const std::optional<Entry> entry = valueIn(entryNames, QUtf8StringView((*json)["entry"].utf8()));
        const std::optional<Time> at = recordedTime((*json)["at"]);
        if (!entry || !at || m_summary.ended)
            return damaged(m_summary.ended ? u"comes after the end"_s : u"is not an entry"_s);
        if (m_summary.loaded && *at > time)
            return {};
        // The clock is only set once the server has answered.
        m_summary.reached = m_summary.loaded ? std::max(m_summary.reached, *at) : *at;
        if (Result<> applied = apply(*entry, *json, *at); !applied)
            return applied;
    }
    if (m_input->failure() || m_resources.isEmpty())
        return m_input->problem(u"the recording was cut off before it held anything"_s);
    return {};
}

Result<> RecordingReader::readHeader(const JsonView& header)
{
    if (const qint64 format = header["format"].integer(); format < 1 || format > recordingFormat)
        return m_input->problem(
            u"it is a recording in format %1, and this release reads formats 1 to %2"_s.arg(format).arg(
                recordingFormat),
            u"Open it with the release that made it, %1, or a later one."_s.arg(header["release"].text()));
    if (header["format"].integer() == 1) {
        for (const Resource* resource : surveyedResources())
            m_store.setCoverage(*resource, {},
                                {Coverage::State::NotInDump,
                                 resource->kind == Kind::Custom
                                     ? u"the recording holds no custom resources"_s
                                     : u"the recording holds no PVCs of other namespaces"_s});
    }
    m_summary.context = header["context"].text();
    m_summary.server = header["server"].text();
    return {};
}

Result<> RecordingReader::apply(Entry entry, const JsonView& json, Time at)
{
    switch (entry) {
    case Entry::Resource: return declareResource(json);
    case Entry::Scope: m_store.setScope(json["namespaces"].texts()); break;
    case Entry::Served: m_store.setServed(json["resources"].map(recordedApiResource)); break;
    case Entry::Answer: keepReply(json, at); break;
    case Entry::Loaded:
        m_summary.loaded = m_summary.loaded.value_or(at);
        m_summary.serverVersion = json["serverVersion"].text();
        break;
    case Entry::Tick: break;
    case Entry::End: m_summary.ended = true; break;
    default: return applyToResource(entry, json, at);
    }
    return {};
}

Result<> RecordingReader::applyToResource(Entry entry, const JsonView& json, Time at)
{
    const Resource* resource = m_resources.value(json["resource"].integer(-1));
    if (!resource)
        return damaged(u"names no resource"_s);
    const QString ns = json["namespace"].text();
    const JsonView object = json["object"];
    if (object && m_observer)
        m_observer(*resource, object);
    switch (entry) {
    case Entry::Coverage: m_store.setCoverage(*resource, ns, recordedCoverage(json)); break;
    case Entry::CoverageCleared: m_store.clearCoverage(*resource, ns); break;
    case Entry::ListStarted: m_unfinishedLists.remove({resource, ns}); break;
    case Entry::ListItem: m_unfinishedLists[{resource, ns}].append(m_store.listed(*resource, object)); break;
    case Entry::ListFinished: m_store.replace(*resource, ns, m_unfinishedLists.take({resource, ns})); break;
    case Entry::Changed: m_store.changed(*resource, object, at); break;
    case Entry::Deleted: m_store.deleted(*resource, object); break;
    default: break;
    }
    return {};
}

Result<> RecordingReader::declareResource(const JsonView& json)
{
    if (m_resources.size() >= mostResources)
        return damaged(u"goes past the limit of %1 resources"_s.arg(mostResources));
    const kube::ApiResource named = recordedApiResource(json);
    if (json["surveyed"].boolean()) {
        const Resource& clones = surveyedResource(Kind::ForeignClone);
        m_resources.append(named.group.isEmpty() && named.kind == clones.apiKind
                               ? &clones
                               : &customResource(named.group, named.plural, named.kind));
        return {};
    }
    // Format 1 has one list of events, and does not say that they are those of claims.
    const QString about
        = json["about"] || named.plural != u"events" ? json["about"].text() : u"PersistentVolumeClaim"_s;
    const QList<const Resource*>& followed = m_store.snapshot().catalogue().resources();
    const auto standard = std::ranges::find_if(followed, [&](const Resource* resource) {
        return resource->group == named.group && resource->plural == named.plural && resource->subject == about
            && resource->labelSelector.isEmpty() != json["operators"].boolean();
    });
    m_resources.append(standard != followed.end()
                           ? *standard
                           : otherResource(named.group, named.plural, named.kind, named.namespaced));
    return {};
}

void RecordingReader::keepReply(const JsonView& json, Time at)
{
    const QByteArray body = json["object"] ? json["object"].toBytes() : json["body"].text().toUtf8();
    Reply reply{json["version"].text(), at, kube::Response{.code = 200, .body = body}};
    // Format 2 tells only whether a dry run was invalid.
    const Error::Kind otherwise = json["invalid"].boolean() ? Error::Kind::Invalid : Error::Kind::Server;
    if (json["error"])
        reply.response = Error{.kind = valueIn(failureNames, json["failure"].text()).value_or(otherwise),
                               .detail = json["error"].text()};
    m_replies.insert({json["namespace"].text(), json["key"].text()}, reply);
}

const RecordingReader::Reply* RecordingReader::reply(const SourceKey& key) const
{
    const auto found = m_replies.constFind(key.id());
    return found != m_replies.constEnd() && found->version == key.version ? &*found : nullptr;
}

Error RecordingReader::damaged(const QString& clause)
{
    return m_input->problem(u"the recording is damaged: line %1 %2"_s.arg(m_input->lineNumber()).arg(clause),
                            u"Copy it again, as a binary file."_s);
}

} // namespace tidewatch::replay

#include "core/audit/ledger.h"

#include <QRegularExpression>
#include <QUuid>

#include <algorithm>
#include <charconv>
#include <tuple>

namespace tidewatch::audit {
namespace {

constexpr char tupleSeparator = '\xff'; // never part of UTF-8
constexpr size_t longestText = 1024;    // the API server cuts user agents here too
constexpr size_t uuidTextSize = 36;
constexpr size_t uuidSize = 16;
constexpr unsigned char packedUuid = 255; // in place of an audit ID's length

size_t hashOf(std::string_view text)
{
    return std::hash<std::string_view>()(text);
}

/// Versions are compared for equality alone. The low half of a number tells apart any two within four billion writes.
quint32 shortVersion(std::string_view version)
{
    quint64 number = 0;
    const char* end = version.data() + version.size();
    return quint32(std::from_chars(version.data(), end, number).ptr == end ? number : hashOf(version));
}

/// Of two copies of an event, the one that logged more is kept.
int richness(const Entry& entry)
{
    return (entry.body == Body::NotLogged ? 0 : 1) + (entry.returnedVersion == 0 ? 0 : 1);
}

/// BigQuery's "2025-03-01 10:00:00.1 UTC" and the Azure portal's "3/1/2025, 10:00:00.100 AM", in RFC 3339. Empty for
/// any other form: without AM or PM, nothing says which number is the day.
QString fromTableTime(const QString& text)
{
    static const QRegularExpression plain(uR"(\A(\d{4}-\d\d-\d\d) (\d\d:\d\d:[\d.]+) ?(?:UTC|Z|([+-][\d:]+))?\z)"_s);
    static const QRegularExpression american(
        uR"(\A(\d\d?)/(\d\d?)/(\d{4}),? (\d\d?)(:\d\d:[\d.]+)[ \x{a0}\x{202f}]([AP])M\z)"_s);
    if (const QRegularExpressionMatch match = plain.match(text); match.hasMatch())
        return match.captured(1) + u'T' + match.captured(2) + (match.hasCaptured(3) ? match.captured(3) : u"Z"_s);
    const QRegularExpressionMatch match = american.match(text);
    if (!match.hasMatch())
        return {};
    const int hour = match.captured(4).toInt() % 12 + (match.captured(6) == u'P' ? 12 : 0);
    return QString::asprintf("%04d-%02d-%02dT%02d", match.captured(3).toInt(), match.captured(1).toInt(),
                             match.captured(2).toInt(), hour)
        + match.captured(5) + u'Z';
}

} // namespace

quint32 TuplePool::add(std::initializer_list<std::string_view> texts)
{
    m_scratch.clear();
    for (const std::string_view text : texts)
        m_scratch.append(text.substr(0, longestText)).push_back(tupleSeparator);
    for (size_t hash = hashOf(m_scratch);; ++hash) {
        quint32& number = m_numberByHash[hash];
        if (number == 0) {
            number = quint32(m_ends.size());
            m_ends.push_back(m_bytes.append(m_scratch).size());
        }
        if (bytesAt(number) == m_scratch)
            return number;
    }
}

std::string_view TuplePool::bytesAt(quint32 number) const
{
    const size_t start = number == 0 ? 0 : m_ends[number - 1];
    return std::string_view(m_bytes).substr(start, m_ends[number] - start);
}

QStringList TuplePool::at(quint32 number) const
{
    const std::string_view bytes = bytesAt(number);
    QStringList texts;
    for (const QByteArray& text : QByteArray(bytes.data(), qsizetype(bytes.size())).split(tupleSeparator))
        texts.append(QString::fromUtf8(text));
    return texts;
}

void Ledger::add(const LoggedRequest& request)
{
    const qint64 finished = microseconds(request.finished);
    const qint64 received = request.received.empty() ? finished : microseconds(request.received);
    // Clients may choose their audit IDs, so an ID alone does not identify a request.
    const size_t id = request.auditId.empty() ? m_entries.size() : hashOf(request.auditId);
    const size_t name = request.verb == Verb::Create ? 0 : hashOf(request.name);
    Entry entry{
        .identity = qHashMulti(0, id, name, hashOf(request.user), int(request.verb)),
        .received = received,
        .took = quint32(std::clamp<qint64>(finished - received, 0, UINT32_MAX)),
        .auditId = storeAuditId(request.auditId),
        .client = m_clients.add({request.user, request.impersonated, request.userAgent, request.subresource}),
        .uid = request.returnedUid.empty() ? 0 : m_uids.add({request.returnedUid}),
        .sentVersion = shortVersion(request.sentVersion),
        .returnedVersion = shortVersion(request.returnedVersion),
        .code = quint16(std::clamp(request.code, 0, 999)),
        .verb = request.verb,
        .body = request.body,
    };
    // Most names occur only in a create and a delete, which prove nothing unless a version came back.
    if (!entry.succeeded() || entry.modifies() || entry.returnedVersion != 0)
        entry.object = m_objects.add({request.group, request.resource, request.ns, request.name});
    if (entry.client == m_userOfClient.size())
        m_userOfClient.push_back(m_users.add({request.user}));
    if (!request.kind.empty() && m_kinds.add({request.group, request.resource, request.kind}) > m_kindsSeen) {
        const QStringList texts = m_kinds.at(++m_kindsSeen);
        m_loggedKinds.insert(texts[1] + u'.' + texts[0], texts[2]);
    }
    m_entries.push_back(entry);
}

qint64 Ledger::settle()
{
    std::sort(m_entries.begin(), m_entries.end(), [](const Entry& a, const Entry& b) {
        return a.identity != b.identity ? a.identity < b.identity : richness(a) > richness(b);
    });
    const auto isWrite = [](const Entry& entry) { return entry.verb != Verb::Get; };
    const auto writesBefore = std::ranges::count_if(m_entries, isWrite);
    const auto same = [](const Entry& a, const Entry& b) { return a.identity == b.identity; };
    m_entries.erase(std::unique(m_entries.begin(), m_entries.end(), same), m_entries.end());

    std::sort(m_entries.begin(), m_entries.end(), [](const Entry& a, const Entry& b) {
        return std::tie(a.object, a.received, a.auditId) < std::tie(b.object, b.received, b.auditId);
    });
    return writesBefore - std::ranges::count_if(m_entries, isWrite);
}

QString Ledger::userName(quint32 user) const
{
    const QString name = m_users.at(user).value(0);
    return name.isEmpty() ? u"(no user)"_s : name;
}

LoggedClient Ledger::clientOf(const Entry& entry) const
{
    const QStringList texts = m_clients.at(entry.client);
    return {userName(userOf(entry)), texts.value(1), texts.value(2), texts.value(3)};
}

ObjectRef Ledger::objectOf(const Entry& entry) const
{
    const QStringList texts = m_objects.at(entry.object);
    const QString group = texts.value(0);
    const QString resource = texts.value(1);
    const QString kind = m_loggedKinds.value(resource + u'.' + group);
    return {.kind = kind.isEmpty() ? m_knownKinds.value(resource, resource) : kind,
            .ns = texts.value(2),
            .name = texts.value(3),
            .uid = m_uids.at(entry.uid).value(0),
            .group = group};
}

quint32 Ledger::storeAuditId(std::string_view id)
{
    const auto start = quint32(m_auditIds.size());
    const bool mayPack
        = id.size() == uuidTextSize && std::ranges::none_of(id, [](char c) { return c >= 'A' && c <= 'F'; });
    const QUuid uuid = mayPack ? QUuid::fromString(QLatin1StringView(id.data(), qsizetype(id.size()))) : QUuid();
    const QByteArray bytes = uuid.isNull()
        ? QByteArray(id.data(), qsizetype(std::min<size_t>(id.size(), packedUuid - 1)))
        : uuid.toRfc4122();
    m_auditIds.push_back(char(uuid.isNull() ? bytes.size() : packedUuid));
    m_auditIds.insert(m_auditIds.end(), bytes.begin(), bytes.end());
    return start;
}

QString Ledger::auditIdOf(const Entry& entry) const
{
    const auto length = static_cast<unsigned char>(m_auditIds[entry.auditId]);
    QByteArray bytes(length == packedUuid ? qsizetype(uuidSize) : length, Qt::Uninitialized);
    std::copy_n(m_auditIds.begin() + entry.auditId + 1, bytes.size(), bytes.begin());
    return length == packedUuid ? QUuid::fromRfc4122(bytes).toString(QUuid::WithoutBraces) : QString::fromUtf8(bytes);
}

// parseTime stops at milliseconds, which cannot order requests, and is too slow to call for each event.
qint64 Ledger::microseconds(std::string_view timestamp)
{
    constexpr size_t secondsAt = std::string_view("2025-03-01T10:00:").size();
    if (timestamp.size() <= secondsAt)
        return 0;
    if (timestamp[std::string_view("2025-03-01").size()] != 'T')
        return microseconds(fromTableTime(QString::fromUtf8(QByteArrayView(timestamp))).toStdString());
    const size_t zoneAt = std::min(timestamp.find_first_not_of("0123456789.", secondsAt), timestamp.size());
    const std::string_view minute = timestamp.substr(0, secondsAt);
    const std::string_view zone = timestamp.substr(zoneAt);
    if (m_lastMinuteText.size() != minute.size() + 2 + zone.size() || !m_lastMinuteText.starts_with(minute)
        || !m_lastMinuteText.ends_with(zone)) {
        m_lastMinuteText.assign(minute).append("00").append(zone);
        m_lastMinute = parseTime(std::string_view(m_lastMinuteText));
    }
    double seconds = 0;
    std::from_chars(timestamp.data() + secondsAt, timestamp.data() + zoneAt, seconds);
    if (!m_lastMinute || seconds > 61)
        return 0;
    return m_lastMinute->time_since_epoch().count() * 1000 + qRound64(seconds * 1e6);
}

} // namespace tidewatch::audit

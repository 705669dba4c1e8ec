#include "core/audit/log_reader.h"

#include "core/audit/tally.h"
#include "core/base/text.h"
#include "core/io/splitter.h"

#include <QRegularExpression>

namespace tidewatch::audit {
namespace {

Error notAnAuditLog(const QString& cause)
{
    return {Error::Kind::Input,
            {},
            "not an audit log: " + cause,
            u"Give the file that the API server writes to --audit-log-path, or an export from EKS, GKE or AKS."_s};
}

Error binaryData()
{
    Error error = notAnAuditLog(u"it holds binary data"_s);
    error.hint = u"If it is a spreadsheet, save it as CSV. If it is an archive other than tar or zip, unpack it."_s;
    return error;
}

Error endlessGap(qint64 limit)
{
    return {Error::Kind::Input,
            {},
            u"it goes on for more than the limit of %1 MiB without an audit event"_s.arg(limit >> 20),
            u"If it is mixed with another log, pick the audit events out first."_s};
}

Error legacyFormat()
{
    return {Error::Kind::Input,
            {},
            u"it is in the legacy audit format, which records no bodies or versions"_s,
            u"Run the API server with --audit-log-format=json."_s};
}

bool startsAsYaml(std::string_view head)
{
    static const QRegularExpression start(uR"(\A(#.*\n|\s)*(---|(- )*\w+:)\s)"_s);
    return start.match(QString::fromLatin1(QByteArrayView(head.substr(0, 4096)))).hasMatch()
        && head.find("\n{") == std::string_view::npos;
}

Result<> splitLog(io::Input& input, const io::PieceSink& sink)
{
    constexpr size_t headSize = size_t(64) << 10;
    while (input.held().size() < headSize && input.readMore()) { }
    const std::string_view head = input.held().substr(0, headSize);
    const io::Layout layout{envelopeKeys, R"({"kind":"Event","apiVersion":"audit.k8s.io/)"};
    if (const std::optional<char> delimiter = io::csvDelimiterIn(head))
        return io::splitCsv(input, *delimiter, sink);
    return startsAsYaml(head) ? io::splitYaml(input, layout, sink) : io::splitJson(input, layout, sink);
}

} // namespace

Result<> LogReader::read(const io::File& file)
{
    EntryCounts counts;
    qint64 eventsSeen = 0;
    qint64 bytesSinceEvent = 0;
    const io::Blocks watched = [&] {
        if (std::exchange(eventsSeen, counts.events) != counts.events)
            bytesSinceEvent = 0;
        auto block = bytesSinceEvent > m_longestGap ? endlessGap(m_longestGap) : file.bytes();
        bytesSinceEvent += block ? block->size() : 0;
        return block;
    };
    io::Input input({file.name, file.isMember, watched});
    Decoder decoder(counts, [this](const LoggedRequest& request) { m_ledger.add(request); });
    qint64 textLines = 0;
    bool legacy = false;
    Result<> read = splitLog(input, [&](const io::Piece& piece) -> Result<> {
        if (piece.kind == io::Piece::Kind::Value) {
            decoder.decode(piece.json);
        } else if (piece.kind == io::Piece::Kind::ListStart) {
            decoder.startList(piece.json);
        } else if (piece.kind == io::Piece::Kind::Text) {
            ++textLines;
            // No reason to stop yet: a server that logs JSON also quotes such lines among its errors.
            legacy = legacy || piece.text.find(" AUDIT: id=\"") != std::string_view::npos;
            if (counts.events == 0 && piece.text.find('\0') != std::string_view::npos)
                return binaryData();
        }
        counts.oversized += piece.kind == io::Piece::Kind::Oversized ? 1 : 0;
        counts.damaged += piece.kind == io::Piece::Kind::Damaged ? 1 : 0;
        return {};
    });
    if (file.isMember && counts.events == 0 && !input.failure()) {
        m_otherMembers.append(file.name);
        return {};
    }
    if (read && counts.events == 0 && legacy)
        read = legacyFormat();
    if (read && counts.events == 0 && textLines + counts.foreign > 0)
        read = notAnAuditLog(textLines > 0 ? u"it is not JSON, YAML or CSV with events in it"_s
                                           : u"it holds no audit event"_s);
    if (!read)
        return input.problem(read.error().detail, read.error().hint);

    counts.foreign += textLines;
    m_events += counts.events;
    noteSkipped(file.name, counts);
    return {};
}

void LogReader::noteSkipped(const QString& name, const EntryCounts& counts)
{
    QStringList skipped;
    const auto add = [&](qint64 count, const QString& one, const QString& many) {
        m_skipped += count;
        if (count > 0)
            skipped.append(counted(count, one, many));
    };
    const QString limit = u" over %1 MiB"_s.arg(io::Layout::largestLogEntry >> 20);
    add(counts.damaged, u"entry that is cut off or not valid JSON"_s, u"entries that are cut off or not valid JSON"_s);
    add(counts.oversized, "entry" + limit, "entries" + limit);
    add(counts.foreign, u"entry that is not an audit event"_s, u"entries that are not audit events"_s);
    if (!skipped.isEmpty())
        m_notes.append(u"Skipped %1 in %2."_s.arg(listed(skipped), name));

    // A file that has only just been rotated in is no reason to refuse the others.
    if (counts.events == 0 && skipped.isEmpty())
        m_notes.append(u"There are no events in %1."_s.arg(name));
    if (counts.events == 0) {
        m_withoutEvents.append(name);
        m_skippedWithoutEvents += skipped;
    }
}

Result<AuditReport> LogReader::finish()
{
    if (m_events == 0 && !m_otherMembers.isEmpty())
        return notAnAuditLog(u"there is no audit event in %1"_s.arg(listed(m_otherMembers, 3)));
    if (m_events == 0) {
        Error error = notAnAuditLog(
            m_skippedWithoutEvents.isEmpty() ? u"it is empty"_s : "it holds only " + listed(m_skippedWithoutEvents));
        error.doing = "reading " + listed(m_withoutEvents);
        return error;
    }
    const qint64 duplicates = m_ledger.settle();
    AuditReport report = tally(m_ledger);
    report.events = m_events;
    report.duplicates = duplicates;
    report.skippedLines = m_skipped;
    report.notes = m_notes + report.notes;
    if (duplicates > 0)
        report.notes.append(
            u"Left out %1 of writes already counted."_s.arg(counted(duplicates, u"copy"_s, u"copies"_s)));
    if (!m_otherMembers.isEmpty())
        report.notes.append(u"Skipped %1 with no audit event: %2."_s.arg(counted(m_otherMembers.size(), u"file"_s),
                                                                         listed(m_otherMembers, 3)));
    if (report.writes == 0)
        report.notes.append(
            u"The log holds no finished write that stores anything. Check that the audit policy logs writes at stage ResponseComplete."_s);
    return report;
}

} // namespace tidewatch::audit

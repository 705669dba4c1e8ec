#include "core/audit/log_reader.h"

#include "core/audit/tally.h"
#include "core/base/text.h"
#include "core/io/splitter.h"

namespace tidewatch::audit {
namespace {

Error notAnAuditLog(const QString& cause)
{
    return {
        Error::Kind::Input,
        {},
        "not an audit log: " + cause,
        u"Give the file that the API server writes to --audit-log-path, or an export from EKS, GKE or AKS as JSON."_s};
}

Error binaryData()
{
    Error error = notAnAuditLog(u"it holds binary data"_s);
    error.hint = u"If it is an archive, or compressed with anything but gzip, unpack it first."_s;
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

} // namespace

Result<> LogReader::read(const QString& name, const io::Blocks& source)
{
    EntryCounts counts;
    qint64 eventsSeen = 0;
    qint64 bytesSinceEvent = 0;
    io::Input input(name, [&] {
        if (std::exchange(eventsSeen, counts.events) != counts.events)
            bytesSinceEvent = 0;
        auto block = bytesSinceEvent > m_longestGap ? endlessGap(m_longestGap) : source();
        bytesSinceEvent += block ? block->size() : 0;
        return block;
    });
    Decoder decoder(counts, [this](const LoggedRequest& request) { m_ledger.add(request); });
    qint64 textLines = 0;
    bool legacy = false;
    const io::Layout layout{envelopeKeys, R"({"kind":"Event","apiVersion":"audit.k8s.io/)"};
    Result<> read = io::splitJson(input, layout, [&](const io::Piece& piece) -> Result<> {
        if (piece.kind == io::Piece::Kind::Value) {
            decoder.decode(piece.json);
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
    if (read && counts.events == 0 && legacy)
        read = legacyFormat();
    if (read && counts.events == 0 && textLines + counts.foreign > 0)
        read = notAnAuditLog(textLines > 0 ? u"it is not JSON"_s : u"its JSON holds no audit event"_s);
    if (!read)
        return input.problem(read.error().detail, read.error().hint);

    counts.foreign += textLines;
    m_events += counts.events;
    m_fromGke = m_fromGke || counts.fromGke;
    noteSkipped(name, counts);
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
    if (m_fromGke)
        report.notes.append(u"GKE does not log whether a write was a dry run, so dry runs count as writes here."_s);
    if (report.writes == 0)
        report.notes.append(
            u"The log holds no finished write. Check that the audit policy logs writes at stage ResponseComplete."_s);
    return report;
}

} // namespace tidewatch::audit

#pragma once

#include "core/audit/request.h"
#include "core/base/json.h"

#include <QByteArrayList>

#include <functional>

namespace tidewatch::audit {

/// The keys under which the webhook backend and the cloud exports list their entries.
inline constexpr std::string_view envelopeKeys[]
    = {"items", "events", "logEvents", "results", "entries", "records", "tables", "rows"};

struct EntryCounts {
    qint64 events = 0;
    qint64 damaged = 0;
    qint64 oversized = 0;
    qint64 foreign = 0; ///< readable, but no audit event
};

/// Finds the audit events in an entry of any format, and passes on the writes, and the reads that returned a version.
class Decoder {
public:
    Decoder(EntryCounts& counts, std::function<void(const LoggedRequest&)> sink);

    void decode(JsonView entry) { decodeEntry(entry, 0); }
    /// The entries that follow are the items of this list. If it names columns, they are its rows.
    void startList(JsonView head);

private:
    struct Parts {
        JsonView request, response, annotations;
        std::string_view uri;
    };
    struct Spelling;
    struct GkeSpelling;
    /// JSON in a string, in JSON in a string, and so on.
    static constexpr size_t mostWrappers = 4;

    void decodeEntry(JsonView entry, size_t wrappers);
    bool search(JsonView value, size_t wrappers);
    bool searchText(std::string_view text, size_t wrappers);
    bool decodeIfEvent(JsonView value);
    QByteArray rowAsObject(JsonView row) const;
    JsonView nested(JsonView value);
    void decodeEvent(JsonView event, const Spelling& keys);
    void decodeGke(JsonView entry, JsonView payload, const GkeSpelling& keys);
    void complete(LoggedRequest& request, const Parts& parts);

    EntryCounts& m_counts;
    std::function<void(const LoggedRequest&)> m_sink;
    std::array<JsonParser, mostWrappers> m_wrapperParsers;
    std::array<JsonParser, 7> m_columnParsers; ///< one for each nested value of an event
    size_t m_nextColumnParser = 0;
    QByteArrayList m_columns;
};

} // namespace tidewatch::audit

#pragma once

#include "core/audit/request.h"
#include "core/base/json.h"

#include <functional>

namespace tidewatch::audit {

/// The keys under which the webhook backend and the cloud exports list their entries.
inline constexpr std::string_view envelopeKeys[] = {"items", "events", "logEvents", "results", "entries", "records"};

struct EntryCounts {
    qint64 events = 0;
    qint64 damaged = 0;
    qint64 oversized = 0;
    qint64 foreign = 0; ///< readable, but no audit event
    bool fromGke = false;
};

/// Finds the audit events in an entry of any format, and passes on the writes, and the reads that returned a version.
class Decoder {
public:
    Decoder(EntryCounts& counts, std::function<void(const LoggedRequest&)> sink);

    void decode(JsonView entry, size_t wrappers = 0);

private:
    struct Parts {
        JsonView request, response, annotations;
        std::string_view uri;
    };
    struct Spelling;
    static constexpr size_t mostWrappers = 4;

    void unwrap(JsonView entry, size_t wrappers);
    void decodeEvent(JsonView event, const Spelling& keys);
    void decodeGke(JsonView entry);
    void complete(LoggedRequest& request, const Parts& parts);

    EntryCounts& m_counts;
    std::function<void(const LoggedRequest&)> m_sink;
    std::array<JsonParser, mostWrappers> m_wrapperParsers;
    std::array<JsonParser, 7> m_columnParsers; ///< one for each nested value of an event
};

} // namespace tidewatch::audit

#pragma once

#include "core/base/packed_bytes.h"
#include "core/io/input.h"
#include "core/sources/source.h"

#include <QHash>

namespace tidewatch::replay {

/// The ends of the containers' logs that a bundle holds, and every event of a dump: what is asked for, not listed.
class DumpLogs {
public:
    static constexpr size_t longestTail = size_t(128) << 10;
    static constexpr qsizetype mostBytes = qsizetype(512) << 20;
    /// With this, `kubectl cluster-info dump` begins each log.
    static constexpr std::string_view sectionStart = "==== START logs for container ";

    /// False, with nothing read, unless the file's path is that of a container's log.
    bool readFile(io::Input& input);
    /// Reads on to the end of the log that this line begins.
    void readSection(std::string_view start, io::Input& input);

    void keepEvent(const JsonView& json);

    /// What the server would have answered, if the question is for a log that is here, or for events and any is.
    std::optional<QByteArray> reply(const Question& question, const Snapshot& snapshot) const;
    bool isFull() const { return m_bytes > mostBytes; }

private:
    using Key = std::pair<QString, QString>;
    struct Tail {
        PackedBytes text;
        bool onlyIfWaiting = false;
    };

    void keep(const Key& key, std::string_view text, bool onlyIfWaiting = false);

    QHash<Key, Tail> m_tails;
    QHash<QString, QByteArrayList> m_events; ///< by eventKeyOf() their subject
    qsizetype m_bytes = 0;
};

} // namespace tidewatch::replay

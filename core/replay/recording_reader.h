#pragma once

#include "core/replay/dump_reader.h"
#include "core/replay/recording_format.h"
#include "core/sources/source.h"

namespace tidewatch::replay {

/// Feeds a store from a recording, forwards only, holding one entry at a time.
class RecordingReader {
public:
    struct Summary {
        QString context;
        QString server;
        QString serverVersion;
        std::optional<Time> loaded; ///< when the first lists were in
        Time reached;
        bool ended = false; ///< the last entry was read, so it was not cut off
    };

    struct Reply {
        QString version;
        Time time;
        Result<kube::Response> response;
    };

    static bool recognises(Input& input);

    /// `input` is one that it recognises.
    RecordingReader(std::unique_ptr<Input> input, Store& store, ObjectObserver observer = {});

    /// Applies the first lists, and what followed up to `time`.
    Result<> advanceTo(Time time);
    const Summary& summary() const { return m_summary; }
    /// The latest so far; null if there is none.
    const Reply* reply(const SourceKey& key) const;

private:
    Result<> readHeader(const JsonView& header);
    Result<> apply(Entry entry, const JsonView& json, Time at);
    Result<> applyToResource(Entry entry, const JsonView& json, Time at);
    Result<> declareResource(const JsonView& json);
    void keepReply(const JsonView& json, Time at);
    Error damaged(const QString& clause);

    std::unique_ptr<Input> m_input;
    Store& m_store;
    ObjectObserver m_observer;
    JsonParser m_parser;
    bool m_hasHeader = false;
    Summary m_summary;
    QList<const Resource*> m_resources;
    QHash<std::pair<const Resource*, QString>, QList<ObjectPtr>> m_unfinishedLists;
    QHash<std::pair<QString, QString>, Reply> m_replies;
};

} // namespace tidewatch::replay

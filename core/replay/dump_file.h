#pragma once

#include "core/io/splitter.h"
#include "core/replay/dump_coverage.h"
#include "core/replay/dump_logs.h"

#include <functional>

namespace tidewatch::replay {

/// Hears of each object as a file holds it.
using ObjectObserver = std::function<void(const Resource&, const JsonView&)>;

/// What one file of a dump holds. After a fault, it is what came before that.
struct DumpFile {
    QList<ObjectPtr> objects;
    QHash<const Resource*, QString> versions;
    QList<ListContents> lists;
    ListContents documents{.form = ListContents::Form::Documents};
    Time moment;
    bool holdsKubernetes = false; ///< some object or list names its kind, whether or not any rule reads that
    bool holdsState = false;      ///< something in it has been on a server, so it is no file of manifests
    bool holdsLogs = false;
    bool isGarbled = false; ///< the fault is in its syntax, or in reading it
    std::optional<Error> fault;
};

DumpFile readDumpFile(io::Input& input, const Catalogue& catalogue, DumpLogs& logs, const ObjectObserver& observer);

} // namespace tidewatch::replay

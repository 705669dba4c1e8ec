#pragma once

#include "core/mirror/object.h"

namespace tidewatch {

/// A Backup of either TiDB Operator.
struct TidbBackup : Object {
    static constexpr Kind kind = Kind::of<TidbBackup>();

    QString cluster;
    bool isLog = false;       ///< it records changes for as long as it runs
    bool isHalted = false;    ///< a log backup that its spec pauses or stops
    bool deletesData = false; ///< its data goes with the object
    QString phase;            ///< the type of the condition that was written last
    QList<Condition> conditions;
    std::optional<Time> completed;
    std::optional<Time> checkpoint; ///< up to which a log backup has recorded

    QString schedule() const { return labels.value(u"tidb.pingcap.com/backup-schedule"_s); }
    bool hasFailed() const { return phase == "Failed"_L1 || phase == "Invalid"_L1; }
    bool isGood() const { return phase == "Complete"_L1 && !isLog && !deleting; }

    static Resource resourceIn(const QString& group);
    static KindInfo describe();
    static std::shared_ptr<Object> decode(const JsonView& json);
};

/// Only operator v1 has these.
struct TidbBackupSchedule : Object {
    static constexpr Kind kind = Kind::of<TidbBackupSchedule>();

    QString cron;
    bool paused = false;
    QString lastBackup; ///< the one that it made last, whatever became of it

    static KindInfo describe();
    static std::shared_ptr<Object> decode(const JsonView& json);
};

} // namespace tidewatch

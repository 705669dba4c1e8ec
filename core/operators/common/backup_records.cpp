#include "core/operators/common/backup_records.h"

namespace tidewatch {

Resource TidbBackup::resourceIn(const QString& group)
{
    return Resource{kind, group, "backups", "Backup", {"v1alpha1"}}.noted(u"TiDB's backups are not checked"_s);
}

KindInfo TidbBackup::describe()
{
    return {.recorded = under("spec", "br.cluster backupMode logSubcommand cleanPolicy")
                + under("status", "phase logCheckpointTs"),
            .hasRestlessStatus = true};
}

std::shared_ptr<Object> TidbBackup::decode(const JsonView& json)
{
    const JsonView spec = json["spec"];
    const JsonView status = json["status"];
    const std::string_view command = spec["logSubcommand"].utf8();
    auto backup = std::make_shared<TidbBackup>();
    backup->cluster = spec["br"]["cluster"].text();
    backup->isLog = spec["backupMode"].utf8() == "log";
    backup->isHalted = spec["logStop"].boolean() || command == "log-stop" || command == "log-pause";
    backup->deletesData = spec["cleanPolicy"].utf8() == "Delete" || spec["cleanPolicy"].utf8() == "OnFailure";
    backup->phase = status["phase"].text();
    backup->conditions = decodeConditions(status["conditions"]);
    backup->completed = status["timeCompleted"].time();
    // The low 18 bits of one of PD's timestamps count within the millisecond.
    if (const qint64 timestamp = status["logCheckpointTs"].text().toLongLong(); timestamp > 0)
        backup->checkpoint = Time(Duration(timestamp >> 18));
    return backup;
}

KindInfo TidbBackupSchedule::describe()
{
    return {.recorded = u"spec.schedule status.lastBackup"_s, .hasRestlessStatus = true};
}

std::shared_ptr<Object> TidbBackupSchedule::decode(const JsonView& json)
{
    auto schedule = std::make_shared<TidbBackupSchedule>();
    schedule->cron = json["spec"]["schedule"].text();
    schedule->paused = json["spec"]["pause"].boolean();
    schedule->lastBackup = json["status"]["lastBackup"].text();
    return schedule;
}

} // namespace tidewatch

#pragma once

#include "core/base/cluster_identity.h"
#include "core/base/result.h"
#include "core/base/time.h"

#include <QHash>
#include <QVariant>

#include <map>
#include <memory>

class QSqlQuery;

namespace tidewatch::timeline {

/// `$XDG_STATE_HOME/tidewatch/timeline.sqlite`
QString timelinePath();

/// One connection to the file, for one thread. After a failure every statement does nothing, so that a caller checks
/// once, at the end.
class Database {
public:
    static constexpr int formatVersion = 1;
    using Row = QVariantList;

    /// Makes the file if there is none. One that is damaged, or of a newer format, is left as it is.
    explicit Database(const QString& path);
    ~Database();
    Q_DISABLE_COPY_MOVE(Database)

    /// `sql` is a literal, and is prepared once.
    QList<Row> run(const char* sql, const Row& values = {});
    /// The first column of the first row; zero without one.
    qint64 number(const char* sql, const Row& values = {});
    Result<> status() const;

    /// Zero for a cluster that it has never seen.
    qint64 findCluster(const ClusterIdentity& identity);

private:
    void create();
    void fail(const QSqlQuery& query);

    QString m_path;
    QString m_connection;
    std::map<const char*, std::unique_ptr<QSqlQuery>> m_statements;
    std::optional<Error> m_error;
};

inline QVariant stored(Time time)
{
    return qint64(time.time_since_epoch().count());
}
inline Time timeIn(const QVariant& column)
{
    return Time(Duration(column.toLongLong()));
}

/// Forgets everything, of every cluster.
Result<> clearTimeline(const QString& path = timelinePath());

} // namespace tidewatch::timeline

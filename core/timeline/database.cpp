#include "core/timeline/database.h"

#include <QDir>
#include <QFileInfo>
#include <QSqlDatabase>
#include <QSqlError>
#include <QSqlQuery>
#include <QSqlRecord>
#include <QUuid>

namespace tidewatch::timeline {
namespace {

// Times are milliseconds since 1970, on the server's clock. A part is one namespace of one cluster, `known` its last
// known state, and a watch one unbroken time of watching.
constexpr const char* schema[] = {
    "CREATE TABLE clusters(id INTEGER PRIMARY KEY AUTOINCREMENT, server TEXT, uid TEXT, authority TEXT)",
    "CREATE TABLE watches(id INTEGER PRIMARY KEY AUTOINCREMENT, until INTEGER, ended INTEGER)",
    "CREATE TABLE parts(id INTEGER PRIMARY KEY, cluster INTEGER, namespace TEXT, since INTEGER, watch INTEGER,"
    " UNIQUE(cluster, namespace))",
    "CREATE TABLE known(part INTEGER, key TEXT, value TEXT, detail TEXT, PRIMARY KEY(part, key))",
    "CREATE TABLE entries(id INTEGER PRIMARY KEY, part INTEGER, database TEXT, object TEXT, key TEXT,"
    " start INTEGER, end INTEGER, detail TEXT)",
    "CREATE INDEX entries_of_database ON entries(part, database, end)",
    "CREATE INDEX entries_by_age ON entries(end)",
    "CREATE TABLE samples(part INTEGER, claim TEXT, time INTEGER, available INTEGER, capacity INTEGER,"
    " PRIMARY KEY(part, claim, time)) WITHOUT ROWID",
    "PRAGMA user_version = 1",
};

} // namespace

QString timelinePath()
{
    const QString state = qEnvironmentVariable("XDG_STATE_HOME");
    return (QDir::isAbsolutePath(state) ? state : QDir::homePath() + "/.local/state") + "/tidewatch/timeline.sqlite";
}

Database::Database(const QString& path)
    : m_path(path)
    , m_connection(QUuid::createUuid().toString())
{
    // SQLite would make it readable by all. Its side files take their mode from this one.
    const QFile::Permissions own = QFile::ReadOwner | QFile::WriteOwner;
    const QFileInfo folder(QFileInfo(path).path());
    QDir().mkpath(folder.path());
    QDir().mkdir(folder.filePath(), own | QFile::ExeOwner);
    if (QFile file(path); !file.exists())
        std::ignore = file.open(QIODevice::WriteOnly | QIODevice::NewOnly, own);

    QSqlDatabase database = QSqlDatabase::addDatabase(u"QSQLITE"_s, m_connection);
    database.setDatabaseName(path);
    if (!database.open()) {
        m_error = Error{Error::Kind::Input, u"opening the timeline "_s + path, database.lastError().text()};
        return;
    }
    const qint64 version = number("PRAGMA user_version");
    if (version > formatVersion)
        m_error = Error{Error::Kind::Input, u"opening the timeline "_s + path, u"a newer Tidewatch wrote it"_s};
    else if (version == 0)
        create();
    run("PRAGMA synchronous = NORMAL");
    run("PRAGMA secure_delete = ON");
    run("PRAGMA journal_size_limit = 4194304");
    run("PRAGMA cache_size = -512");
}

Database::~Database()
{
    m_statements.clear();
    QSqlDatabase::removeDatabase(m_connection);
}

void Database::create()
{
    run("PRAGMA auto_vacuum = INCREMENTAL");
    run("PRAGMA journal_mode = WAL");
    run("BEGIN IMMEDIATE");
    // Another program may have been quicker.
    if (number("PRAGMA user_version") == 0) {
        for (const char* statement : schema)
            run(statement);
    }
    run("COMMIT");
}

QList<Database::Row> Database::run(const char* sql, const Row& values)
{
    if (m_error)
        return {};
    std::unique_ptr<QSqlQuery>& query = m_statements[sql];
    if (!query) {
        query = std::make_unique<QSqlQuery>(QSqlDatabase::database(m_connection));
        query->setForwardOnly(true);
        if (!query->prepare(QString::fromLatin1(sql))) {
            fail(*query);
            return {};
        }
    }
    // Qt binds a null QString as NULL, which equals nothing.
    for (int place = 0; place < values.size(); ++place)
        query->bindValue(place, values[place] == QVariant(QString()) ? QVariant(u""_s) : values[place]);
    QList<Row> rows;
    const bool started = query->exec();
    const int columns = started ? query->record().count() : 0;
    while (started && query->next()) {
        Row& row = rows.emplace_back();
        for (int column = 0; column < columns; ++column)
            row.append(query->value(column));
    }
    if (query->lastError().isValid())
        fail(*query);
    query->finish();
    return rows;
}

qint64 Database::number(const char* sql, const Row& values)
{
    return run(sql, values).value(0).value(0).toLongLong();
}

void Database::fail(const QSqlQuery& query)
{
    // SQLITE_CORRUPT and SQLITE_NOTADB
    const bool damaged = QStringList{"11", "26"}.contains(query.lastError().nativeErrorCode());
    const QString cause = query.lastError().databaseText();
    m_error = Error{Error::Kind::Input, u"using the timeline "_s + m_path,
                    damaged ? u"the file is damaged (%1)"_s.arg(cause) : cause,
                    damaged ? u"The file is kept as it is. Move it away to start a new timeline."_s : QString()};
}

Result<> Database::status() const
{
    return m_error ? Result<>(*m_error) : Result<>();
}

qint64 Database::findCluster(const ClusterIdentity& identity)
{
    for (const Row& row : run("SELECT id, server, uid, authority FROM clusters ORDER BY id DESC")) {
        if (identity.isSameAs({row[1].toString(), row[2].toString(), row[3].toString()}))
            return row[0].toLongLong();
    }
    return 0;
}

Result<> clearTimeline(const QString& path)
{
    if (!QFileInfo::exists(path))
        return {};
    Database database(path);
    for (const char* statement :
         {"BEGIN IMMEDIATE", "DELETE FROM entries", "DELETE FROM samples", "DELETE FROM known", "DELETE FROM parts",
          "DELETE FROM watches", "DELETE FROM clusters", "COMMIT", "VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)"})
        database.run(statement);
    return database.status();
}

} // namespace tidewatch::timeline

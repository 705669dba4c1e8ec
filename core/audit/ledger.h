#pragma once

#include "core/audit/request.h"
#include "core/base/object_ref.h"
#include "core/base/time.h"

#include <QHash>
#include <QStringList>

#include <deque>
#include <string>
#include <vector>

namespace tidewatch::audit {

/// Numbers each distinct tuple of texts, and stores it once. Number zero is the empty tuple.
class TuplePool {
public:
    quint32 add(std::initializer_list<std::string_view> texts);
    QStringList at(quint32 number) const;

private:
    std::string_view bytesAt(quint32 number) const;

    std::string m_bytes;
    std::vector<size_t> m_ends{0};
    QHash<size_t, quint32> m_numberByHash;
    std::string m_scratch;
};

/// What is kept of a request. Files may come in any order, so nothing is judged until all are read,
/// and this size times the number of writes is most of the memory used.
struct Entry {
    size_t identity; ///< equal for two copies of one event
    qint64 received; ///< in microseconds since 1970, or zero if unknown
    quint32 took;    ///< in microseconds
    quint32 auditId;
    quint32 object;
    quint32 client;
    quint32 uid;
    quint32 sentVersion; ///< zero if unknown
    quint32 returnedVersion;
    quint16 code;
    Verb verb;
    Body body;

    qint64 finished() const { return received + took; }
    bool succeeded() const { return code >= 200 && code < 300; }
    bool modifies() const { return succeeded() && (verb == Verb::Update || verb == Verb::Patch); }
    Time time() const { return Time(Duration(received / 1000)); }
};
static_assert(sizeof(Entry) <= 48);

struct LoggedClient {
    QString user;
    QString impersonated;
    QString userAgent;
    QString subresource;
};

/// Every request of a log, in a compact form.
class Ledger {
public:
    explicit Ledger(QHash<QString, QString> kindsByResource)
        : m_knownKinds(std::move(kindsByResource))
    {
    }

    void add(const LoggedRequest& request);
    /// Drops the repeated events, returning how many were writes, and sorts the rest by object and time.
    qint64 settle();

    const std::deque<Entry>& entries() const { return m_entries; }
    quint32 userOf(const Entry& entry) const { return m_userOfClient[entry.client]; }
    QString userName(quint32 user) const;
    LoggedClient clientOf(const Entry& entry) const;
    ObjectRef objectOf(const Entry& entry) const;
    QString auditIdOf(const Entry& entry) const;

private:
    quint32 storeAuditId(std::string_view id);
    qint64 microseconds(std::string_view timestamp);

    QHash<QString, QString> m_knownKinds;
    std::deque<Entry> m_entries;
    std::deque<char> m_auditIds;
    TuplePool m_users, m_clients, m_objects, m_kinds, m_uids;
    std::vector<quint32> m_userOfClient{0};
    QHash<QString, QString> m_loggedKinds; ///< by resource and group
    quint32 m_kindsSeen = 0;
    std::string m_lastMinuteText;
    std::optional<Time> m_lastMinute;
};

} // namespace tidewatch::audit

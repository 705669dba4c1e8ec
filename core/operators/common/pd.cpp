#include "core/operators/common/pd.h"

namespace tidewatch::pd {
namespace {

using Query = QList<std::pair<QString, QString>>;

// Without a leader, PD takes 3 s to say so.
constexpr Source pdSource(const char* name, Duration period, bool backsWrites, bool isRegionCheck = false)
{
    return {.name = name,
            .title = "The PD",
            .period = period,
            .deadline = 4s,
            .largest = isRegionCheck ? longestRegionCheck : qsizetype(8) << 20,
            .right = "get services/proxy (ClusterRole tidewatch-deep)",
            .redact = isRegionCheck ? redactRegionCheck : redactAnswer,
            .backsWrites = backsWrites};
}

constexpr Source guardingClaims(Source source)
{
    source.guardsClaims = true;
    return source;
}

template <typename T>
struct Path {
    Source source;
    const char* path;
    Result<T> (*decode)(const QByteArray&);
};

// PD is asked for nothing else. Some of its GETs profile it, make it dial out, or list every region.
constexpr Path<QString> clusterPath{guardingClaims(pdSource("pd-cluster", 15s, true)), "cluster", decodeClusterId};
constexpr Path<QList<Store>> storesPath{guardingClaims(pdSource("pd-stores", 15s, true)), "stores", decodeStores};
constexpr Path<QList<Member>> membersPath{guardingClaims(pdSource("pd-members", 1min, true)), "members", decodeMembers};
constexpr Path<int> copiesPath{pdSource("pd-replicate", 5min, true), "config/replicate", decodeCopies};
constexpr Path<double> schedulePath{pdSource("pd-schedule", 5min, false), "config/schedule", decodeLowSpaceRatio};
constexpr Path<QStringList> evictionsPath{pdSource("pd-evictions", 30s, false),
                                          "scheduler-config/evict-leader-scheduler/list", decodeEvictions};
constexpr Path<Regions> downPath{pdSource("pd-down-peers", 30s, true, true), "regions/check/down-peer",
                                 decodeDownPeers};
constexpr Path<Regions> pendingPath{pdSource("pd-pending-peers", 30s, true, true), "regions/check/pending-peer",
                                    decodePendingPeers};
constexpr Path<MemberLoad::Drain> drainPath{pdSource("pd-drain", 30s, false), "stores/progress", decodeDrain};

template <typename T>
TypedKey<T> keyOfPath(const Address& pd, const Path<T>& path, const QString& store = {})
{
    QString version = pd.database.uid + u'/' + pd.clusterId;
    // A list from the time of a restart must not pass for what the restart has left behind.
    if (&path.source == &evictionsPath.source)
        version += u'/' + pd.restartingPods.join(u',');
    return {{&path.source, pd.database.ns,
             pd.database.kind + u'/' + pd.database.name + (store.isEmpty() ? store : u'/' + store), version}};
}

Question::Request requestForPath(const Address& pd, const char* path, const Query& query = {})
{
    if (pd.tls)
        return Error{.kind = Error::Kind::Refused,
                     .detail = u"under tlsCluster, PD wants a client certificate that the API server cannot present"_s};
    if (pd.joinsUnknown)
        return Error{.kind = Error::Kind::Refused,
                     .detail = u"it belongs to a cluster that cannot be seen from here"_s};
    return relayed("services", pd.service,
                   u":%1/proxy/pd/api/v1/%2"_s.arg(QString::number(pd.port), QLatin1StringView(path)), query);
}

template <typename T>
Question questionAt(const Address& pd, const Path<T>& path, const Query& query = {}, const QString& store = {})
{
    Question question
        = keyOfPath(pd, path, store).question(pd.database, requestForPath(pd, path.path, query), path.decode);
    if (auto* request = std::get_if<kube::Request>(&question.request))
        request->headOnly = path.source.redact == redactRegionCheck;
    question.mayBeAbsent = &path.source == &evictionsPath.source || &path.source == &drainPath.source;
    return question;
}

Question identityQuestion(const Address& pd)
{
    const auto decode = [expected = pd.clusterId](const QByteArray& body) -> Result<QString> {
        Result<QString> id = decodeClusterId(body);
        if (id && !expected.isEmpty() && *id != expected)
            return Error{
                .kind = Error::Kind::Refused,
                .detail = u"its cluster id is %1 and the resource's is %2, so it is not believed"_s.arg(*id, expected)};
        return id;
    };
    return keyOfPath(pd, clusterPath).question(pd.database, requestForPath(pd, clusterPath.path), decode);
}

bool isBelieved(const Snapshot& snapshot, const Address& pd)
{
    return bool(keyOfPath(pd, clusterPath).in(snapshot));
}

template <typename T>
Answer<T> answerAt(const Snapshot& snapshot, const Address& pd, const Path<T>& path, const QString& store = {})
{
    return isBelieved(snapshot, pd) ? keyOfPath(pd, path, store).in(snapshot) : Answer<T>();
}

} // namespace

Pd::Pd(const Snapshot& snapshot, Address address)
    : m_snapshot(snapshot)
    , m_address(std::move(address))
{
}

QList<Question> Pd::questions() const
{
    QList<Question> all{identityQuestion(m_address)};
    if (!isBelieved(m_snapshot, m_address))
        return all;
    // Without these, the list leaves out tombstones.
    const Query everyState{{u"state"_s, u"0"_s}, {u"state"_s, u"1"_s}, {u"state"_s, u"2"_s}};
    all += {questionAt(m_address, storesPath, everyState),
            questionAt(m_address, membersPath),
            questionAt(m_address, copiesPath),
            questionAt(m_address, schedulePath),
            questionAt(m_address, evictionsPath),
            questionAt(m_address, downPath),
            questionAt(m_address, pendingPath)};
    const Answer<QList<Store>> known = stores();
    for (const Store& store : known ? *known : QList<Store>()) {
        if (store.state == "Offline"_L1)
            all.append(questionAt(m_address, drainPath, {{u"id"_s, store.id}}, store.id));
    }
    return all;
}

Answer<QList<Store>> Pd::stores() const
{
    const Answer<QList<Store>> known = storesHoweverOld();
    return known.seldom ? Answer<QList<Store>>() : known;
}

Answer<QList<Store>> Pd::storesHoweverOld() const
{
    return answerAt(m_snapshot, m_address, storesPath);
}

Answer<QList<Member>> Pd::members() const
{
    return answerAt(m_snapshot, m_address, membersPath);
}

Answer<int> Pd::copies() const
{
    return answerAt(m_snapshot, m_address, copiesPath);
}

Answer<double> Pd::lowSpaceRatio() const
{
    return answerAt(m_snapshot, m_address, schedulePath);
}

Answer<QStringList> Pd::evictions() const
{
    return answerAt(m_snapshot, m_address, evictionsPath);
}

Answer<Regions> Pd::downPeers() const
{
    return answerAt(m_snapshot, m_address, downPath);
}

Answer<Regions> Pd::pendingPeers() const
{
    return answerAt(m_snapshot, m_address, pendingPath);
}

Answer<MemberLoad::Drain> Pd::drainOf(const Store& store) const
{
    return answerAt(m_snapshot, m_address, drainPath, store.id);
}

std::optional<Store> Pd::storeOf(const QString& pod) const
{
    const auto rank = [](const Store& store) {
        return std::tuple(store.state == "Up"_L1, !store.isTombstone(), store.id.toULongLong());
    };
    const Answer<QList<Store>> known = stores();
    std::optional<Store> best;
    for (const Store& store : known ? *known : QList<Store>()) {
        if (store.runsIn(m_address.database.ns, pod) && (!best || rank(store) > rank(*best)))
            best = store;
    }
    return best;
}

} // namespace tidewatch::pd

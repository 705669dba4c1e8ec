#include "tests/sandbox/backends/pd_state.h"

#include "tests/fixtures/manifest.h"
#include "tests/sandbox/waiting.h"

#include <QJsonDocument>
#include <QUrl>
#include <QUrlQuery>

#include <algorithm>

namespace tidewatch::sandbox {
namespace {

using fixtures::Manifest;

template <typename Json>
HttpAnswer indented(const Json& json)
{
    return {200, QJsonDocument(json).toJson()};
}

// Four significant digits, as in `93.13GiB`.
QString roundedSize(qint64 bytes)
{
    const QStringList units{"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    auto size = double(std::max<qint64>(bytes, 0));
    int unit = 0;
    for (; size >= 1024 && unit + 1 < units.size(); ++unit)
        size /= 1024;
    return QString::number(size, 'g', 4) + units[unit];
}

int numberOfState(const PdStore& store)
{
    return QHash<QString, int>{{"Offline", 1}, {"Tombstone", 2}}.value(store.state);
}

QJsonObject describeMember(const PdMember& member)
{
    return {{"name", member.name},
            {"member_id", member.id},
            {"client_urls", QJsonArray{"http://" + member.host + ":2379"}}};
}

// PD leaves out a number that is zero, `state` among them.
QJsonObject describeStore(const PdStore& store)
{
    const bool isSilent = store.state != "Up" && store.state != "Offline";
    const QDateTime heard = QDateTime::currentDateTimeUtc().addSecs(isSilent ? -1900 : 0);
    Manifest entry;
    entry.merge("store",
                {{"id", store.id},
                 {"address", store.host + ":20160"},
                 {"version", "8.5.1"},
                 {"deploy_path", store.disk},
                 {"node_state", numberOfState(store) + 1},
                 {"state_name", store.state}});
    entry.merge("status",
                {{"capacity", roundedSize(store.capacityBytes)},
                 {"available", roundedSize(store.capacityBytes - store.usedBytes)},
                 {"used_size", roundedSize(store.usedBytes)},
                 {"leader_count", store.leaders},
                 {"region_count", store.regions},
                 {"start_ts", fixtures::ago(std::chrono::days(3))},
                 {"last_heartbeat_ts", heard.toString(Qt::ISODateWithMs)},
                 {"uptime", "72h0m1.5s"}});
    if (numberOfState(store) != 0)
        entry.set("store.state", numberOfState(store));
    if (store.pendingPeers != 0)
        entry.set("status.pending_peer_count", store.pendingPeers);
    if (store.isTiflash)
        entry.append("store.labels", QJsonObject{{"key", "engine"}, {"value", "tiflash"}});
    return entry.json();
}

HttpAnswer answerAboutMembers(const PdState& pd, const QString& topic)
{
    QJsonArray all;
    QJsonObject leader;
    for (const PdMember& member : pd.members) {
        QJsonObject entry = describeMember(member);
        if (member.name == pd.leader)
            leader = entry;
        if (topic == "health")
            entry.insert("health", member.healthy);
        all.append(entry);
    }
    if (topic != "members")
        return topic == "health" ? indented(all) : indented(leader);
    return indented(QJsonObject{{"header", QJsonObject{{"cluster_id", pd.clusterId}}},
                                {"members", all},
                                {"leader", leader},
                                {"etcd_leader", leader}});
}

HttpAnswer answerAboutStores(const PdState& pd, const QUrlQuery& query)
{
    const QStringList states = query.hasQueryItem("state") ? query.allQueryItemValues("state") : QStringList{"0", "1"};
    QJsonArray stores;
    for (const PdStore& store : pd.stores) {
        if (states.contains(QString::number(numberOfState(store))))
            stores.append(describeStore(store));
    }
    return indented(QJsonObject{{"count", stores.size()}, {"stores", stores}});
}

HttpAnswer answerAboutOneStore(const PdState& pd, const QString& id)
{
    for (const PdStore& store : pd.stores) {
        if (QString::number(store.id) == id)
            return indented(describeStore(store));
    }
    return {404, "\"[PD:core:ErrStoreNotFound]store " + id.toLatin1() + " not found\"\n"};
}

HttpAnswer answerAboutDrain(const PdState& pd, const QString& id)
{
    for (const PdStore& store : pd.stores) {
        if (QString::number(store.id) == id && store.state == "Offline") {
            return indented(QJsonObject{{"action", "removing"},
                                        {"store_id", store.id},
                                        {"progress", 0.25},
                                        {"current_speed", 12.5},
                                        {"left_seconds", 2400}});
        }
    }
    return {404,
            "\"[PD:progress:ErrProgressNotFound]no progress found for the given store ID: " + id.toLatin1() + "\"\n"};
}

QJsonObject peerOn(qint64 store, qint64 region)
{
    return {{"role_name", "Voter"}, {"id", region * 1000 + store % 1000}, {"store_id", store}};
}

// The count comes first, as PD writes it: a reader may stop there.
HttpAnswer answerAboutRegions(const PdState& pd, bool wantsDown)
{
    QJsonArray regions;
    for (const PdStore& troubled : pd.stores) {
        for (int index = 0; index < (wantsDown ? troubled.downPeers : troubled.pendingPeers); ++index) {
            const qint64 id = 1000 + regions.size();
            QJsonArray peers{peerOn(troubled.id, id)};
            for (const PdStore& other : pd.stores) {
                if (other.id != troubled.id && other.state == "Up" && peers.size() < pd.maxReplicas)
                    peers.append(peerOn(other.id, id));
            }
            QJsonObject region{{"id", id}, {"peers", peers}, {"leader", peers.last()}};
            if (index < troubled.downPeers)
                region.insert("down_peers", QJsonArray{QJsonObject{{"down_seconds", 1900}, {"peer", peers.first()}}});
            if (index < troubled.pendingPeers)
                region.insert("pending_peers", QJsonArray{peers.first()});
            regions.append(region);
        }
    }
    return {200,
            "{\"count\":" + QByteArray::number(regions.size())
                + ",\"regions\":" + QJsonDocument(regions).toJson(QJsonDocument::Compact) + '}'};
}

// One scheduler serves all evictions, and it is there only while there is one.
HttpAnswer answerAboutSchedulers(const PdState& pd, bool wantsNames)
{
    QJsonObject ranges;
    for (const PdStore& store : pd.stores) {
        if (store.evicted)
            ranges.insert(QString::number(store.id), QJsonArray{QJsonObject{{"start-key", ""}, {"end-key", ""}}});
    }
    if (!wantsNames)
        return ranges.isEmpty() ? noSuchPage() : indented(QJsonObject{{"store-id-ranges", ranges}, {"batch", 3}});
    QJsonArray names{"balance-leader-scheduler", "balance-region-scheduler"};
    if (!ranges.isEmpty())
        names.append("evict-leader-scheduler");
    return indented(names);
}

HttpAnswer answerOnceBootstrapped(const PdState& pd, const QString& topic, const QUrlQuery& query)
{
    const bool isOfEvictions = topic == "scheduler-config/evict-leader-scheduler/list";
    if (pd.stores.isEmpty()) {
        return {isOfEvictions ? 406 : 500,
                "\"[PD:cluster:ErrNotBootstrapped]TiKV cluster not bootstrapped, please start TiKV first\"\n"};
    }
    if (topic == "stores")
        return answerAboutStores(pd, query);
    if (topic == "stores/progress")
        return answerAboutDrain(pd, query.queryItemValue("id"));
    if (topic.startsWith("store/"))
        return answerAboutOneStore(pd, topic.section('/', 1));
    if (topic == "regions/check/down-peer" || topic == "regions/check/pending-peer")
        return answerAboutRegions(pd, topic.endsWith("down-peer"));
    return isOfEvictions || topic == "schedulers" ? answerAboutSchedulers(pd, !isOfEvictions) : noSuchPage();
}

} // namespace

HttpAnswer noSuchPage()
{
    return {404, "404 page not found\n"};
}

PdStore& PdState::storeOf(const QString& pod)
{
    const auto newest = std::find_if(stores.rbegin(), stores.rend(),
                                     [&](const PdStore& store) { return store.host.section('.', 0, 0) == pod; });
    if (newest == stores.rend())
        throw Failure("PD knows no store of pod " + pod);
    return *newest;
}

bool PdState::hasQuorum() const
{
    const auto healthy = std::count_if(members.begin(), members.end(), [](const PdMember& one) { return one.healthy; });
    return 2 * healthy > members.size();
}

HttpAnswer answerAsPd(const PdState& pd, const QUrl& url)
{
    if (!url.path().startsWith("/pd/api/v1/"))
        return noSuchPage();
    if (!pd.hasQuorum())
        return {503, "[PD:apiutil:ErrRedirectNoLeader]redirect finds no leader\n"};
    const QString topic = url.path().section('/', 4);
    const QJsonObject replication{{"max-replicas", pd.maxReplicas}, {"enable-placement-rules", "true"}};
    const QJsonObject schedule{{"low-space-ratio", 0.8}, {"high-space-ratio", 0.7}, {"max-store-down-time", "30m0s"}};
    const QHash<QString, QJsonObject> settings{{"cluster", {{"id", pd.clusterId}, {"max_peer_count", pd.maxReplicas}}},
                                               {"config", {{"replication", replication}, {"schedule", schedule}}},
                                               {"config/replicate", replication},
                                               {"config/schedule", schedule}};
    if (settings.contains(topic))
        return indented(settings[topic]);
    if (topic == "members" || topic == "health" || topic == "leader")
        return answerAboutMembers(pd, topic);
    return answerOnceBootstrapped(pd, topic, QUrlQuery(url));
}

} // namespace tidewatch::sandbox

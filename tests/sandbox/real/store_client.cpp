#include "tests/sandbox/real/store_client.h"

#include "tests/fixtures/manifest.h"
#include "tests/sandbox/real/loopback_client.h"
#include "tests/sandbox/waiting.h"

#include <QJsonDocument>

#include <algorithm>
#include <string>

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

// Field numbers are those of kvproto's pdpb.proto and metapb.proto.
namespace tidewatch::sandbox {
namespace {

constexpr qsizetype regionCount = 12;
constexpr qsizetype copiesWanted = 3;
constexpr quint64 firstRegionId = 1000;
constexpr quint64 regionMebibytes = 96;

QByteArray numberField(quint32 tag, quint64 value)
{
    std::string encoded;
    protozero::pbf_writer(encoded).add_uint64(tag, value);
    return QByteArray::fromStdString(encoded);
}

/// For a string, and for a message too. A message is its fields, one after another.
QByteArray bytesField(quint32 tag, const QByteArray& value)
{
    std::string encoded;
    protozero::pbf_writer(encoded).add_bytes(tag, value.toStdString());
    return QByteArray::fromStdString(encoded);
}

QByteArray bytesAt(const QByteArray& message, quint32 tag)
{
    protozero::pbf_reader reader(message.constData(), size_t(message.size()));
    return reader.next(tag) ? QByteArray::fromStdString(reader.get_bytes()) : QByteArray();
}

quint64 numberAt(const QByteArray& message, quint32 tag)
{
    protozero::pbf_reader reader(message.constData(), size_t(message.size()));
    return reader.next(tag) ? reader.get_uint64() : 0;
}

QByteArray peerMessage(qsizetype region, quint64 store)
{
    return numberField(1, 100 * store + quint64(region) + 2 * firstRegionId) + numberField(2, store);
}

QByteArray regionMessage(qsizetype index, qsizetype count, quint64 changes, const QList<quint64>& stores)
{
    const auto key = [count](qsizetype at) { return at % count == 0 ? QByteArray() : QByteArray(1, char('a' + at)); };
    QByteArray message = numberField(1, firstRegionId + quint64(index)) + bytesField(2, key(index))
        + bytesField(3, key(index + 1)) + bytesField(4, numberField(1, changes) + numberField(2, quint64(count)));
    for (const quint64 store : stores)
        message += bytesField(5, peerMessage(index, store));
    return message;
}

QByteArray storeMessage(const MemberProcess& process, quint64 id)
{
    const QByteArray engine = bytesField(4, bytesField(1, "engine") + bytesField(2, "tiflash"));
    return numberField(1, id) + bytesField(2, process.host.toUtf8() + ":20160")
        + (process.component == "tiflash" ? engine : QByteArray()) + bytesField(5, "8.5.1")
        + numberField(9, quint64(QDateTime::currentSecsSinceEpoch())) + bytesField(10, process.disk.toUtf8());
}

QByteArray statisticsMessage(const MemberProcess& process, quint64 id, qint64 startedAt)
{
    const auto now = quint64(QDateTime::currentSecsSinceEpoch());
    return numberField(1, id) + numberField(2, quint64(process.capacityBytes))
        + numberField(3, quint64(process.capacityBytes - process.usedBytes())) + numberField(7, quint64(startedAt))
        + numberField(10, quint64(process.usedBytes())) + bytesField(15, numberField(1, now - 1) + numberField(2, now));
}

fixtures::Manifest readFromPd(const QString& url, const QString& topic)
{
    return QJsonDocument::fromJson(sendToLoopback("GET", url + "/pd/api/v1/" + topic).body).object();
}

} // namespace

// Every request and answer starts with a header, and a refusal is an error in it.
QByteArray StoreClient::call(const QString& method, const QList<QByteArray>& bodies) const
{
    QList<QByteArray> requests;
    for (const QByteArray& body : bodies)
        requests.append(bytesField(1, numberField(1, m_clusterId)) + body);
    QByteArray answer = callGrpc(m_url + "/pdpb.PD/" + method, requests);
    if (const QByteArray error = bytesAt(bytesAt(answer, 1), 2); !error.isEmpty())
        throw Failure("PD refuses " + method + ": " + QString::fromUtf8(bytesAt(error, 2)));
    if (answer.isEmpty() && method != "RegionHeartbeat")
        throw Failure("PD does not answer " + method);
    return answer;
}

void StoreClient::admit(Store& store)
{
    if (store.id == 0)
        store.id = numberAt(call("AllocID", {QByteArray()}), 2);
    const QByteArray description = bytesField(2, storeMessage(store.process, store.id));
    if (m_regions.isEmpty() && store.process.component == "tikv") {
        call("Bootstrap", {description + bytesField(3, regionMessage(0, 1, 1, {store.id}))});
        m_regions.fill({{store.id}, store.id}, regionCount);
    }
    call("PutStore", {description});
    store.startedAt = QDateTime::currentSecsSinceEpoch();
}

void StoreClient::learnStates()
{
    const fixtures::Manifest evictions = readFromPd(m_url, "scheduler-config/evict-leader-scheduler/list");
    for (const fixtures::Manifest& entry : readFromPd(m_url, "stores?state=0&state=1&state=2").items("stores")) {
        const auto store = m_stores.find(entry.text("store.deploy_path"));
        if (store == m_stores.end())
            continue;
        store->state = entry.text("store.state_name");
        store->evicted = evictions.map("store-id-ranges").contains(QString::number(store->id));
        if (store->state == "Tombstone")
            store->startedAt = 0;
    }
}

StoreClient::Store StoreClient::storeWithId(quint64 id) const
{
    return *std::find_if(m_stores.begin(), m_stores.end(), [id](const Store& store) { return store.id == id; });
}

// A copy leaves a store that is Offline or Down only when another store can take it.
void StoreClient::place(Region& region, qsizetype index) const
{
    QList<quint64> takers;
    for (const Store& store : m_stores) {
        const bool staysOrJoins = store.startedAt != 0 || region.stores.contains(store.id);
        if (store.process.component == "tikv" && staysOrJoins && (store.state == "Up" || store.state == "Disconnected"))
            takers.append(store.id);
    }
    std::sort(takers.begin(), takers.end());
    if (takers.isEmpty())
        return;
    std::rotate(takers.begin(), takers.begin() + index % takers.size(), takers.end());
    QList<quint64> stores;
    for (const quint64 id : takers + region.stores) {
        if (stores.size() < copiesWanted && !stores.contains(id))
            stores.append(id);
    }
    const auto canLead = [this](quint64 id) { return storeWithId(id).startedAt != 0 && !storeWithId(id).evicted; };
    const auto leader = std::find_if(stores.begin(), stores.end(), canLead);
    if (leader != stores.end() && (stores != region.stores || *leader != region.leader))
        region = {stores, *leader, region.changes + 1};
}

QByteArray StoreClient::heartbeatOf(const Region& region, qsizetype index) const
{
    QByteArray message = bytesField(2, regionMessage(index, regionCount, region.changes, region.stores))
        + bytesField(3, peerMessage(index, region.leader)) + numberField(10, regionMebibytes << 20)
        + numberField(14, region.changes);
    for (const quint64 id : region.stores) {
        if (storeWithId(id).state == "Down")
            message += bytesField(4, bytesField(1, peerMessage(index, id)) + numberField(2, 600));
        if (storeWithId(id).startedAt == 0)
            message += bytesField(5, peerMessage(index, id));
    }
    return message;
}

void StoreClient::report(const QString& leaderUrl, const QList<MemberProcess>& running)
{
    m_url = leaderUrl;
    if (m_clusterId == 0)
        m_clusterId = numberAt(bytesAt(call("GetMembers", {QByteArray()}), 1), 1);
    for (Store& store : m_stores) {
        const auto isOnItsDisk = [&](const MemberProcess& process) { return process.disk == store.process.disk; };
        if (std::none_of(running.begin(), running.end(), isOnItsDisk))
            store.startedAt = 0;
    }
    QStringList refusals;
    for (const MemberProcess& process : running) {
        if (process.component == "pd")
            continue;
        Store& store = m_stores[process.disk];
        store.process = process;
        try {
            if (store.startedAt == 0)
                admit(store);
            call("StoreHeartbeat", {bytesField(2, statisticsMessage(process, store.id, store.startedAt))});
        } catch (const Failure& failure) {
            refusals.append(process.name + ": " + failure.what());
        }
    }
    learnStates();
    QList<QByteArray> heartbeats;
    for (qsizetype index = 0; index < m_regions.size(); ++index) {
        place(m_regions[index], index);
        if (storeWithId(m_regions[index].leader).startedAt != 0)
            heartbeats.append(heartbeatOf(m_regions[index], index));
    }
    if (!heartbeats.isEmpty())
        call("RegionHeartbeat", heartbeats);
    if (!refusals.isEmpty())
        throw Failure(refusals.join('\n'));
}

QMap<QString, int> StoreClient::leadersByPod() const
{
    QMap<QString, int> leaders;
    for (const Region& region : m_regions)
        ++leaders[storeWithId(region.leader).process.name];
    return leaders;
}

} // namespace tidewatch::sandbox

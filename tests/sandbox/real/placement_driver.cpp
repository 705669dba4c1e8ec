#include "tests/sandbox/real/placement_driver.h"

#include <algorithm>

namespace tidewatch::sandbox {
namespace {

// A real PD takes 20 seconds and 30 minutes, and a store can take hours to drain.
constexpr std::chrono::seconds disconnectedAfter{3};
constexpr std::chrono::seconds downAfter{8};
constexpr std::chrono::seconds drainedAfter{3};
constexpr int maxReplicas = 3;
constexpr char evictionPrefix[] = "evict-leader-scheduler-";

} // namespace

PdStore PlacementDriver::Entry::asStore() const
{
    QString state = Clock::now() < silentSince + downAfter ? "Disconnected" : "Down";
    if (life != Life::Serving)
        state = life == Life::Removing ? "Offline" : "Tombstone";
    else if (runs || Clock::now() < silentSince + disconnectedAfter)
        state = "Up";
    const int regions = process.component == "tikv" && life != Life::Removed ? 300 : 0;
    return {.id = id,
            .host = process.host,
            .state = state,
            .isTiflash = process.component == "tiflash",
            .leaders = runs && life == Life::Serving && !evicted ? regions / maxReplicas : 0,
            .regions = regions,
            .capacityBytes = process.capacityBytes,
            .usedBytes = process.usedBytes(),
            .downPeers = state == "Down" ? regions : 0,
            .pendingPeers = runs ? 0 : regions,
            .evicted = evicted,
            .disk = process.disk};
}

PlacementDriver::PlacementDriver(qint64 clusterId)
    : m_clusterId(clusterId)
{
}

void PlacementDriver::observe(const QList<MemberProcess>& running)
{
    for (Entry& entry : m_entries) {
        if (entry.runs)
            entry.silentSince = Clock::now();
        entry.runs = std::any_of(running.begin(), running.end(),
                                 [&](const MemberProcess& process) { return process.disk == entry.process.disk; });
    }
    for (const MemberProcess& process : running) {
        const bool knownOrRefused = std::any_of(m_entries.begin(), m_entries.end(), [&](const Entry& entry) {
            return entry.process.disk == process.disk
                || (entry.process.host == process.host && entry.life != Life::Removed);
        });
        if (knownOrRefused)
            continue;
        const qint64 id = process.component == "pd" ? ++m_lastMemberId : ++m_lastStoreId;
        m_entries.insert(id, {.process = process, .id = id});
    }
}

int PlacementDriver::leadersOn(const QString& pod) const
{
    int leaders = 0;
    for (const Entry& entry : m_entries)
        leaders += entry.process.name == pod ? entry.asStore().leaders : 0;
    return leaders;
}

HttpAnswer PlacementDriver::answer(const QByteArray& verb, const QUrl& url, const QJsonObject& body)
{
    buryDrainedStores();
    const PdState known = state();
    // Releases after 8.5.1 have this.
    if (url.path() == "/pd/api/v2/ready" && known.hasQuorum())
        return {};
    if (verb == "GET" || !known.hasQuorum())
        return answerAsPd(known, url);
    return obey(verb, url.path().split('/').mid(4), body); // after /pd/api/v1/
}

PdState PlacementDriver::state()
{
    PdState known{.clusterId = m_clusterId, .maxReplicas = maxReplicas};
    for (const Entry& entry : std::as_const(m_entries)) {
        if (!entry.isMember()) {
            known.stores.append(entry.asStore());
        } else if (entry.life != Life::Removed) {
            known.members.append({entry.id, entry.process.name, entry.process.host, entry.runs});
            if (entry.runs && (known.leader.isEmpty() || entry.process.name == m_leader))
                known.leader = entry.process.name;
        }
    }
    m_leader = known.leader;
    return known;
}

// Regions need somewhere to go.
void PlacementDriver::buryDrainedStores()
{
    const auto takers = std::count_if(m_entries.begin(), m_entries.end(), [](const Entry& store) {
        return store.process.component == "tikv" && store.runs && store.life == Life::Serving;
    });
    for (Entry& store : m_entries) {
        if (store.life == Life::Removing && takers >= maxReplicas && Clock::now() >= store.removingSince + drainedAfter)
            store.life = Life::Removed;
    }
}

// Here PD counts a store that is Down, and TiFlash too.
HttpAnswer PlacementDriver::removeStore(Entry& store)
{
    if (store.life != Life::Serving)
        return {};
    const auto serving = std::count_if(m_entries.begin(), m_entries.end(), [](const Entry& entry) {
        return !entry.isMember() && entry.life == Life::Serving;
    });
    if (serving <= maxReplicas)
        return {400, "\"[PD:core:ErrStoresNotEnough]can not remove store\"\n"};
    store.life = Life::Removing;
    store.removingSince = Clock::now();
    return {};
}

HttpAnswer PlacementDriver::obey(const QByteArray& verb, const QStringList& path, const QJsonObject& body)
{
    const QString topic = path.value(0);
    for (Entry& entry : m_entries) {
        const QString id = QString::number(entry.id);
        const bool isNamed = path.contains(entry.process.name) || path.contains(id);
        if (topic == "store" && verb == "DELETE" && isNamed)
            return removeStore(entry);
        if (topic == "members" && verb == "DELETE" && isNamed)
            entry.life = Life::Removed;
        if (topic == "leader" && isNamed)
            m_leader = entry.process.name;
        if (topic == "schedulers" && (body["store_id"].toInteger() == entry.id || path.last() == evictionPrefix + id))
            entry.evicted = verb == "POST";
    }
    return {};
}

} // namespace tidewatch::sandbox

#include "core/operators/common/pd_operator.h"

#include "core/mirror/records/claim.h"
#include "core/mirror/records/pod.h"
#include "core/mirror/records/service.h"
#include "core/sources/prometheus.h"

namespace tidewatch {
namespace {

PastOf pastOfStores(const ObjectRef& database)
{
    return {database,
            u"tikv_store_size_bytes"_s,
            {{u"kubernetes_namespace"_s, database.ns}, {u"cluster"_s, database.name}},
            {u"instance"_s, u"type"_s}};
}

std::optional<ServicePort> tidbMonitorIn(const Snapshot& snapshot, const QString& ns)
{
    for (const Service* service : snapshot.all<Service>(ns)) {
        if (service->labels.value(u"app.kubernetes.io/component"_s) == "monitor"_L1
            && service->labels.value(u"app.kubernetes.io/used-by"_s) == "prometheus"_L1)
            return ServicePort{ns, service->name, u"9090"_s};
    }
    return std::nullopt;
}

} // namespace

QList<Question> PdOperator::questions(const Snapshot& snapshot, const ObjectRef& database,
                                      const std::optional<ServicePort>& prometheus) const
{
    const std::optional<pd::Address> address = pdOf(snapshot, database);
    if (!address)
        return {};
    QList<Question> all = pd::Pd(snapshot, *address).questions();
    if (const std::optional<ServicePort> service = prometheus ? prometheus : tidbMonitorIn(snapshot, database.ns))
        all.append(pastOfStores(database).question(*service));
    return all;
}

std::optional<pd::Pd> PdOperator::answeringPd(const Snapshot& snapshot, const std::optional<ObjectRef>& database) const
{
    const auto address = database && snapshot.hasAnswers(database->ns) ? pdOf(snapshot, *database) : std::nullopt;
    return address ? std::optional(pd::Pd(snapshot, *address)) : std::nullopt;
}

std::optional<MemberLoad> PdOperator::loadAt(const Snapshot& snapshot, const StoreSeat& seat) const
{
    const std::optional<pd::Pd> pd = answeringPd(snapshot, seat.database);
    const std::optional<pd::Store> store = pd ? pd->storeOf(seat.pod) : std::nullopt;
    if (!store)
        return std::nullopt;
    MemberLoad load{u"pd"_s, pd->stores().time, store->state, store->leaders, store->regions};
    if (store->capacity > 0 && !store->isTombstone()) {
        // Both sizes are rounded. Those of a store that is down are as old as its last heartbeat.
        const qint64 available = std::min(store->available, store->capacity);
        const Answer<double> ratio = pd->lowSpaceRatio();
        load.disk = DiskUse{.source = load.source,
                            .time = std::min(store->heartbeat.value_or(load.time), load.time),
                            .capacity = store->capacity,
                            .used = store->capacity - available,
                            .available = available,
                            .lowSpaceRatio = ratio ? std::optional(*ratio) : std::nullopt};
    }
    if (const Answer<MemberLoad::Drain> drain = pd->drainOf(*store); drain && store->state == "Offline"_L1)
        load.drain = *drain;
    return load;
}

std::optional<MemberLoad> PdOperator::memberLoad(const Snapshot& snapshot, const Pod& pod) const
{
    const std::optional<StoreSeat> seat = storeSeatOf(snapshot, pod);
    return seat ? loadAt(snapshot, *seat) : std::nullopt;
}

std::optional<DiskFacts> PdOperator::diskFacts(const Snapshot& snapshot, const Claim& claim) const
{
    const std::optional<StoreSeat> seat = storeSeatOf(snapshot, claim);
    // What was said of a pod that is gone is not the use of a claim that it left.
    if (!seat || !snapshot.find<Pod>(claim.ns, seat->pod))
        return std::nullopt;
    const PastOf past = pastOfStores(seat->database);
    DiskFacts facts{.history = historyFrom(past.in(snapshot, {seat->pod, u"capacity"_s}),
                                           past.in(snapshot, {seat->pod, u"available"_s}))};
    if (const std::optional<MemberLoad> load = loadAt(snapshot, *seat); load && load->disk)
        facts.readings.append(*load->disk);
    return facts;
}

} // namespace tidewatch

#include "core/domain/services/baseline.h"
#include "core/operators/tidb_v2/operator.h"
#include "core/operators/tidb_v2/records/tidb_v2.h"

#include <QJsonArray>

namespace tidewatch::tidb_v2 {
namespace {

struct GroupPort {
    QString name;
    QString setting; ///< its key in the template's `server.ports`
    int number;
};

/// By what follows the group's name. Empty for a Service that we do not know.
QList<GroupPort> groupServicePorts(const QString& suffix)
{
    static const GroupPort sqlStatus{"status", "status", 10080};
    static const GroupPort proxyApi{"api", "api", 3080};
    static const QList<GroupPort> pd{{"client", "client", 2379}, {"peer", "peer", 2380}};
    static const QMap<QString, QList<GroupPort>> ports{
        {"-tidb", {{"mysql-client", "client", 4000}, sqlStatus}},
        {"-tidb-peer", {sqlStatus}},
        {"-pd", pd},
        {"-pd-peer", pd},
        // The definition of a TiKVGroup calls the status port `peer`.
        {"-tikv-peer", {{"client", "client", 20160}, {"status", "peer", 20180}}},
        {"-tiflash-peer",
         {{"tiflash", "flash", 3930},
          {"proxy", "proxy", 20170},
          {"metrics", "metrics", 8234},
          {"proxy-metrics", "proxyStatus", 20292}}},
        {"-ticdc-peer", {{"ticdc", "port", 8300}}},
        {"-tiproxy", {{"mysql-client", "client", 6000}, proxyApi}},
        {"-tiproxy-peer", {proxyApi, {"peer", "peer", 3081}}},
    };
    return ports.value(suffix);
}

} // namespace

std::shared_ptr<services::Baseline> TidbV2Operator::serviceBaseline(const Snapshot& snapshot, const Service& service,
                                                                    const QJsonObject&) const
{
    using services::Baseline;
    const OwnerRef* owner = service.controller();
    if (!owner || owner->group != "core.pingcap.com"_L1 || !service.name.startsWith(owner->name))
        return nullptr;
    const auto* group = snapshot.find<TidbV2Group>({owner->kind, service.ns, owner->name, owner->uid, owner->group});
    const QString suffix = service.name.sliced(owner->name.size());
    const QList<GroupPort> known = groupServicePorts(suffix);
    if (!group || known.isEmpty())
        return nullptr;

    QJsonArray ports;
    for (const GroupPort& port : known) {
        ports.append(QJsonObject{
            {"name", port.name}, {"port", group->ports.value(port.setting, port.number)}, {"targetPort", port.name}});
    }
    const StringMap labels{{"pingcap.com/managed-by", "tidb-operator"},
                           {"pingcap.com/cluster", group->cluster},
                           {"pingcap.com/component", group->component()},
                           {"pingcap.com/group", group->name}};
    QJsonObject spec{{"selector", toJsonObject(labels)}, {"ports", ports}, {"ipFamilyPolicy", "PreferDualStack"}};
    if (suffix.endsWith("-peer"_L1))
        spec["clusterIP"_L1] = "None";
    else
        spec["type"_L1] = "ClusterIP";

    const auto* cluster = snapshot.find<TidbV2Cluster>(service.ns, group->cluster);
    return std::make_shared<Baseline>(
        Baseline{.source = Baseline::Source::Operator,
                 .title = owner->kind + u' ' + group->name,
                 .owner = group->ref(),
                 .desired = {.labels = labels, .spec = spec},
                 .specRule = Baseline::SpecRule::Partial,
                 .managers = {u"tidb-operator"_s},
                 .writeDue = true,
                 .behind = group->observedGeneration < group->generation,
                 .idle = cluster && cluster->paused ? u"Cluster %1 is paused"_s.arg(cluster->name) : QString()});
}

} // namespace tidewatch::tidb_v2

#include "core/domain/services/baseline.h"
#include "core/operators/cloudnative_pg/facts.h"
#include "core/operators/cloudnative_pg/operator.h"

#include <QJsonArray>
#include <QJsonDocument>

#include <algorithm>

namespace tidewatch::cloudnative_pg {
namespace {

constexpr int postgresPort = 5432;

QJsonObject selectorFor(const Cluster& cluster, const QString& type, const QJsonObject& live)
{
    QJsonObject selector{{clusterLabel, cluster.name}};
    if (type != "rw"_L1 && type != "ro"_L1) {
        selector["cnpg.io/podRole"_L1] = "instance";
        return selector;
    }
    // Older releases select by the label `role`, which pods still have too.
    const bool isOld = live.contains("role"_L1) && !live.contains("cnpg.io/instanceRole"_L1);
    selector[isOld ? "role"_L1 : "cnpg.io/instanceRole"_L1] = type == "rw"_L1 ? "primary" : "replica";
    return selector;
}

/// A template's own port of that name or number takes the place of the usual one.
QJsonArray withPostgresPort(const QJsonArray& declared)
{
    QJsonArray ports;
    bool hasIt = false;
    for (const QJsonValue item : declared) {
        QJsonObject port = item.toObject();
        if (port.value("targetPort"_L1) == QJsonValue(0)) // how the operator writes none
            port.remove("targetPort"_L1);
        hasIt |= port.value("name"_L1) == "postgres"_L1 || port.value("port"_L1) == postgresPort;
        ports.append(port);
    }
    if (!hasIt)
        ports.append(QJsonObject{{"name", "postgres"}, {"port", postgresPort}, {"targetPort", postgresPort}});
    return ports;
}

std::optional<Cluster::ExtraService> declarationOf(const Cluster& cluster, const QString& name)
{
    for (const QString type : {"rw", "ro", "r", "any"}) {
        if (name == cluster.name + u'-' + type)
            return Cluster::ExtraService{.name = name, .selectorType = type};
    }
    const auto found = std::ranges::find(cluster.extraServices, name, &Cluster::ExtraService::name);
    return found == cluster.extraServices.end() ? std::nullopt : std::optional(*found);
}

} // namespace

// It writes only what has changed since its last write, so an edit by hand stays.
std::shared_ptr<services::Baseline> CloudNativePgOperator::serviceBaseline(const Snapshot& snapshot,
                                                                           const Service& service,
                                                                           const QJsonObject& liveSpec) const
{
    using services::Baseline;
    const Cluster* cluster = clusterOf(snapshot, service);
    const std::optional<Cluster::ExtraService> declared
        = cluster ? declarationOf(*cluster, service.name) : std::nullopt;
    if (!declared)
        return nullptr;

    services::Shape desired{declared->labels, declared->annotations, declared->spec};
    desired.labels.insert(clusterLabel, cluster->name);
    desired.spec["type"_L1] = declared->spec["type"_L1].toString(u"ClusterIP"_s);
    desired.spec["selector"_L1] = selectorFor(*cluster, declared->selectorType, liveSpec["selector"_L1].toObject());
    desired.spec["ports"_L1] = withPostgresPort(declared->spec["ports"_L1].toArray());
    if (declared->selectorType == "any"_L1)
        desired.spec["publishNotReadyAddresses"_L1] = true;

    auto baseline = std::make_shared<Baseline>(Baseline{.source = Baseline::Source::Operator,
                                                        .title = "Cluster " + cluster->name,
                                                        .owner = cluster->ref(),
                                                        .desired = desired,
                                                        .specRule = Baseline::SpecRule::Partial,
                                                        .managers = {u"manager"_s},
                                                        .idle = statusDoubt(snapshot, *cluster).value_or(QString()),
                                                        .recordKey = u"cnpg.io/lastAppliedSpec"_s});
    if (const QJsonDocument record = QJsonDocument::fromJson(service.annotations.value(baseline->recordKey).toUtf8());
        record.isObject()) {
        baseline->lastApplied = services::Shape{.spec = record.object()};
        baseline->lastApplied->spec["ports"_L1] = withPostgresPort(record["ports"_L1].toArray());
    }
    return baseline;
}

} // namespace tidewatch::cloudnative_pg

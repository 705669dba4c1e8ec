#include "core/operators/cloudnative_pg/records.h"

#include "core/base/names.h"

namespace tidewatch::cloudnative_pg {
namespace {

Cluster::Phase decodePhase(std::string_view text)
{
    using enum Cluster::Phase;
    static constexpr Named<Cluster::Phase> beginnings[] = {
        {Healthy, "Cluster in healthy state"},
        {Creating, "Setting up"},
        {Creating, "Creating"},
        {Waiting, "Waiting for the instances"},
        {Restarting, "Upgrading"},
        {Restarting, "Online upgrade"},
        {Restarting, "Applying"},
        {Restarting, "Promoting"},
        {Restarting, "Primary instance"},
        {Switchover, "Switchover"},
        {Failover, "Failing over"},
        {Postponed, "Waiting for user"},
        {Postponed, "Cluster upgrade delayed"},
        {OutOfSpace, "Not enough disk space"},
        {Stuck, "Instance Status Extraction Error"},
        {Stuck, "Unable to create"},
        {Stuck, "Invalid"},
        {Stuck, "Cluster is unrecoverable"},
        {Stuck, "Cluster cannot"},
        {Stuck, "Cluster has incomplete"},
    };
    for (const auto& [phase, beginning] : beginnings) {
        if (text.starts_with(beginning))
            return phase;
    }
    return text.empty() ? Unset : Unknown;
}

Cluster::Storage decodeStorage(const JsonView& json, const QString& pointer, const QString& title,
                               const QString& suffix)
{
    const bool isPlain = !json["size"].utf8().empty();
    const JsonView size = isPlain ? json["size"] : json["pvcTemplate"]["resources"]["requests"]["storage"];
    const QString place = pointer + (isPlain ? "/size" : "/pvcTemplate/resources/requests/storage");
    return {.title = title,
            .suffix = suffix,
            .pointer = place,
            .size = size.quantity(),
            .premises = {{place, size.toValue()}}};
}

QList<Cluster::Storage> decodeStorages(const JsonView& json)
{
    const JsonView spec = json["spec"];
    QList<Cluster::Storage> storages;
    const auto add = [&](const char* field, const QString& title, const QString& suffix) {
        storages.append(decodeStorage(spec[field], u"/spec/"_s + field, title, suffix));
        storages.last().sizeOwner = spec[field]["size"] ? findFieldOwner(json, {"spec", field, "size"})
                                                        : findFieldOwner(json, {"spec", field, "pvcTemplate"});
    };
    add("storage", u"data"_s, {});
    if (spec["walStorage"])
        add("walStorage", u"WAL"_s, u"-wal"_s);
    int index = 0;
    for (const JsonView& tablespace : spec["tablespaces"].items()) {
        const QString name = tablespace["name"].text();
        const QString item = u"/spec/tablespaces/%1"_s.arg(index++);
        // As the operator turns a name in PostgreSQL into one in Kubernetes.
        const QString stem
            = (name.startsWith(u'_') ? u'1' + name.mid(1) : name).toLower().replace(u'_', u'-').replace(u'$', u'-');
        storages.append(decodeStorage(tablespace["storage"], item + "/storage", "tablespace " + name, "-tbs-" + stem));
        storages.last().premises.prepend({item + "/name", name});
        storages.last().sizeOwner = findFieldOwner(json, {"spec", "tablespaces"});
    }
    return storages;
}

/// Under `minSyncReplicas`, and where durability is only preferred, the operator asks for fewer when replicas go.
int decodeAwaitedReplicas(const JsonView& synchronous)
{
    const qsizetype outsiders = synchronous["standbyNamesPre"].size() + synchronous["standbyNamesPost"].size();
    return synchronous["dataDurability"].utf8() == "preferred"
        ? 0
        : std::max(0, synchronous["number"].count() - int(outsiders));
}

Cluster::ExtraService decodeExtraService(const JsonView& json)
{
    const JsonView metadata = json["serviceTemplate"]["metadata"];
    return {metadata["name"].text(), json["selectorType"].text(), metadata["labels"].textMap(),
            metadata["annotations"].textMap(), json["serviceTemplate"]["spec"].toValue().toObject()};
}

QStringList decodeFenced(const JsonView& annotation)
{
    if (annotation.utf8().empty())
        return {};
    JsonParser parser;
    const Result<JsonView> names = parser.parse(annotation.utf8());
    return names ? names->texts() : QStringList();
}

} // namespace

QString Cluster::describePhase() const
{
    const QString reason = phaseReason.trimmed();
    return u"CloudNativePG reports \"%1\""_s.arg(phaseText)
        + (reason.isEmpty() ? QString() : u" (%1)"_s.arg(reason.endsWith(u'.') ? reason.chopped(1) : reason));
}

KindInfo Cluster::describe()
{
    const QString recorded
        = under("spec", "imageName tablespaces.name managed.services postgresql.synchronous.dataDurability")
        + under("spec.storage spec.walStorage spec.tablespaces.storage", "size pvcTemplate.resources")
        + under("status", "phase phaseReason image currentPrimary targetPrimary instanceNames unusablePVC");
    return {.recorded = recorded,
            .topics = {Topic::Health, Topic::Services, Topic::Claims, Topic::Sizes},
            .isDatabase = true,
            .hasRestlessStatus = true,
            .keepsJson = true};
}

std::shared_ptr<Object> Cluster::decode(const JsonView& json)
{
    const JsonView annotations = json["metadata"]["annotations"];
    const JsonView spec = json["spec"];
    const JsonView status = json["status"];
    auto cluster = std::make_shared<Cluster>();
    cluster->instances = spec["instances"].count(1);
    cluster->instancesOwner = findFieldOwner(json, {"spec", "instances"});
    cluster->image = (spec["imageName"] ? spec["imageName"] : status["image"]).text();
    cluster->storages = decodeStorages(json);
    cluster->growsClaims = spec["storage"]["resizeInUseVolumes"].boolean(true);
    cluster->awaitedReplicas = decodeAwaitedReplicas(spec["postgresql"]["synchronous"]);
    cluster->hasBudgets = spec["enablePDB"].boolean(true);
    cluster->extraServices = spec["managed"]["services"]["additional"].map(decodeExtraService);

    cluster->wantsHibernation = annotations["cnpg.io/hibernation"].utf8() == "on";
    cluster->isPaused = annotations["cnpg.io/reconciliationLoop"].utf8() == "disabled";
    cluster->fenced = decodeFenced(annotations["cnpg.io/fencedInstances"]);

    cluster->phase = decodePhase(status["phase"].utf8());
    cluster->phaseText = status["phase"].text();
    cluster->phaseReason = status["phaseReason"].text();
    cluster->currentPrimary = status["currentPrimary"].text();
    cluster->targetPrimary = status["targetPrimary"].text();
    cluster->targetChosen = status["targetPrimaryTimestamp"].time();
    cluster->instanceNames = status["instanceNames"].texts();
    cluster->unusableClaims = status["unusablePVC"].texts();
    cluster->conditions = decodeConditions(status["conditions"]);
    if (const Condition* ready = findCondition(cluster->conditions, u"Ready"_s); ready && !ready->isTrue)
        cluster->unsettledSince = ready->since;
    return cluster;
}

KindInfo Installation::describe()
{
    // It has its history as a workload.
    return {.recorded = under("spec.template.spec.containers", "name image"), .hasHistory = false, .concernsAll = true};
}

std::shared_ptr<Object> Installation::decode(const JsonView& json)
{
    auto installation = std::make_shared<Installation>();
    for (const JsonView& container : json["spec"]["template"]["spec"]["containers"].items()) {
        if (container["name"].utf8() == "manager")
            installation->image = container["image"].text();
    }
    installation->readyReplicas = json["status"]["readyReplicas"].count();
    return installation;
}

} // namespace tidewatch::cloudnative_pg

#include "core/operators/common/tidb.h"

#include "core/base/literals.h"

namespace tidewatch::health {

bool hasTidbV2Labels(const Object& object)
{
    return object.labels.value(u"pingcap.com/managed-by"_s) == "tidb-operator"_L1;
}

bool isTidbBackupClaim(const Object& claim)
{
    const QString manager = claim.labels.value(u"app.kubernetes.io/managed-by"_s);
    return manager == u"backup-operator" || manager == u"restore-operator";
}

void requireCopies(Roster& roster, int maxReplicas)
{
    if (maxReplicas < 3)
        roster.risks.append(
            u"PD's max-replicas is %1, so every region on a store is unavailable while it restarts"_s.arg(maxReplicas));
}

bool sharesTidbVersion(const ComponentSummary& component)
{
    static const QStringList names{u"pd"_s, u"tikv"_s, u"tidb"_s, u"tiflash"_s};
    return names.contains(component.name);
}

void addTidbComponents(ClusterJudge& judge, bool microservices, const TidbComponentReader& read)
{
    bool pdServes = false;
    bool wantsTso = false;
    for (const TidbRole& role : tidbRoles) {
        const std::optional<ComponentSummary> component = read(role);
        if (!component)
            continue;
        const bool isTso = component->name == "tso"_L1;
        pdServes |= component->name == "pd"_L1 && component->health == Health::Healthy;
        wantsTso |= isTso && component->desired > 0;
        judge.add(*component, isTso && microservices ? Weight::Vital : role.weight);
    }
    if (microservices && pdServes && !wantsTso)
        judge.add(Health::Down, u"PD runs in microservice mode with no TSO member, so no transaction can start"_s,
                  u"Give TSO at least one replica, or take PD out of that mode."_s);
}

} // namespace tidewatch::health

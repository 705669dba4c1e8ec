#pragma once

#include "core/operators/common/component.h"

#include "core/domain/roster.h"
#include <functional>

// What TiDB's components are for, under either operator.
namespace tidewatch::health {

struct TidbRole {
    const char* name;
    const char* title;
    Duty duty;
    Weight weight;
};

/// In the order of the lanes: those that every cluster has come first.
inline constexpr TidbRole tidbRoles[] = {
    {"pd", "PD", Duty::Majority, Weight::Vital},
    {"tikv", "TiKV", Duty::Regions, Weight::Vital},
    {"tidb", "TiDB", Duty::AnyOne, Weight::Vital},
    {"tiflash", "TiFlash", Duty::AnyOne, Weight::Auxiliary},
    {"tiproxy", "TiProxy", Duty::AnyOne, Weight::Auxiliary},
    {"ticdc", "TiCDC", Duty::AnyOne, Weight::Auxiliary},
    {"pump", "Pump", Duty::AnyOne, Weight::Auxiliary},
    {"tso", "TSO", Duty::AnyOne, Weight::Auxiliary},
    {"scheduling", "Scheduling", Duty::AnyOne, Weight::Auxiliary},
    {"scheduler", "Scheduler", Duty::AnyOne, Weight::Auxiliary},
};

/// Whether operator v2 labelled it as its own. Such an object has v1's labels too.
bool hasTidbV2Labels(const Object& object);
/// Whether a backup or a restore of either operator made the claim.
bool isTidbBackupClaim(const Object& claim);
/// Notes the outage, if PD keeps too few copies of each region for a store to be spared, however many there are.
void requireCopies(Roster& roster, int maxReplicas);

/// Whether its version is the database's. TiProxy's are numbered apart, and TiCDC and Pump are often kept on another.
bool sharesTidbVersion(const ComponentSummary& component);

/// Empty for a component that the cluster does not have.
using TidbComponentReader = std::function<std::optional<ComponentSummary>(const TidbRole&)>;
/// With PD in microservice mode only TSO gives out timestamps, which makes it vital. Scheduling falls back to PD.
void addTidbComponents(ClusterJudge& judge, bool microservices, const TidbComponentReader& read);

} // namespace tidewatch::health

#pragma once

#include "core/operators/health/component.h"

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

} // namespace tidewatch::health

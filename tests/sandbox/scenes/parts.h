#pragma once

#include "tests/fixtures/tidb.h"
#include "tests/sandbox/real/staging.h"
#include "tests/sandbox/sandbox.h"
#include "tests/sandbox/scene.h"
#include "tests/sandbox/stand_ins/conventions.h"
#include "tests/sandbox/stand_ins/objects.h"

namespace tidewatch::sandbox {

/// The named stand-ins, and those without which no pod starts, no claim binds and no Service can be reached.
inline QStringList withNodes(const QStringList& standIns)
{
    return standIns + QStringList{"scheduler", "kubelet", "provisioner", "endpoints"};
}

/// A cluster with an operator that serves only its namespace, so that scenes can differ in the operator's version.
inline fixtures::Estate operatedTidb(const fixtures::TidbOptions& options)
{
    return fixtures::tidbOperator(options.operatorVersion, options.ns, false) + fixtures::tidbCluster(options);
}

} // namespace tidewatch::sandbox

#pragma once

#include "core/kube/access.h"
#include "core/kube/config_file.h"
#include "core/kube/kubeconfig.h"

namespace tidewatch::kube {

// These fill in `access` from a kubeconfig entry and the flags that override it. Problems are left in the entry.
void readCluster(const ConfigFields& cluster, const ConnectionOptions& options, Access& access);
/// After readCluster.
void readUser(const ConfigFields& user, const ConfigFields& cluster, const ConnectionOptions& options, Access& access);

} // namespace tidewatch::kube

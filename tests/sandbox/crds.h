#pragma once

#include "tests/fixtures/kubeblocks.h"
#include "tests/sandbox/api.h"

// Minimal definitions: the real groups, names and subresources, with a schema that accepts any field.
namespace tidewatch::sandbox {

/// `versions` starts with the stored one.
Manifest minimalCrd(const QString& group, const QString& kind, const QStringList& versions, bool hasStatus = true);

/// TidbCluster and the Advanced StatefulSet. An `old` TidbCluster prunes `spec.tidb.service.loadBalancerClass`, as
/// the definition did before 1.6.1.
fixtures::Estate tidbCrds(bool old = false);
fixtures::Estate tidbV2Crds();
fixtures::Estate kubeBlocksCrds(fixtures::KubeBlocksRelease release);
fixtures::Estate snapshotCrds();

/// The operators' own definitions, read from the `*.yaml.gz` files in the subfolders `kubeblocks-0.7` or
/// `kubeblocks-1`, `tidb-v1` and `tidb-v2`. Throws if one of the three has none.
QList<QByteArray> realCrds(const QString& folder, fixtures::KubeBlocksRelease release);

/// Creates or replaces definitions given as JSON or YAML, and waits until they are served. Failures throw.
void installCrds(Connection& connection, const Api& api, const QList<QByteArray>& definitions);

} // namespace tidewatch::sandbox

#pragma once

#include "tests/fixtures/estate.h"

namespace tidewatch::bench {

inline constexpr int clustersPerNamespace = 10;
/// One cluster in this many has been scaled in, and has left a claim behind.
inline constexpr int clustersPerLeftover = 10;

QString namespaceOfCluster(int index);
QString nameOfCluster(int index);
/// The nodes, the storage class and the operator.
fixtures::Estate sharedObjects();
/// A TidbCluster and all that it owns, with as much in each pod as the operator and the kubelet put there.
fixtures::Estate objectsOfCluster(int index, const QString& ns = {});

} // namespace tidewatch::bench

#pragma once

#include "core/domain/cluster_summary.h"
#include "core/mirror/coverage.h"
#include "tests/fixtures/kubernetes.h"

#include <functional>

namespace tidewatch::testing {

using EstateEdit = std::function<void(fixtures::Estate&)>;

/// One situation, and what must be said of the first cluster in namespace `shop`.
struct HealthCase {
    const char* name;
    fixtures::Estate estate;
    QString verdict; ///< "degraded: store 103 on db-tikv-2 has been Down for 12 minutes"
    QString counts;  ///< "pd 3/3, tikv 2/3, tidb 2/2"; not checked if empty
    std::optional<Kind> gap = {};
    Coverage::State gapState = Coverage::State::Forbidden;
};

QList<HealthCase> tidbV1Cases();
QList<HealthCase> tidbV2Cases();
QList<HealthCase> kubeBlocksCases();

fixtures::Estate edited(fixtures::Estate estate, const EstateEdit& edit);
void makeUnready(fixtures::Estate& estate, const QString& pod);
/// The pod was created two minutes ago, and is not ready yet.
void makeStarting(fixtures::Estate& estate, const QString& pod);
void makeCrashing(fixtures::Estate& estate, const QString& pod);
/// Only the objects of these kinds, created a minute ago and with no status.
fixtures::Estate justDeclared(const fixtures::Estate& estate, const QStringList& kinds);

/// What the rules say of namespace `shop`.
QList<ClusterSummary> clustersIn(const fixtures::Estate& estate, std::optional<Kind> gap = {},
                                 Coverage::State gapState = Coverage::State::Forbidden);

} // namespace tidewatch::testing

#pragma once

#include "core/domain/finding.h"
#include "tests/clusters/health_cases.h"
#include "tests/fixtures/tidb.h"

// Databases in the middle of a change or a failover.
namespace tidewatch::testing::changes {

/// A TidbCluster `db` beside its operator, after the edit.
fixtures::Estate underV1(const EstateEdit& edit, const fixtures::TidbOptions& options = {});
fixtures::Manifest& clusterIn(fixtures::Estate& estate);
/// Someone last wrote its spec that long ago.
fixtures::Manifest& written(fixtures::Manifest& object, std::chrono::seconds age);
void putStore(fixtures::Estate& estate, const QString& id, const QString& state, std::chrono::seconds age);
void scaleTikv(fixtures::Estate& estate, int replicas);

QList<Finding> findingsOn(Rule rule, const fixtures::Estate& estate);
/// Its verdict, severity, words, steps, offers and cause; "quiet" if there is none.
QString transcriptOf(const QList<Finding>& findings);
/// "planned", "nothing" or "refused", and all that the plan says.
QString planOf(ActionRequest request, const fixtures::Estate& estate, const fixtures::Manifest& target,
               std::optional<Kind> gap = {});

// A table of transcripts. Each must have every part of `expected` between " | ", and none that begins with "!".
void addColumns();
void addRow(const char* name, const QString& transcript, const QString& expected);
void checkRow();

/// Empty if a recording of the estate says what the estate does.
QString lossInRecording(const fixtures::Estate& estate);

} // namespace tidewatch::testing::changes

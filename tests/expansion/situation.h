#pragma once

#include "tests/fixtures/kubeblocks.h"
#include "tests/fixtures/tidb.h"
#include "tests/support/snapshots.h"

namespace tidewatch::testing {

/// Objects of namespace `shop`, edited in a chain. The edits that name no claim are about the one it was made for.
class Situation {
public:
    Situation() = default;
    Situation(const fixtures::Estate& objects, QString claimName);

    /// Claim `data` of 20Gi, and pod `app`, which mounts it.
    static Situation bareClaim();
    /// StatefulSet `web` and its claim `data-web-0`, of 20Gi.
    static Situation statefulSet(int replicas = 3);
    /// TidbCluster `db` and its claim `tikv-db-tikv-0`, of 100Gi.
    static Situation tidb(const fixtures::TidbOptions& options = {});
    /// Cluster `orders` and its claim `data-orders-mysql-0`, of 20Gi.
    static Situation kubeBlocks(const fixtures::KubeBlocksOptions& options = {});

    Situation about(const QString& claimName) const;
    Situation with(const fixtures::Estate& more) const;
    Situation without(const QString& kind, const QString& name) const;
    Situation set(const QString& kind, const QString& name, const QString& path, const QJsonValue& value) const;
    Situation claim(const QString& path, const QJsonValue& value) const;
    Situation pod(const QString& name, const QString& path, const QJsonValue& value) const;
    Situation cluster(const QString& path, const QJsonValue& value) const; ///< TidbCluster `db`
    Situation unready(const QString& podName) const;
    Situation lacking(Kind kind, Coverage::State state = Coverage::State::Forbidden) const;

    /// Raises the request, and records when.
    Situation requested(const QString& size, std::chrono::seconds age = 10min) const;
    Situation diskGrown(const QString& size, std::chrono::seconds age = 10min) const;
    /// The request, the volume and the capacity, with nothing pending.
    Situation settledAt(const QString& request, const QString& capacity) const;
    Situation condition(const QString& type, const QString& message = {}, std::chrono::seconds age = 10min) const;
    Situation event(const QString& reason, const QString& message, std::chrono::seconds age = 1min) const;

    const fixtures::Estate& estate() const { return m_estate; }
    const fixtures::Manifest& claim() const;
    Snapshot snapshot() const;
    /// The stuck-expansion finding of its claim.
    std::optional<Finding> finding() const;
    PlanInput input(ActionRequest request) const;
    Result<Plan> plan(const ActionRequest& request) const;

private:
    fixtures::Estate m_estate;
    QString m_claimName;
    QList<std::pair<Kind, Coverage::State>> m_gaps;
};

/// fixtures::now()
Time fixtureTime();
/// `managedFields` that say when the field at this path was last written.
QJsonArray writtenAgo(const QStringList& path, std::chrono::seconds age);
/// All the text of a finding, a plan or a refusal.
QString wordsOf(const Finding& finding);
QString wordsOf(const Result<Plan>& plan);
/// "evict web-0; evict-leader db-tikv-1", "nothing" or "refused".
QString writesOf(const Result<Plan>& plan);

} // namespace tidewatch::testing

#define TIDEWATCH_CONTAINS(text, part) QVERIFY2(QString(text).contains(part), qPrintable(text))

#include "tests/clusters/health_cases.h"
#include "tests/support/suite.h"

namespace tidewatch::testing {

class HealthTest : public QObject {
    Q_OBJECT

    static void addCases(const char* prefix, const QList<HealthCase>& cases)
    {
        for (const HealthCase& row : cases)
            QTest::addRow("%s: %s", prefix, row.name) << row;
    }

private slots:
    void verdict_data()
    {
        QTest::addColumn<HealthCase>("row");
        addCases("v1", tidbV1Cases());
        addCases("v2", tidbV2Cases());
        addCases("KubeBlocks", kubeBlocksCases());
    }

    void verdict()
    {
        QFETCH(HealthCase, row);
        const QList<ClusterSummary> clusters = clustersIn(row.estate, row.gap, row.gapState);
        QCOMPARE(clusters.size(), 1);
        const ClusterSummary& cluster = clusters.first();
        QCOMPARE(toString(cluster.health) + ": " + cluster.reason, row.verdict);

        QStringList counts;
        for (const ComponentSummary& component : cluster.components) {
            counts.append(u"%1 %2/%3"_s.arg(component.name).arg(component.ready).arg(component.desired));
            QVERIFY(!component.reason.isEmpty());
        }
        if (!row.counts.isEmpty())
            QCOMPARE(counts.join(", "), row.counts);
    }
};

TIDEWATCH_TEST(HealthTest)

} // namespace tidewatch::testing

#include "health_test.moc"

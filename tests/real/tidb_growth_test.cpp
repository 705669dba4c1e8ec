#include "tests/real/take.h"
#include "tests/support/suite.h"

namespace tidewatch::testing {

class RealTidbGrowthTest : public QObject {
    Q_OBJECT

private slots:
    void restartsFinishTheExpansion_data()
    {
        QTest::addColumn<QString>("release");
        QTest::newRow("1.5") << "tidb-operator-1.5";
        QTest::newRow("1.6") << "tidb-operator-1.6";
    }

    void restartsFinishTheExpansion()
    {
        QFETCH(QString, release);
        TIDEWATCH_REQUIRE_RELEASE(release);
        const auto scenario = [&](Take& take) {
            const auto waiting = [](int first) {
                QStringList lines{"cluster healthy warehouse/stock"};
                for (int ordinal = first; ordinal < 3; ++ordinal) {
                    lines << QString("stuck-expansion %1 warehouse/tikv-stock-tikv-%2")
                                 .arg(ordinal == first ? "needs-restart" : "not-requested")
                                 .arg(ordinal);
                }
                return lines;
            };
            take.record(release + "-growth");
            take.fix("warehouse", "pvc/tikv-stock-tikv-0", "--action set-size --size 200Gi");
            take.expect("the first disk has grown", waiting(0));
            take.fix("warehouse", "pvc/tikv-stock-tikv-0", "--action restart-pod");
            take.expect("the first member has restarted", waiting(1));
            take.fix("warehouse", "pvc/tikv-stock-tikv-1", "--action rolling-restart");
            take.expect("all have restarted", waiting(3));
            const fixtures::Manifest last = take.api().get("PersistentVolumeClaim", "warehouse", "tikv-stock-tikv-2");
            require(last.text("status.capacity.storage") == "200Gi", "the last PVC to have grown");
        };
        TIDEWATCH_VERIFY_OK(
            Take::play({.scenes = {"growing-tikv"}, .period = 2s, .realVersions = {release}}, scenario));
    }
};

TIDEWATCH_TEST(RealTidbGrowthTest)

} // namespace tidewatch::testing

#include "tidb_growth_test.moc"

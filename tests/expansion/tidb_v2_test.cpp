#include "tests/expansion/plan_rows.h"
#include "tests/fixtures/tidb_v2.h"

namespace tidewatch::testing {

class TidbV2Test : public QObject {
    Q_OBJECT

    const Situation m_healthy{fixtures::tidbV2Cluster(), "data-store-tikv-a0k7qx"};
    const Situation m_raised = m_healthy.set("TiKVGroup", "store", "spec.template.spec.volumes[0].storage", "200Gi");

private slots:
    void verdicts()
    {
        const auto verdictOf = [](const Situation& situation) {
            const std::optional<Finding> finding = situation.finding();
            return finding ? toString(finding->verdict) + ": " + finding->summary : u"none"_s;
        };
        QCOMPARE(verdictOf(m_healthy), "none");
        TIDEWATCH_CONTAINS(verdictOf(m_raised), "not-requested: TiKVGroup store wants 200Gi");
        TIDEWATCH_CONTAINS(verdictOf(m_raised.set("Cluster", "next", "spec.paused", true)), "Cluster next is paused");
        TIDEWATCH_CONTAINS(verdictOf(m_raised.set("StorageClass", "standard", "allowVolumeExpansion", false)),
                           "not-expandable");
        TIDEWATCH_CONTAINS(verdictOf(m_raised.diskGrown("200Gi")), "needs-restart");
        QCOMPARE(verdictOf(m_raised.set("TiKV", "store-a0k7qx", "spec.offline", true)), "none");
    }

    void plans_data()
    {
        planColumns();
        const ActionRequest restart{.action = Action::RestartPod, .acceptRisk = true};
        const ActionRequest resize{.action = Action::SetSize, .size = Quantity::parse(u"200Gi")};
        const Situation stuck = m_raised.diskGrown("200Gi");
        planRow("the size goes to the group", m_healthy, resize,
                "TiKVGroup store /spec/template/spec/volumes/0/storage=200Gi", "data-store-tikv-a2k7qx grows");
        planRow("its group is gone", m_healthy.without("TiKVGroup", "store"), resize, "refused", "no group declares");
        planRow("v1's labels do not make it v1's", stuck, {.action = Action::RestartPod}, "evict store-tikv-a0k7qx",
                "while its pod terminates");
        planRow("a pod is away", stuck.unready("store-tikv-a1k7qx"), restart, "refused",
                "store-tikv-a1k7qx is not Ready");
        planRow("a store is leaving", stuck.set("TiKV", "store-a2k7qx", "status.state", "Removing"), restart, "refused",
                "Removing");
        planRow("PD is degraded", stuck.unready("meta-pd-a2k7qx"), restart, "refused", "meta-pd-a2k7qx");
        planRow("scaling", stuck.set("TiKVGroup", "store", "spec.replicas", 4), restart, "refused",
                "scaled or updated");
        planRow("paused", stuck.set("Cluster", "next", "spec.paused", true), restart, "refused",
                "nothing would create");
        planRow("the PD leader goes last",
                m_healthy.set("PDGroup", "meta", "spec.template.spec.volumes[0].storage", "20Gi")
                    .about("data-meta-pd-a0k7qx")
                    .diskGrown("20Gi"),
                {.action = Action::RollingRestart}, "evict meta-pd-a1k7qx; evict meta-pd-a2k7qx; evict meta-pd-a0k7qx");
    }
    void plans() { checkPlan(); }
};

TIDEWATCH_TEST(TidbV2Test)

} // namespace tidewatch::testing

#include "tidb_v2_test.moc"

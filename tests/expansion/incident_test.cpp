#include "core/rules/expansion/helper_pod.h"
#include "tests/expansion/live.h"
#include "tests/support/suite.h"

#include <csignal>

namespace tidewatch::testing {

/// The claim that no container mounts, against a real API server and through the plugin.
class IncidentTest : public QObject {
    Q_OBJECT

    sandbox::Sandbox m_sandbox;
    const LiveClaim m_incident{m_sandbox, "analytics", "data-polar-cn-0"};
    const QString m_helper = expansion::helperName("data");

    LiveClaim unmountedIn(const QString& ns)
    {
        fixtures::Estate estate = fixtures::bound(fixtures::claim(ns, "data", "20Gi"))
            + fixtures::pod(ns, "app", {"data"}).remove("spec.containers[0].volumeMounts");
        fixtures::awaitNodeResize(estate, "data", "30Gi", 1min);
        m_sandbox.create(estate).orThrow();
        return {m_sandbox, ns, "data"};
    }

    QString helperCameAndWent(const LiveClaim& claim) const
    {
        return u"create pods %1/%2; delete pods %1/%2"_s.arg(claim.ns, expansion::helperName(claim.name));
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start({.scenes = {"stuck-expansion"}}));
    }

    void isFoundWithItsCause()
    {
        const PluginRun scan = m_incident.scan();
        QCOMPARE(scan.json()["findings"].toArray().size(), 1);
        const fixtures::Manifest finding = scan.finding("stuck-expansion", m_incident.name);
        QCOMPARE(finding.text("verdict"), "not-mounted");
        QCOMPARE(finding.text("actions[0].id"), "mount-once");
        TIDEWATCH_CONTAINS(finding.text("summary"), "no container of pod polar-cn-0 mounts it");
    }

    void writesNothingUnlessConfirmed_data()
    {
        QTest::addColumn<QStringList>("flags");
        QTest::addColumn<int>("exitCode");
        QTest::addColumn<int>("dryRuns");
        const QStringList confirmed{"--confirm", m_incident.name};
        QTest::newRow("unconfirmed") << QStringList() << 3 << 1;
        QTest::newRow("another name") << QStringList{"--confirm", "polar-cn-0"} << 3 << 1;
        QTest::newRow("read-only") << confirmed + QStringList{"--read-only"} << 3 << 0;
        QTest::newRow("dry run") << confirmed + QStringList{"--dry-run"} << 0 << 1;
        QTest::newRow("a restart") << confirmed + QStringList{"--action", "restart-pod", "--accept-risk"} << 3 << 0;
    }
    void writesNothingUnlessConfirmed()
    {
        QFETCH(QStringList, flags);
        QFETCH(int, exitCode);
        QFETCH(int, dryRuns);
        const PluginRun run = finishPlugin(*m_incident.startUnconfirmed(flags));
        TIDEWATCH_EXITS(run, exitCode);
        QCOMPARE(m_incident.writes(), "");
        QCOMPARE(m_sandbox.auditedWrites().dryRuns.size(), dryRuns);
    }

    void aRestartDoesNotCureIt()
    {
        const fixtures::Manifest before = m_incident.pod("polar-cn-0");
        TIDEWATCH_VERIFY_OK(m_sandbox.api().remove(before));
        TIDEWATCH_EVENTUALLY(m_incident.pod("polar-cn-0").uid() != before.uid()
                             && sandbox::isReady(m_incident.pod("polar-cn-0")));
        m_sandbox.standIn("kubelet").step();
        QCOMPARE(m_incident.verdict(), "not-mounted");
    }

    void mountingOnceCompletesItAndItsOperation()
    {
        const QString databasePod = m_incident.pod("polar-cn-0").uid();
        const PluginRun run = finishPlugin(*m_incident.startUnconfirmed({"--confirm", m_incident.name}));
        TIDEWATCH_EXITS(run, 0);
        QCOMPARE(m_incident.writes(), helperCameAndWent(m_incident));
        QCOMPARE(m_incident.capacity(), "21Gi");
        QCOMPARE(m_incident.pod("polar-cn-0").uid(), databasePod);
        TIDEWATCH_EVENTUALLY(m_sandbox.api().get("OpsRequest", "analytics", "polar-expand-cn").text("status.phase")
                             == "Succeed");
        QCOMPARE(m_incident.scan().json()["findings"].toArray(), QJsonArray());

        const PluginRun again = m_incident.fix("mount-once");
        TIDEWATCH_EXITS(again, 0);
        QCOMPARE(m_incident.writes(), "");
    }

    void theHelperIsAdmittedUnderRestrictedAndAQuota()
    {
        const LiveClaim claim = unmountedIn("strict");
        const QJsonObject hard{
            {"requests.cpu", "1"}, {"requests.memory", "1Gi"}, {"limits.cpu", "1"}, {"limits.memory", "1Gi"}};
        const QJsonObject used{
            {"requests.cpu", "0"}, {"requests.memory", "0"}, {"limits.cpu", "0"}, {"limits.memory", "0"}};
        const auto quota = fixtures::Manifest("v1", "ResourceQuota", "strict", "compute").set("spec.hard", hard);
        TIDEWATCH_VERIFY_OK(m_sandbox.api().create(quota));
        TIDEWATCH_VERIFY_OK(m_sandbox.api().patchStatus(quota, {{"hard", hard}, {"used", used}}));
        TIDEWATCH_VERIFY_OK(
            m_sandbox.api().patch(fixtures::namespaceNamed("strict"),
                                  fixtures::Manifest().label("pod-security.kubernetes.io/enforce", "restricted")));
        const QByteArray plain = fixtures::pod("strict", "plain").remove("metadata.uid").bytes();
        TIDEWATCH_EVENTUALLY(m_sandbox.api()
                                 .send("POST", "/api/v1/namespaces/strict/pods?dryRun=All", plain)
                                 .message()
                                 .contains("PodSecurity"));

        const PluginRun run = claim.fix("mount-once", {"--helper-image", sandbox::unpullableImage});
        TIDEWATCH_EXITS(run, 0);
        QCOMPARE(claim.capacity(), "30Gi");
        QCOMPARE(m_sandbox.api().get(quota).text("status.used[limits.memory]"), "64Mi");
        QVERIFY(claim.pod(m_helper).isEmpty());
    }

    void theHelperGoesOnTimeoutAndOnCtrlC()
    {
        const LiveClaim claim = unmountedIn("slow");
        const Paused kubelet(m_sandbox, "kubelet");
        const PluginRun timedOut = claim.fix("mount-once", {"--timeout", "1s"});
        TIDEWATCH_EXITS(timedOut, 4);
        QCOMPARE(claim.writes(), helperCameAndWent(claim));

        const auto process = claim.start("mount-once");
        TIDEWATCH_EVENTUALLY(!claim.pod(m_helper).isEmpty());
        ::kill(pid_t(process->processId()), SIGINT);
        const PluginRun interrupted = finishPlugin(*process);
        TIDEWATCH_EXITS(interrupted, 4);
        QCOMPARE(claim.writes(), helperCameAndWent(claim));
        QVERIFY(claim.pod(m_helper).isEmpty());
    }

    void theNextRunFindsTheHelperOfACrash()
    {
        const LiveClaim claim = unmountedIn("crash");
        const QStringList removal{"fix",      "pod/" + m_helper, "-n",        claim.ns,
                                  "--action", "remove-helper",   "--confirm", m_helper};
        const auto crash = [&] {
            const QString earlier = claim.pod(m_helper).uid();
            const auto process = claim.start("mount-once");
            TIDEWATCH_EVENTUALLY(!QStringList{"", earlier}.contains(claim.pod(m_helper).uid()));
            QCOMPARE(runPlugin(m_sandbox.kubeconfig(), removal).exitCode, 3);
            process->kill();
            finishPlugin(*process);
        };
        {
            const Paused kubelet(m_sandbox, "kubelet");
            crash();
            crash(); // this one replaces the helper of the first
        }
        TIDEWATCH_EVENTUALLY(claim.capacity() == "30Gi");
        QCOMPARE(claim.scan().finding("leftover-helper", m_helper)["verdict"].toString(), "abandoned");

        const PluginRun run = runPlugin(m_sandbox.kubeconfig(), removal);
        TIDEWATCH_EXITS(run, 0);
        QCOMPARE(claim.scan().json()["findings"].toArray(), QJsonArray());
    }
};

TIDEWATCH_TEST(IncidentTest)

} // namespace tidewatch::testing

#include "incident_test.moc"

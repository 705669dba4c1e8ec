#include "core/actions/planning.h"
#include "core/rules/expansion/helper_pod.h"
#include "tests/expansion/plan_rows.h"

namespace tidewatch::testing {
namespace {

const ActionRequest mountRequest{.action = Action::MountOnce};

Situation unmountedClaim()
{
    return Situation::bareClaim()
        .diskGrown("30Gi")
        .pod("app", "spec.nodeName", "node-1")
        .pod("app", "spec.containers[0].volumeMounts", QJsonArray());
}

Situation podlessPostgresClaim()
{
    const QJsonObject owner{{"apiVersion", "postgresql.cnpg.io/v1"},
                            {"kind", "Cluster"},
                            {"name", "pg"},
                            {"uid", "pg"},
                            {"controller", true}};
    return Situation::bareClaim()
        .diskGrown("30Gi")
        .without("Pod", "app")
        .condition("Resizing")
        .claim("metadata.ownerReferences", QJsonArray{owner});
}

Situation withLocalDisk(const Situation& situation, const QString& node)
{
    return situation.with(fixtures::asLocal(situation.estate().get("PersistentVolume", "pv-shop-data"), node));
}

fixtures::Manifest plannedHelper(const Situation& situation = unmountedClaim(),
                                 const ActionRequest& request = mountRequest)
{
    return situation.plan(request)->steps.last().write.object;
}

fixtures::Manifest helperOfAge(std::chrono::seconds age)
{
    const fixtures::Manifest planned = plannedHelper();
    return fixtures::Manifest("v1", "Pod", "shop", expansion::helperName("data"))
        .merge("metadata", planned.map("metadata"))
        .set("metadata.creationTimestamp", fixtures::ago(age))
        .set("spec", planned.at("spec"))
        .set("status.phase", "Pending");
}

ActionRequest removalOf(const fixtures::Manifest& pod)
{
    return {.action = Action::RemoveHelper, .target = {"Pod", pod.ns(), pod.name(), pod.uid()}};
}

} // namespace

class MountOnceTest : public QObject {
    Q_OBJECT
private slots:
    void plans_data()
    {
        planColumns();
        const Situation stuck = unmountedClaim();
        const fixtures::Manifest helper = helperOfAge(1h);
        planRow("not mounted", stuck, mountRequest, "create Pod", "never been mounted is formatted");
        planRow("done already", Situation::bareClaim(), mountRequest, "nothing");
        planRow("mounted", Situation::bareClaim().diskGrown("30Gi"), mountRequest, "refused", "needs-restart");
        planRow(
            "mounted read-only",
            Situation::bareClaim().diskGrown("30Gi").pod("app", "spec.volumes[0].persistentVolumeClaim.readOnly", true),
            mountRequest, "refused", "read-only");
        planRow("no pod", stuck.without("Pod", "app"), mountRequest, "refused", "no-consumer");
        planRow("the disk has not grown", stuck.settledAt("30Gi", "20Gi"), mountRequest, "refused", "no-resizer");
        planRow("the pod has no node", stuck.pod("app", "spec.nodeName", ""), mountRequest, "refused", "not on a node");
        planRow("the node is down", stuck.set("Node", "node-1", "status.conditions[0].status", "False"), mountRequest,
                "refused", "node-1 is not Ready");
        planRow("pods cannot be read", stuck.lacking(Kind::Pod), mountRequest, "refused", "pods");
        const Situation awaited = podlessPostgresClaim();
        planRow("its owner waits for the resize", awaited, mountRequest, "create Pod",
                "a node that the scheduler picks");
        planRow("and its disk is in one node", withLocalDisk(awaited, "node-2"), mountRequest, "create Pod",
                "on node node-2");
        planRow("which is gone", withLocalDisk(awaited, "node-9"), mountRequest, "refused", "No node can reach");
        planRow("which is down",
                withLocalDisk(awaited, "node-2").set("Node", "node-2", "status.conditions[0].status", "False"),
                mountRequest, "refused", "node-2 is not Ready");
        planRow("after a crash", stuck.with(helper), mountRequest, "delete Pod; create Pod");
        planRow("after a crash, and it worked", Situation::bareClaim().with(helper), mountRequest, "delete Pod");

        planRow("remove a helper", stuck.with(helper), removalOf(helper), "delete Pod");
        planRow("remove it again", stuck, removalOf(helper), "nothing");
        planRow("remove a database", stuck, removalOf(stuck.estate().get("Pod", "app")), "refused", "not a helper");
        const fixtures::Manifest copy = fixtures::Manifest(helper).set("metadata.name", "my-debug-pod");
        planRow("remove someone's copy of one", stuck.with(copy), removalOf(copy), "refused", "not a helper");
    }
    void plans() { checkPlan(); }

    void theHelperAvoidsWhatHarmsOrHinders()
    {
        const fixtures::Manifest helper
            = plannedHelper(unmountedClaim(), {.action = Action::MountOnce, .helperImage = "mirror/busybox"});
        QCOMPARE(helper.text("spec.nodeName"), "node-1");
        QCOMPARE(helper.text("spec.containers[0].image"), "mirror/busybox");
        QCOMPARE(helper.text("spec.containers[0].volumeMounts[0].name"), helper.text("spec.volumes[0].name"));
        QCOMPARE(helper.map("spec.volumes[0].persistentVolumeClaim"), (QJsonObject{{"claimName", "data"}}));
        QCOMPARE(helper.map("spec.tolerations[0]"), (QJsonObject{{"operator", "Exists"}}));
        QVERIFY(!helper.has("spec.securityContext.fsGroup"));
        QVERIFY(!helper.has("metadata.labels"));

        const fixtures::Manifest forBlock = plannedHelper(unmountedClaim().claim("spec.volumeMode", "Block"));
        QVERIFY(forBlock.has("spec.containers[0].volumeDevices[0]")
                && !forBlock.has("spec.containers[0].volumeMounts"));
    }

    void anOwnerThatWaitsForTheResizeIsAWarning()
    {
        const Finding finding = podlessPostgresClaim().finding().value_or(Finding());
        QCOMPARE(toString(finding.verdict), "no-consumer");
        QCOMPARE(toString(finding.severity), "warning");
        QVERIFY(finding.offers(Action::MountOnce));
        TIDEWATCH_CONTAINS(finding.summary, "Cluster pg makes none while it waits");

        const Finding idle = podlessPostgresClaim()
                                 .claim("metadata.ownerReferences[0].apiVersion", "example.com/v1")
                                 .finding()
                                 .value_or(Finding());
        QCOMPARE(toString(idle.severity), "info");
        QVERIFY(idle.actions.isEmpty());

        const auto severityUnder = [](const char* hibernation) {
            const auto cluster = fixtures::Manifest("postgresql.cnpg.io/v1", "Cluster", "shop", "pg")
                                     .set("metadata.uid", "pg")
                                     .annotate("cnpg.io/hibernation", hibernation);
            return toString(podlessPostgresClaim().with(cluster).finding().value_or(Finding()).severity);
        };
        QCOMPARE(severityUnder("on"), "info");
        QCOMPARE(severityUnder("off"), "warning");
    }

    void aScheduledHelperKeepsOffLostNodes()
    {
        const fixtures::Manifest helper = plannedHelper(podlessPostgresClaim());
        QVERIFY(!helper.has("spec.nodeName") && !helper.has("spec.tolerations"));

        const Step step = podlessPostgresClaim().plan(mountRequest)->steps.first();
        const Situation unplaced = podlessPostgresClaim().with(fixtures::asUnschedulable(helperOfAge(5s)));
        TIDEWATCH_CONTAINS(step.done(unplaced.snapshot(), fixtureTime()).note, "cannot be scheduled: 0/3 nodes");
        QCOMPARE(step.ready(unplaced.input(mountRequest)).state, Readiness::State::Go);
        QCOMPARE(step.ready(unplaced.with(fixtures::pod("shop", "pg-3", {"data"})).input(mountRequest)).state,
                 Readiness::State::Stop);
    }

    void objectsToWhatAdmissionAdds()
    {
        const Situation stuck
            = unmountedClaim().with(fixtures::service("shop", "sql").set("spec.selector", QJsonObject{{"team", "db"}}));
        const Step step = stuck.plan(mountRequest)->steps.first();
        const auto objectionTo = [&](const fixtures::Manifest& admitted) {
            JsonParser parser;
            return step.checkDryRun(*parser.parse(admitted.bytes())).value_or("none");
        };
        QCOMPARE(objectionTo(plannedHelper().label("team", "web")), "none");
        TIDEWATCH_CONTAINS(objectionTo(plannedHelper().set("spec.securityContext.fsGroup", 2000)),
                           "owner of every file");
        TIDEWATCH_CONTAINS(objectionTo(plannedHelper().set("spec.volumes[0].persistentVolumeClaim.readOnly", true)),
                           "read-only");
        TIDEWATCH_CONTAINS(objectionTo(plannedHelper().label("team", "db")), "Service sql");
    }

    void judgesByTheClaim()
    {
        const Situation stuck = unmountedClaim();
        const Step step = stuck.plan(mountRequest)->steps.first();
        for (const char* phase : {"Pending", "Failed", "Succeeded"}) {
            const Situation helped = stuck.with(helperOfAge(5s).set("status.phase", phase));
            QCOMPARE(step.done(helped.snapshot(), fixtureTime()).state, Progress::State::Waiting);
            QCOMPARE(step.done(helped.settledAt("30Gi", "30Gi").snapshot(), fixtureTime()).state,
                     Progress::State::Done);
        }
        QCOMPARE(
            step.done(stuck.settledAt("30Gi", "30Gi").claim("metadata.uid", "another").snapshot(), fixtureTime()).state,
            Progress::State::Failed);
    }

    void findsAHelperThatWasLeft()
    {
        const auto verdictIn = [](const Situation& situation) {
            const QList<Finding> findings = findingsOf(Rule::LeftoverHelper, situation.snapshot(), fixtureTime());
            return findings.size() == 1 && findings.first().offers(Action::RemoveHelper)
                ? toString(findings.first().verdict)
                : u"none"_s;
        };
        QCOMPARE(verdictIn(unmountedClaim()), "none");
        QCOMPARE(verdictIn(unmountedClaim().with(helperOfAge(10s))), "in-progress");
        QCOMPARE(verdictIn(unmountedClaim().with(helperOfAge(6min))), "abandoned");
        QCOMPARE(verdictIn(Situation::bareClaim().with(helperOfAge(10s))), "abandoned");
    }

    void sparesTheHelperOfARunningFix()
    {
        const fixtures::Manifest helper = helperOfAge(10s);
        PlanInput input = unmountedClaim().with(helper).input(removalOf(helper));
        input.journal = {{.request = unmountedClaim().input(mountRequest).request, .running = true}};
        TIDEWATCH_CONTAINS(wordsOf(makePlan(input)), "still running");
    }
};

TIDEWATCH_TEST(MountOnceTest)

} // namespace tidewatch::testing

#include "mount_once_test.moc"

#include "core/actions/planning.h"
#include "tests/services/cases.h"

namespace tidewatch::testing {
namespace {

PlanInput inputFor(Action action, const Estate& estate, const QString& name = "db-tidb")
{
    const Snapshot snapshot = snapshotFrom(estate);
    return planInputOf({.action = action, .target = snapshot.find<Service>("shop", name)->ref()}, snapshot,
                       fixtureTime());
}

Result<Plan> planFrom(const PlanInput& input)
{
    return makePlan(input);
}

/// "refused", "already done", or the operations that change something.
QString outlineOf(const Result<Plan>& plan)
{
    if (!plan)
        return plan.failedWith(Error::Kind::Refused) ? u"refused"_s : plan.error().message();
    if (plan->steps.isEmpty())
        return u"already done"_s;
    QStringList changes;
    for (const QJsonValue operation : plan->steps.first().write.patch.operations()) {
        if (operation["op"] != "test")
            changes << operation["op"].toString() + u' ' + operation["path"].toString();
    }
    return changes.join("; ");
}

Estate declaring(const Estate& estate, const QString& path, const QJsonValue& value)
{
    return changed(estate, "TidbCluster", "db",
                   [&](Manifest& cluster) { cluster.set("spec.tidb.service" + path, value); });
}

class ServicePlansTest : public QObject {
    Q_OBJECT
private slots:
    void declareInCluster_data()
    {
        QTest::addColumn<Estate>("estate");
        QTest::addColumn<QString>("expected");
        const QString at = "/spec/tidb/service/";
        const auto carrying = [](const Estate& estate, const QString& key) {
            return changed(estate, "Service", "db-tidb", [&](Manifest& service) { service.annotate(key, "x"); });
        };
        QTest::newRow("the first key") << contestedCluster() << "add " + at + "annotations";
        QTest::newRow("two keys") << carrying(contestedCluster(), "z/y")
                                  << "add " + at + "annotations; add " + at + "annotations/z~1y";
        QTest::newRow("the class") << blockedCluster("v1.6.1") << "add " + at + "loadBalancerClass";
        QTest::newRow("the class and a key")
            << carrying(blockedCluster("v1.6.1"), "a") << "add " + at + "loadBalancerClass; add " + at + "annotations";
        QTest::newRow("a class that came too late")
            << declaring(balancedCluster(), ".loadBalancerClass", "a/b") << "remove " + at + "loadBalancerClass";
        QTest::newRow("1.5.2 has no class") << blockedCluster("v1.5.2") << "refused";
        QTest::newRow("1.5.2 takes the key alone")
            << carrying(blockedCluster("v1.5.2"), "a") << "add " + at + "annotations";
        QTest::newRow("the key is declared")
            << declaring(contestedCluster(), ".annotations[" + poolKey + ']', "default") << "already done";
        QTest::newRow("the class is declared")
            << declaring(blockedCluster("v1.6.1"), ".loadBalancerClass", nlbClass) << "already done";
        QTest::newRow("read while stripped") << balancedCluster() << "refused";
        QTest::newRow("read while stripped, with settings of the user's") << fixtures::tidbCluster(
            {.service = fixtures::jsonObject(
                 R"({"type": "LoadBalancer", "loadBalancerClass": "a/b", "annotations": {"a": "b"}})")})
                                                                          << "refused";
        QTest::newRow("no longer managed") << declaring(contestedCluster(), {}, QJsonValue::Undefined) << "refused";
    }

    void declareInCluster()
    {
        QFETCH(Estate, estate);
        QTEST(outlineOf(planFrom(inputFor(Action::DeclareInCluster, estate))), "expected");
    }

    void aClusterEditTestsWhatItRead()
    {
        const Estate estate = contestedCluster();
        for (const Action action : {Action::DeclareInCluster, Action::UnmanageService}) {
            const Result<Plan> plan = planFrom(inputFor(action, estate));
            QCOMPARE(plan->confirmation, "db-tidb");
            QCOMPARE(plan->steps[0].write.target.uid, estate.get("TidbCluster", "db").uid());
            const QJsonObject guard{{"op", "test"},
                                    {"path", "/spec/tidb/service"},
                                    {"value", estate.get("TidbCluster", "db").at("spec.tidb.service")}};
            QCOMPARE(plan->steps[0].write.patch.operations().first().toObject(), guard);
        }
    }

    void theJournalShowsAnEarlierDeclaration()
    {
        const Estate before
            = changed(balancedCluster(), "Service", "db-tidb", [](Manifest& service) { service.label("team", "x"); });
        PlanInput again = inputFor(Action::DeclareInCluster, declaring(before, ".labels.team", "x"));
        QCOMPARE(outlineOf(planFrom(again)), "refused");
        again.journal.append({.memo = planFrom(inputFor(Action::DeclareInCluster, before))->memo});
        QCOMPARE(outlineOf(planFrom(again)), "already done");
    }

    void anUnknownOperatorMustShowThatItReadTheClass()
    {
        for (const auto& [version, state] :
             {std::pair("latest", Progress::State::Waiting), std::pair("v1.6.1", Progress::State::Done)}) {
            const Estate before = blockedCluster(version);
            const Step step = planFrom(inputFor(Action::DeclareInCluster, before))->steps[0];
            QCOMPARE(step.done(snapshotFrom(before), fixtureTime()).state, Progress::State::Waiting);
            Estate after = declaring(before, ".loadBalancerClass", nlbClass);
            QCOMPARE(step.done(snapshotFrom(after), fixtureTime()).state, state);
            after.edit("Service", "db-tidb")
                .annotate(fixtures::tidbLastApplied, R"({"loadBalancerClass":"service.k8s.aws/nlb"})");
            QCOMPARE(step.done(snapshotFrom(after), fixtureTime()).state, Progress::State::Done);
        }
    }

    void unmanageService()
    {
        const Estate blocked = changed(blockedCluster("v1.5.2"), "TidbCluster", "db", [](Manifest& cluster) {
            cluster.label("kustomize.toolkit.fluxcd.io/name", "apps");
        });
        const Result<Plan> plan = planFrom(inputFor(Action::UnmanageService, blocked));
        QCOMPARE(outlineOf(plan), "remove /spec/tidb/service");
        QCOMPARE(toString(plan->undo.value_or(ActionRequest()).action), "manage-service");
        QCOMPARE(plan->consequences.filter("Flux Kustomization apps").size(), 1);

        QCOMPARE(outlineOf(planFrom(inputFor(Action::UnmanageService, declaring(blocked, {}, QJsonValue::Undefined)))),
                 "already done");
        QCOMPARE(outlineOf(planFrom(inputFor(Action::UnmanageService, balancedCluster()))), "refused");
        QCOMPARE(outlineOf(planFrom(inputFor(Action::UnmanageService, blocked, "db-pd"))), "refused");
    }

    void managingAgainSaysWhatTheOperatorWouldChange()
    {
        const PlanInput before = inputFor(Action::UnmanageService, contestedCluster());
        const auto planFor = [&](const Estate& estate, bool acceptRisk, JournalStep::State state) {
            PlanInput input = inputFor(Action::ManageService, estate);
            input.request.acceptRisk = acceptRisk;
            input.journal.append(
                {.request = before.request, .memo = planFrom(before)->memo, .steps = {{.state = state}}});
            return planFrom(input);
        };
        constexpr JournalStep::State observed = JournalStep::State::Observed;
        const Estate unmanaged = declaring(contestedCluster(), {}, QJsonValue::Undefined);
        QCOMPARE(outlineOf(planFor(unmanaged, false, observed)), "add /spec/tidb/service");
        QCOMPARE(planFor(unmanaged, false, observed)->consequences.filter("will again strip").size(), 1);
        QCOMPARE(outlineOf(planFor(unmanaged, false, JournalStep::State::Rejected)), "refused");

        const Estate moved = changed(unmanaged, "Service", "db-tidb",
                                     [](Manifest& service) { service.set("spec.selector.colour", "green"); });
        QCOMPARE(outlineOf(planFor(moved, false, observed)), "refused");
        QCOMPARE(outlineOf(planFor(moved, true, observed)), "add /spec/tidb/service");
        for (const auto& [kind, name] : {std::pair("Service", "db-tidb"), std::pair("TidbCluster", "db")}) {
            const Estate another
                = changed(unmanaged, kind, name, [](Manifest& object) { object.set("metadata.uid", "another"); });
            QCOMPARE(outlineOf(planFor(another, true, observed)), "refused");
        }
    }

    void restoreFields_data()
    {
        QTest::addColumn<Estate>("estate");
        QTest::addColumn<bool>("risky");
        QTest::addColumn<QString>("expected");
        const auto dns = [] { return fixtures::asServed(withKubectlRecord(declaredDns())); };
        const auto row = [](const char* name, const Manifest& service, bool risky, const QString& expected) {
            QTest::newRow(name) << Estate(service) << risky << expected;
        };
        row("UDP's target, and not TCP's", dns().set("spec.ports[1].targetPort", 1).annotate("note", "x"), false,
            "add /spec/ports/1/targetPort");
        row("a default", dns().set("spec.internalTrafficPolicy", "Local"), false, "remove /spec/internalTrafficPolicy");
        row("all labels gone", dns().remove("metadata.labels"), false,
            "add /metadata/labels; add /metadata/labels/team");
        row("a port gone", dns().set("spec.ports", QJsonArray{dns().at("spec.ports[1]")}), false, "add /spec/ports/-");
        row("two ports added",
            dns()
                .append("spec.ports", fixtures::servicePort("a", 1))
                .append("spec.ports", fixtures::servicePort("b", 2)),
            true, "remove /spec/ports/3; remove /spec/ports/2");
        row("the selector", dns().set("spec.selector.app", "green"), true, "add /spec/selector/app");
        row("the type", fixtures::asServed(dns().set("spec.type", "NodePort")), true, "remove /spec/type");
        row("nothing edited", dns(), false, "already done");
        row("no baseline", dns().remove("metadata.annotations"), false, "refused");
        row("immutable",
            fixtures::asServed(
                withKubectlRecord(declaredDns().set("spec.clusterIP", "None")).set("spec.clusterIP", "10.96.0.3")),
            false, "refused");
    }

    void restoreFields()
    {
        QFETCH(Estate, estate);
        QFETCH(bool, risky);
        QFETCH(QString, expected);
        PlanInput input = inputFor(Action::RestoreFields, estate, "dns");
        QCOMPARE(outlineOf(planFrom(input)), risky ? "refused" : expected);
        if (const Finding* finding = input.finding(Rule::ServiceDrift, input.request.target))
            QCOMPARE(finding->actions[0].consents.contains(consent::risk), risky);
        input.request.acceptRisk = true;
        QCOMPARE(outlineOf(planFrom(input)), expected);
    }

    void aRestorationThatTheServerUndoesIsNotDone()
    {
        const Manifest restored = fixtures::asServed(withKubectlRecord(declaredDns()));
        const Manifest edited = Manifest(restored).label("team", "web");
        const Step step = planFrom(inputFor(Action::RestoreFields, edited, "dns"))->steps[0];
        JsonParser parser;
        QVERIFY(step.checkDryRun(*parser.parse(edited.bytes())));
        QVERIFY(!step.checkDryRun(*parser.parse(restored.bytes())));
        QCOMPARE(step.done(snapshotFrom(edited), fixtureTime()).state, Progress::State::Waiting);
        QCOMPARE(step.done(snapshotFrom(restored), fixtureTime()).state, Progress::State::Done);
    }
};

} // namespace

TIDEWATCH_TEST(ServicePlansTest)

} // namespace tidewatch::testing

#include "plans_test.moc"

#include "core/rules/services/applied.h"
#include "tests/services/cases.h"

namespace tidewatch::testing {
namespace {

const RuleSettings withHelm{.helmBaselines = true};

Manifest appliedDns()
{
    return fixtures::asServed(withKubectlRecord(declaredDns()));
}

Snapshot withRelease(const Manifest& service, const QList<Manifest>& secrets)
{
    Manifest list;
    for (const Manifest& secret : secrets)
        list.append("items", secret.json());
    return answered(snapshotFrom(service), "service-helm", kube::Response{200, list.bytes()}, withHelm);
}

class AppliedServicesTest : public QObject {
    Q_OBJECT
private slots:
    void kubectl_data()
    {
        QTest::addColumn<Estate>("estate");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* name, const Manifest& service, const QString& expected = {}) {
            QTest::newRow(name) << Estate(service) << expected;
        };
        const auto declaring = [](const char* json) {
            return fixtures::asServed(withKubectlRecord(declaredDns().merge("spec", fixtures::jsonObject(json))));
        };
        row("as applied", appliedDns());
        row("ports in another order",
            appliedDns().set("spec.ports",
                             QJsonArray{appliedDns().at("spec.ports[1]"), appliedDns().at("spec.ports[0]")}));
        row("empty values",
            declaring(
                R"({"externalIPs": [], "loadBalancerIP": "", "publishNotReadyAddresses": false, "clusterIP": null})")
                .set("spec.clusterIP", "10.96.0.9"));
        row("a second family", declaring(R"({"ipFamilies": ["IPv4"]})").append("spec.ipFamilies", "IPv6"));
        row("a misspelt field that was dropped", declaring(R"({"tpye": "NodePort"})").remove("spec.tpye"));
        row("an undeclared annotation", appliedDns().annotate("note", "x"));
        row("a webhook's class", declaring(R"({"type": "LoadBalancer"})").set("spec.loadBalancerClass", nlbClass));
        row("Argo Rollouts' selector key", appliedDns().set("spec.selector.rollouts-pod-template-hash", "5d8"));
        row("another object's record", appliedDns().set("metadata.name", "copy").set("spec.selector.app", "x"));
        row("a damaged record", appliedDns().annotate(kubectlKey, "{\"kind\":"));
        row("a record from before Helm",
            appliedDns().annotate("meta.helm.sh/release-name", "shop").set("spec.selector.app", "x"));

        const auto written = [](Manifest service, const char* manager, const char* operation, std::chrono::seconds age,
                                const char* fields) {
            return service.append("metadata.managedFields",
                                  QJsonObject{{"manager", manager},
                                              {"operation", operation},
                                              {"time", fixtures::ago(age)},
                                              {"fieldsV1", fixtures::jsonObject(fields)}});
        };
        const Manifest retyped = written(
            fixtures::asServed(appliedDns().set("spec.type", "NodePort")), "kubectl-client-side-apply", "Update", 2h,
            R"({"f:metadata": {"f:annotations": {"f:kubectl.kubernetes.io/last-applied-configuration": {}}}})");
        const char* const selector = R"({"f:spec": {"f:selector": {}}})";
        const char* const type = R"({"f:spec": {"f:type": {}}})";
        row("applied server-side since", written(retyped, "argocd-controller", "Apply", 1h, selector));
        row("one field applied server-side", written(retyped, "exposer", "Apply", 1h, type));
        row("and another one edited", written(retyped, "exposer", "Apply", 1h, type).label("team", "web"),
            "dns edited metadata.labels[team]");
        row("applied server-side before", written(retyped, "argocd-controller", "Apply", 3h, selector),
            "dns edited spec.type");
        row("kubectl's server-side apply keeps the record", written(retyped, "kubectl", "Apply", 1h, selector),
            "dns edited spec.type");
        row("kubectl edit", written(retyped, "kubectl-edit", "Update", 1h, type), "dns edited spec.type");

        row("UDP's target", appliedDns().set("spec.ports[1].targetPort", 53),
            "dns edited spec.ports[53/UDP].targetPort");
        row("a target by name", appliedDns().set("spec.ports[0].targetPort", "dns"),
            "dns edited spec.ports[53/TCP].targetPort");
        row("a port gone", appliedDns().set("spec.ports", QJsonArray{appliedDns().at("spec.ports[0]")}),
            "dns edited spec.ports[53/UDP]");
        row("a label gone", appliedDns().remove("metadata.labels"), "dns edited metadata.labels[team]");
        row("the type, not what follows from it", fixtures::asServed(appliedDns().set("spec.type", "LoadBalancer")),
            "dns edited spec.type");
        row("false where the default is true",
            declaring(R"({"type": "LoadBalancer"})").set("spec.allocateLoadBalancerNodePorts", false),
            "dns edited spec.allocateLoadBalancerNodePorts");
        row("an annotation that a controller only reads",
            fixtures::asServed(withKubectlRecord(declaredDns().annotate("metallb.io/address-pool", "a")))
                .annotate("metallb.io/address-pool", "b"),
            "dns edited metadata.annotations[metallb.io/address-pool]");

        row("restored under another address",
            declaring(R"({"clusterIP": "10.96.0.7"})").set("spec.clusterIP", "10.96.0.8"), "dns latent spec.clusterIP");
        row("no longer headless", declaring(R"({"clusterIP": "None"})").set("spec.clusterIP", "10.96.0.8"),
            "dns latent spec.clusterIP");
        row("another family", declaring(R"({"ipFamilies": ["IPv6"]})").set("spec.ipFamilies[0]", "IPv4"),
            "dns latent spec.ipFamilies");
    }

    void kubectl()
    {
        QFETCH(Estate, estate);
        QTEST(serviceVerdicts(snapshotFrom(estate)).join("; "), "expected");
    }

    void everyDifferenceHasItsClass()
    {
        const Manifest live = appliedDns().annotate(poolKey, "default").annotate("note", "x").label("team", "web");
        QMap<QString, QString> classes;
        for (const services::FieldDiff& row : diffOf(snapshotFrom(live), "dns").fields)
            classes[row.field.path()] = toString(row.difference);
        QCOMPARE(classes["spec.type"], "defaulted");
        QCOMPARE(classes["spec.ports[53/TCP].targetPort"], "defaulted");
        QCOMPARE(classes["spec.ports[53/UDP].targetPort"], "same");
        QCOMPARE(classes["spec.clusterIP"], "allocated");
        QCOMPARE(classes["metadata.annotations[" + poolKey + ']'], "added");
        QCOMPARE(classes["metadata.annotations[note]"], "undeclared");
        QCOMPARE(classes["metadata.labels[team]"], "edited");
        QVERIFY(!classes.contains("metadata.annotations[" + kubectlKey + ']'));
    }

    void withoutABaselineFieldsKeepTheirOwners()
    {
        Manifest live = fixtures::asServed(declaredDns());
        managedBy(live, "kubectl-edit", {"f:spec", "f:ports", R"(k:{"port":53,"protocol":"UDP"})", "f:targetPort"});
        const services::ServiceDiff diff = diffOf(snapshotFrom(live), "dns");
        QCOMPARE(diff.baseline, "");
        QVERIFY(diff.notes.value(0).startsWith("No operator, Helm release or kubectl apply"));
        QStringList owned;
        for (const services::FieldDiff& row : diff.fields) {
            if (row.owner.manager == "kubectl-edit" && row.owner.time == fixtureTime() - 1min)
                owned << row.field.path();
        }
        QCOMPARE(owned, {"spec.ports[53/UDP].targetPort"});
    }

    void theLastingFixIsWhereItIsDeployedFrom()
    {
        const Manifest live
            = appliedDns().label("team", "web").annotate("argocd.argoproj.io/tracking-id", "net:/Service:shop/dns");
        QVERIFY(onlyFinding(Rule::ServiceDrift, snapshotFrom(live))
                    .advice.endsWith("the lasting fix is in Argo CD application net."));
    }

    void noSecretIsAskedForUnlessHelmIsOn()
    {
        const Snapshot snapshot = snapshotFrom(helmService("shop", 8080));
        QCOMPARE(analyze(snapshot, fixtureTime())["shop"]->questions.size(), 0);
        QVERIFY(diffOf(snapshot, "web").awaitsHelm);
        QCOMPARE(analyze(snapshot, fixtureTime(), withHelm)["shop"]->questions.size(), 1);

        const Snapshot widened
            = snapshotFrom(helmService("shop", 80).annotate("meta.helm.sh/release-name", "a,owner!=x"));
        QCOMPARE(analyze(widened, fixtureTime(), withHelm)["shop"]->questions.size(), 0);
    }

    void helm_data()
    {
        QTest::addColumn<int>("liveTarget");
        QTest::addColumn<Estate>("secrets");
        QTest::addColumn<QString>("expected");
        QTest::addColumn<QString>("note");
        const auto revision = [](int number, const char* status, int target) {
            return helmSecret("shop", number, status, helmManifest(target));
        };
        const Manifest deployed = revision(9, "deployed", 8080);
        const QString target = " spec.ports[80/TCP].targetPort";
        QTest::newRow("as installed") << 8080 << Estate(deployed) << ""
                                      << "";
        QTest::newRow("edited") << 9090 << Estate(deployed) << "web edited" + target << "";
        QTest::newRow("10 comes after 9") << 81 << Estate{revision(10, "deployed", 81), deployed} << ""
                                          << "";
        QTest::newRow("an upgrade under way") << 81 << Estate{deployed, revision(10, "pending-upgrade", 81)} << ""
                                              << "uncertain";
        QTest::newRow("a failed upgrade")
            << 8080 << Estate{deployed, revision(10, "failed", 81)} << "web pending" + target << "uncertain";
        QTest::newRow("no release") << 9090 << Estate() << ""
                                    << "no Secret in shop holds a deployed revision";
        QTest::newRow("not in the manifest")
            << 9090 << Estate(helmSecret("shop", 1, "deployed", "kind: [Service web")) << ""
            << "does not hold this Service";
        QTest::newRow("cut short") << 9090
                                   << Estate(Manifest(deployed).set("data.release",
                                                                    deployed.text("data.release").left(100)))
                                   << ""
                                   << "damaged";
        QTest::newRow("too large") << 9090
                                   << Estate(helmSecret("shop", 1, "deployed",
                                                        QString(services::HelmRelease::largestRelease, u' ')))
                                   << ""
                                   << "more than 64 MiB";
    }

    void helm()
    {
        QFETCH(int, liveTarget);
        QFETCH(Estate, secrets);
        QFETCH(QString, note);
        const Snapshot snapshot = withRelease(helmService("shop", liveTarget), secrets.objects());
        QTEST(serviceVerdicts(snapshot, withHelm).join("; "), "expected");
        const QString notes = diffOf(snapshot, "web", withHelm).notes.join(u' ');
        QVERIFY2(note.isEmpty() ? notes.isEmpty() : notes.contains(note), qPrintable(notes));
    }

    void forbiddenSecretsAreNoBaseline()
    {
        const Snapshot snapshot
            = answered(snapshotFrom(helmService("shop", 1)), "service-helm", Error{Error::Kind::Forbidden}, withHelm);
        QCOMPARE(diffOf(snapshot, "web", withHelm).notes,
                 {"Helm release shop cannot be compared with the Service: you may not list Secrets in shop."});
    }
};

} // namespace

TIDEWATCH_TEST(AppliedServicesTest)

} // namespace tidewatch::testing

#include "applied_test.moc"

#include "core/rules/analyzer.h"
#include "tests/fixtures/tidb.h"
#include "tests/support/replays.h"
#include "tests/support/suite.h"

#include <functional>

using namespace tidewatch;
using namespace tidewatch::testing;
using fixtures::Manifest;

/// Through a recording, so that the store sees what a watch would deliver.
class TestMoving : public QObject {
    Q_OBJECT

    using Round = std::function<void(ScriptedRecording&, Manifest&, int)>;
    ScratchFiles m_files;

    QList<Finding> churnOf(const fixtures::Estate& estate, const std::function<void(ScriptedRecording&)>& script)
    {
        const QString path = m_files.nextPath();
        ScriptedRecording recording(path, estate);
        script(recording);
        recording.finish();
        QList<Finding> findings = allFindings(stateOfFiles({{path}}).parts);
        findings.removeIf([](const Finding& finding) { return finding.rule != Rule::WriteChurn; });
        return findings;
    }

    QString after(Manifest object, int rounds, const Round& round, Duration quiet = 1s)
    {
        const QList<Finding> findings
            = churnOf({object, fixtures::pod("shop", "bystander")}, [&](ScriptedRecording& recording) {
                  for (int index = 0; index < rounds; ++index) {
                      recording.wait(30s);
                      round(recording, object, index);
                  }
                  recording.wait(quiet);
              });
        return findings.isEmpty() ? u"none"_s : toString(findings[0].verdict) + ": " + findings[0].summary;
    }

    static void remake(ScriptedRecording& recording, Manifest& object, int round)
    {
        recording.remove(object);
        object.set("metadata.uid", u"uid-%1"_s.arg(round));
        if (object.kind() == "Service")
            object.set("spec.clusterIP", u"10.96.7.%1"_s.arg(round));
        recording.change(object);
    }

private slots:
    void anObjectThatIsMadeAgain()
    {
        const Manifest web = fixtures::service("shop", "web");
        const QString moving = "moving: Service web keeps being deleted and made again, each time with a new address.";
        QCOMPARE(after(web, 3, remake), moving);
        QCOMPARE(after(web, 2, remake), "none");
        QCOMPARE(after(web, 3, remake, 2min), "none");
        const Round endsDeleted = [](ScriptedRecording& recording, Manifest& object, int round) {
            round < 3 ? remake(recording, object, round) : recording.remove(object);
        };
        QCOMPARE(after(web, 4, endsDeleted), moving);
        QCOMPARE(after(fixtures::statefulSet("shop", "kv", 0), 3, remake),
                 "moving: StatefulSet kv keeps being deleted and made again.");
        QCOMPARE(after(fixtures::pod("shop", "kv-0"), 5, remake), "none");
    }

    void oneRemakingAddsNoTwoRatesUp()
    {
        const Round busyOnBothSides = [](ScriptedRecording& recording, Manifest& object, int round) {
            for (int change = 0; change < 12; ++change) {
                if (change == 6)
                    remake(recording, object, round);
                recording.change(object.annotate("step", QString::number(change)));
            }
        };
        QCOMPARE(after(fixtures::statefulSet("shop", "kv", 0), 1, busyOnBothSides), "none");
    }

    void anAddressThatChanges()
    {
        const Manifest web = fixtures::service("shop", "web").set("spec.ports[0].nodePort", 30000);
        const Round newPort = [](ScriptedRecording& recording, Manifest& object, int round) {
            recording.change(object.set("spec.ports[0].nodePort", 30001 + round));
        };
        QCOMPARE(after(web, 3, newPort),
                 "moving: Service web keeps moving: spec.ports[3306/TCP].nodePort changed 3 times.");
        QCOMPARE(after(web, 2, newPort), "none");
        const Round newBalancer = [](ScriptedRecording& recording, Manifest& object, int round) {
            recording.change(object.remove("status.loadBalancer.ingress"));
            recording.change(object.set("status.loadBalancer.ingress[0].ip", u"192.0.2.%1"_s.arg(round)));
        };
        QVERIFY(after(web, 4, newBalancer).startsWith("moving: "));
        QCOMPARE(after(web, 1, newBalancer), "none");
    }

    void aFightEndsWhenItsOwnerGivesWay()
    {
        const fixtures::Estate estate = fixtures::infrastructure() + fixtures::tidbCluster();
        const auto fightAfter = [&](const QString& path, const QJsonValue& value) {
            return churnOf(estate, [&](ScriptedRecording& recording) {
                const Manifest stripped = estate.get("Service", "db-tidb");
                const Manifest marked
                    = Manifest(stripped)
                          .annotate("metallb.io/ip-allocated-from-pool", "a")
                          .append("metadata.managedFields",
                                  fixtures::jsonObject(R"({"manager": "controller", "operation": "Update", "fieldsV1":
                        {"f:metadata": {"f:annotations": {"f:metallb.io/ip-allocated-from-pool": {}}}}})"));
                for (int round = 0; round < 4; ++round) {
                    recording.wait(30s);
                    recording.change(stripped);
                    recording.change(marked);
                }
                recording.wait(5s);
                recording.change(Manifest(estate.get("TidbCluster", "db")).set(path, value));
                recording.wait(1s);
            });
        };
        const QList<Finding> goingOn = fightAfter("spec.tikv.replicas", 4);
        QCOMPARE(goingOn.size(), 1);
        QVERIFY(goingOn[0].verdict == Verdict::Fight && goingOn[0].cause->rule == Rule::ServiceDrift);
        QCOMPARE(fightAfter("spec.tidb.service.annotations[metallb.io/ip-allocated-from-pool]", "a").size(), 0);
        QCOMPARE(fightAfter("spec.tidb.service", QJsonValue::Undefined).size(), 0);
    }
};

TIDEWATCH_TEST(TestMoving)
#include "moving_test.moc"

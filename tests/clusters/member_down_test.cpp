#include "core/domain/incident.h"
#include "core/rules/clusters/fatal_line.h"
#include "tests/clusters/health_cases.h"
#include "tests/fixtures/kubeblocks.h"
#include "tests/fixtures/mishaps.h"
#include "tests/fixtures/tidb.h"
#include "tests/support/replays.h"
#include "tests/support/snapshots.h"
#include "tests/support/suite.h"

namespace tidewatch::testing {

using namespace fixtures;

class MemberDownTest : public QObject {
    Q_OBJECT

    using PodEdit = std::function<Manifest(Manifest)>;

    static Estate with(Estate estate, const QString& pod, const PodEdit& edit)
    {
        return infrastructure() + (estate += edit(estate.get("Pod", pod)));
    }
    static Estate store(const PodEdit& edit) { return with(tidbCluster({.tikv = 4}), "db-tikv-1", edit); }
    static Estate queue(const PodEdit& edit)
    {
        return with(withMembers(withStorage(statefulSet("shop", "queue", 3), "data")), "queue-1", edit);
    }
    static Manifest crashed(const Manifest& pod) { return asCrashLooping(pod); }
    static PodEdit waiting(const QString& reason, const QString& message = {})
    {
        return [=](const Manifest& pod) {
            return asUnready(pod)
                .set("status.phase", "Pending")
                .set("status.containerStatuses[0].state",
                     QJsonObject{{"waiting", QJsonObject{{"reason", reason}, {"message", message}}}});
        };
    }
    static PodEdit unscheduled(const QString& message, const QString& path = {}, const QJsonValue& value = {})
    {
        return [=](const Manifest& pod) {
            Manifest pending
                = asUnschedulable(pod).set("status.conditions[0].message", "0/3 nodes are available: " + message);
            return path.isEmpty() ? pending : pending.set(path, value);
        };
    }
    /// Ready again for `upFor`, after a run of `lastRun`.
    static PodEdit restarted(int restarts, std::chrono::seconds upFor, std::chrono::seconds lastRun)
    {
        return [=](Manifest pod) {
            return pod.set("status.containerStatuses[0].restartCount", restarts)
                .set("status.containerStatuses[0].state.running.startedAt", ago(upFor))
                .set("status.containerStatuses[0].lastState.terminated",
                     QJsonObject{{"exitCode", 1},
                                 {"reason", "Error"},
                                 {"startedAt", ago(upFor + lastRun)},
                                 {"finishedAt", ago(upFor)}});
        };
    }
    static Estate warned(const Estate& estate, const QString& kind, const QString& name, const QString& reason,
                         const QString& message)
    {
        return estate + eventAbout(estate.get(kind, name), "Warning", reason, message);
    }

    /// With every log answered by `log`, and every list of events from the estate.
    static QList<Finding> findingsWith(const Estate& estate, const Result<kube::Response>& log)
    {
        Snapshot snapshot = snapshotOfEstate(estate);
        QJsonArray events;
        for (const Manifest& event : estate.all("Event"))
            events.append(event.json());
        const Result<kube::Response> listed = kube::Response{200, Manifest().set("items", events).bytes()};
        const PartReports unanswered = analyze(snapshot, fixturesNow());
        for (const Question& question : unanswered.value("shop")->questions) {
            if (const QString name = question.key.name(); name.startsWith("pod-log") || name.startsWith("events"))
                snapshot.setAnswer("shop", name, question.key.version,
                                   question.answerFrom(name.startsWith("events") ? listed : log, fixturesNow()));
        }
        return findingsOf(Rule::MemberDown, snapshot, fixturesNow());
    }
    static QList<Finding> findingsWith(const Estate& estate, const QString& log = {})
    {
        return findingsWith(estate, kube::Response{200, log.toUtf8()});
    }
    static QString allSaidBy(const Finding& finding)
    {
        QStringList words
            = QStringList{toString(finding.verdict) + ": " + finding.summary, finding.advice} + finding.evidence;
        for (const ManualStep& step : finding.steps)
            words << step.text << step.command;
        return words.join(u' ');
    }

private slots:
    void verdicts_data()
    {
        QTest::addColumn<Estate>("estate");
        QTest::addColumn<QString>("log");
        QTest::addColumn<QString>("verdict");
        QTest::addColumn<QString>("says");
        const auto row = [](const char* name, const Estate& estate, const QString& verdict, const QString& says,
                            const QString& log = {}) { QTest::newRow(name) << estate << log << verdict << says; };
        const QString fatal = R"([2025/03/01 12:00:00.000 +00:00] [FATAL] [server.rs:12] )";
        const auto killed = [](const Manifest& pod) {
            return asCrashLooping(pod, {137, "OOMKilled"}).set("spec.containers[0].resources.limits.memory", "8Gi");
        };
        const auto evicted = [](const QString& message) -> PodEdit {
            return [=](const Manifest& pod) {
                return asUnready(pod).merge("status",
                                            {{"phase", "Failed"}, {"reason", "Evicted"}, {"message", message}});
            };
        };
        const Estate creating = store(waiting("ContainerCreating"));

        row("killed at its limit", store(killed), "out-of-memory",
            "container tikv runs out of memory, with a limit of 8Gi");
        row("killed with no limit", queue([](const Manifest& pod) {
                return asCrashLooping(pod, {137, "OOMKilled"});
            }),
            "out-of-memory", "node node-1 itself ran out");
        row("a heap that is too small", queue(crashed), "out-of-memory", "Java heap space",
            "Exception in thread \"main\" java.lang.OutOfMemoryError: Java heap space\n\tat a.B.c(B.java:1)");
        row("evicted for memory", queue(evicted("The node was low on resource: memory.")), "out-of-memory",
            "ran short of memory");
        row("evicted for disk", queue(evicted("The node was low on resource: ephemeral-storage.")), "disk-full",
            "local disk space");
        row("a full disk", store(crashed), "disk-full", "fix pvc/tikv-db-tikv-1 -n shop --action set-size",
            fatal + R"(["failed"] [err="No space left on device"])");
        row("a full disk, told before the end", queue(crashed), "disk-full", "It also says",
            "ERROR: could not write: No space left on device\nFATAL: giving up");
        row("a refused setting", store(crashed), "config", "Revert the setting",
            fatal + R"(["invalid configuration: x"])");
        row("an empty disk under an old store", store(crashed), "crashing", "store delete 102",
            fatal + R"(["failed"] [err="duplicated store address: id:7"])");
        row("no replacement while a second store is away",
            edited(store(crashed), [](Estate& e) { e.edit("TidbCluster", "db").set("status.tikv.synced", false); }),
            "crashing", "Do not replace", fatal + R"(["Corruption: bad block"])");
        row("TiKV's messages mean nothing elsewhere", queue(crashed), "crashing",
            "keeps crashing with \"store is tombstone\"", fatal + R"(["store is tombstone"])");
        row("a secret in the fatal line", queue(crashed), "crashing", "withheld-",
            "FATAL: cannot reach postgres:/"
            "/app:hunter2secret@db/x");
        row("KubeBlocks", with(kubeBlocksCluster(), "orders-mysql-1", crashed), "crashing", "restarted 9 times");
        row("briefly Ready", store(restarted(6, 20s, 50s)), "crashing", "Ready just now");
        row("killed by its probe",
            warned(queue([](const Manifest& pod) { return asCrashLooping(pod, {137}); }), "Pod", "queue-1", "Unhealthy",
                   "Liveness probe failed: timeout"),
            "crashing", "whose liveness probe fails");
        row("no such image",
            warned(store(waiting("ImagePullBackOff", "Back-off")), "Pod", "db-tikv-1", "Failed",
                   "Failed to pull image \"x\": manifest unknown"),
            "image", "The registry has no such image");
        row("a private image", queue(waiting("ErrImagePull", "401 Unauthorized")), "image", "imagePullSecrets");
        row("a missing Secret", queue(waiting("CreateContainerConfigError", "secret \"pw\" not found")), "config",
            "Create what is missing");
        row("a label that no node has",
            store(
                unscheduled("3 node(s) didn't match Pod's node affinity/selector.", "spec.nodeSelector.disk", "nvme")),
            "unschedulable", "no node has the label disk=nvme");
        row("more than any node has",
            queue(unscheduled("3 Insufficient cpu.", "spec.containers[0].resources.requests.cpu", "96")),
            "unschedulable", "requests 96 CPU, and no node has more than 64");
        row("several objections",
            store(unscheduled("1 Insufficient memory, 2 node(s) didn't match pod anti-affinity rules. preemption: 0/3 "
                              "nodes are available: 3 No victims.",
                              "spec.containers[0].resources.requests.memory", "32Gi")),
            "unschedulable",
            "1 node has too little free memory for its request of 32Gi and 2 nodes have a pod that its anti-affinity "
            "rules out.");
        row("a taint", queue(unscheduled("3 node(s) had untolerated taint {team: ml}.")), "unschedulable",
            "3 nodes have an untolerated taint team:ml.");
        row("its disk's node is cordoned",
            with(tidbCluster({.localVolumes = true}), "db-tikv-1", unscheduled("1 node(s) were unschedulable."))
                + node("node-1").set("spec.unschedulable", true),
            "unschedulable", "ties it to node node-1, which is cordoned");
        row("its PVC is gone",
            queue(unscheduled("persistentvolumeclaim \"data-queue-1\" not found."))
                .remove("PersistentVolumeClaim", "data-queue-1"),
            "unschedulable", "its PVC data-queue-1 does not exist");
        row("attached elsewhere",
            warned(creating, "Pod", "db-tikv-1", "FailedAttachVolume", "Multi-Attach error for volume \"pv\""),
            "volume", "still attached to another node");
        row("mounts a missing Secret",
            warned(creating, "Pod", "db-tikv-1", "FailedMount",
                   "MountVolume.SetUp failed: secret \"db-tikv-cluster-secret\" not found"),
            "volume", "Create Secret db-tikv-cluster-secret");
        row("a mount that has since worked", warned(store(asUnready), "Pod", "db-tikv-1", "FailedMount", "timed out"),
            "not-ready", "is not Ready");
        row("no pod network", warned(creating, "Pod", "db-tikv-1", "FailedCreatePodSandBox", "no IP left"), "not-ready",
            "no IP left");
        row("a failing probe", warned(queue(asUnready), "Pod", "queue-1", "Unhealthy", "Readiness probe failed: 503"),
            "not-ready", "its readiness probe fails");
        row("Ready, and Down in PD",
            edited(store(std::identity()),
                   [](Estate& e) {
                       e.edit("TidbCluster", "db")
                           .merge("status.tikv.stores.102", {{"state", "Down"}, {"lastTransitionTime", ago(40min)}});
                   }),
            "not-ready", "reports it as Down");
        row("debug mode", store(asUnready), "config", "runmode", "entering debug mode.");
        row("stuck terminating", queue([](Manifest pod) { return pod.set("metadata.deletionTimestamp", ago(1h)); }),
            "not-ready", "does not go");
        row("a quota",
            warned(queue(std::identity()).remove("Pod", "queue-2"), "StatefulSet", "queue", "FailedCreate",
                   "create Pod queue-2 in StatefulSet queue failed error: pods \"queue-2\" is forbidden: exceeded "
                   "quota: q"),
            "not-created", "StatefulSet queue cannot make pod queue-2: a ResourceQuota is used up");
        row("a webhook under KubeBlocks",
            warned(infrastructure() + kubeBlocksCluster().remove("Pod", "orders-mysql-2"), "InstanceSet",
                   "orders-mysql", "Failed", "admission webhook \"w\" denied the request"),
            "not-created", "InstanceSet orders-mysql cannot make pod orders-mysql-2");
    }

    void verdicts()
    {
        QFETCH(Estate, estate);
        QFETCH(QString, log);
        QFETCH(QString, verdict);
        QFETCH(QString, says);
        const QList<Finding> findings = findingsWith(estate, log);
        QCOMPARE(findings.size(), 1);
        const QString said = allSaidBy(findings.first());
        QVERIFY2(said.startsWith(verdict + ": ") && said.contains(says) && !said.contains("hunter2"), qPrintable(said));
        QVERIFY(!findings.first().advice.isEmpty());
    }

    void healthyControls_data()
    {
        QTest::addColumn<Estate>("estate");
        const auto young = [](const PodEdit& edit) -> PodEdit {
            return [=](const Manifest& pod) {
                return edit(pod)
                    .set("metadata.creationTimestamp", ago(1min))
                    .set("status.conditions[0].lastTransitionTime", ago(1min));
            };
        };
        const auto inPhase = [](const QString& phase, const Estate& estate) {
            return edited(estate, [&](Estate& e) { e.edit("TidbCluster", "db").set("status.tikv.phase", phase); });
        };
        QTest::newRow("a rolling upgrade") << inPhase("Upgrade", store(young(waiting("ContainerCreating"))));
        QTest::newRow("one that waits a moment for a node") << inPhase("Upgrade", store(young(asUnschedulable)));
        QTest::newRow("one that waits a moment for its disk")
            << warned(inPhase("Upgrade", store(young(waiting("ContainerCreating")))), "Pod", "db-tikv-1",
                      "FailedAttachVolume", "Multi-Attach error");
        QTest::newRow("a new cluster") << infrastructure()
                + justDeclared(tidbCluster(), {"TidbCluster", "StatefulSet", "Pod"});
        QTest::newRow("a new StatefulSet") << queue(young(asUnready));
        QTest::newRow("a planned scale-in")
            << edited(inPhase("Scale", with(tidbCluster({.tikv = 4}), "db-tikv-3", crashed)), [](Estate& e) {
                   e.edit("TidbCluster", "db").set("spec.tikv.replicas", 3).remove("status.tikv.stores.104");
               });
        QTest::newRow("a pod on its way out")
            << queue([](const Manifest& pod) { return crashed(pod).set("metadata.deletionTimestamp", ago(20s)); });
        QTest::newRow("a suspended cluster") << edited(store(asUnready), [](Estate& e) {
            e.edit("TidbCluster", "db").set("spec.suspendAction.suspendStatefulSet", true);
        });
        QTest::newRow("a completed Job's pod")
            << infrastructure() + asUnready(pod("shop", "backup-x")).set("status.phase", "Succeeded");
        QTest::newRow("a crashing pod of no StatefulSet") << infrastructure() + crashed(pod("shop", "web"));
        QTest::newRow("a cordoned node") << store(std::identity()) + node("node-1").set("spec.unschedulable", true);
        QTest::newRow("two exits while its peers started") << store(restarted(2, 30s, 30s));
        QTest::newRow("a crash loop that is over") << store(restarted(9, 6min, 50s));
        QTest::newRow("one crash after a long run") << store(restarted(9, 20s, 100h));
        QTest::newRow("a refusal that is over")
            << warned(queue(std::identity()).remove("Pod", "queue-0"), "StatefulSet", "queue", "FailedCreate",
                      "create Pod queue-2 in StatefulSet queue failed error: quota");
    }

    void healthyControls()
    {
        QFETCH(Estate, estate);
        for (const Rule rule : {Rule::MemberDown, Rule::NodeTrouble})
            QCOMPARE(findingsOf(rule, snapshotOfEstate(estate), fixturesNow()).value(0).summary, QString());
    }

    void aCrashLoopKeepsOneFindingThroughItsPhases()
    {
        const auto ended = [](const Manifest& pod) {
            Manifest looping = crashed(pod);
            return looping.set("status.containerStatuses[0].state",
                               looping.at("status.containerStatuses[0].lastState"));
        };
        QStringList seen;
        for (int second = 0; const PodEdit& phase : {PodEdit(crashed), restarted(10, 15s, 10s), PodEdit(ended)}) {
            const Finding finding
                = findingsWith(store(phase),
                               u"[2025/03/01 12:00:0%1.000 +00:00] [FATAL] [a.rs:1] [\"boom\"]"_s.arg(++second))
                      .value(0);
            seen.append(finding.id() + finding.summary);
        }
        QVERIFY(seen.first().endsWith("container tikv keeps crashing with \"boom\"."));
        QCOMPARE(seen.count(seen.first()), 3);
    }

    void itStandsWithoutTheLog()
    {
        const QString said = allSaidBy(findingsWith(store(crashed), Error{Error::Kind::Forbidden}).value(0));
        QVERIFY2(said.startsWith("crashing: ") && said.contains("right to get pods/log")
                     && said.endsWith("kubectl -n shop logs db-tikv-1 -c tikv --tail=50 --previous"),
                 qPrintable(said));
    }

    void aMemberThatWaitsForAnotherIsFoldedUnderIt()
    {
        const Estate estate = edited(infrastructure() + tidbCluster({.tidb = 1}), [](Estate& e) {
            makeCrashing(e, "db-pd-0");
            makeCrashing(e, "db-pd-1");
            makeUnready(e, "db-tidb-0");
        });
        const QList<Finding> findings = allFindings(analyze(snapshotOfEstate(estate), fixturesNow()));
        const QList<Incident> incidents = foldUnderCauses(findings);
        QCOMPARE(incidents.size(), 2);
        QCOMPARE(incidents.first().cause->object.name, "db-pd-0");
        QCOMPARE(toString(incidents.first().severity), "critical");
        QStringList effects;
        for (const Finding* effect : incidents.first().effects)
            effects.append(toString(effect->rule) + ' ' + effect->object.name);
        effects.sort();
        QCOMPARE(effects, QStringList({"cluster-health db", "member-down db-tidb-0", "service-unreachable db-tidb"}));
    }

    void aRecordingKeepsTheCause()
    {
        ScratchFiles files;
        const QString path = files.nextPath();
        ScriptedRecording(path, store([](const Manifest& pod) {
                              return asCrashLooping(pod, {137, "OOMKilled"})
                                  .set("spec.containers[0].resources.limits.memory", "8Gi")
                                  .set("status.containerStatuses[0].lastState.terminated.message",
                                       "password=hunter2secret");
                          }))
            .finish();
        const QString said
            = allSaidBy(findingsOf(Rule::MemberDown, stateOfFiles({{path}}).snapshot, fixturesNow()).value(0));
        QVERIFY2(said.contains("with a limit of 8Gi") && !said.contains("hunter2"), qPrintable(said));
    }

    void theFatalLine_data()
    {
        QTest::addColumn<QString>("log");
        QTest::addColumn<QString>("gist");
        QTest::newRow("a panic with its backtrace")
            << "[2025/03/01 12:00:00.000 +00:00] [FATAL] [lib.rs:480] [\"index 3 is bad\"] [backtrace=\"0: a\\n1: "
               "\\\"b\\\"]\"] [location=x.rs:1]"
            << "index 3 is bad [location=x.rs:1]";
        QTest::newRow("JSON")
            << R"({"level":"FATAL","time":"t","caller":"a.rs:1","message":"failed","a":1,"err":"why","backtrace":"..."})"
               "\n"
               R"({"level":"INFO","message":"bye"})"
            << "failed [err=why] [a=1]";
        QTest::newRow("a wrapped line")
            << R"({"level":"info","msg":"record","record":{"error_severity":"PANIC","message":"no checkpoint"}})"
            << "no checkpoint";
        QTest::newRow("a Go panic above its stacks")
            << "panic: nil map\n\n" + u"main.f()\n\t/src/error.go:1\n"_s.repeated(80) << "panic: nil map";
        QTest::newRow("klog") << "F0301 12:00:00.000000       1 main.go:9] no config"
                              << "no config";
        QTest::newRow("MySQL")
            << "2025-03-01T12:00:00Z 0 [ERROR] [MY-010119] Aborting\n2025-03-01T12:00:01Z 0 [System] done"
            << "[MY-010119] Aborting";
        QTest::newRow("a routine line that says FATAL")
            << "[t] [ERROR] [a.go:1] [\"real\"]\n[t] [INFO] [a.go:2] [\"level is FATAL\"]"
            << "real";
        QTest::newRow("one that it survived")
            << "FATAL: role x does not exist\n" + u"LOG: checkpoint\n"_s.repeated(30) << "checkpoint";
        QTest::newRow("broken JSON") << "{\"level\":\"FAT"
                                     << "{\"level\":\"FAT";
    }

    void theFatalLine()
    {
        QFETCH(QString, log);
        QTEST(lastWordsIn(log.split(u'\n'), {}).fatal.value_or(LogLine()).gist, "gist");
    }
};

TIDEWATCH_TEST(MemberDownTest)

} // namespace tidewatch::testing

#include "member_down_test.moc"

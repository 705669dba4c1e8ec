#include "tests/expansion/verdict_rows.h"

namespace tidewatch::testing {

/// Verdicts on the states that the real kubelet and resizer leave.
class ObservedTest : public QObject {
    Q_OBJECT
private slots:
    /// What a real kubelet was seen to do, and the verdict that follows from it.
    void kubelet_data()
    {
        verdictColumns();
        const Situation mounted = Situation::bareClaim().diskGrown("30Gi");
        const Situation declared = mounted.pod("app", "spec.containers[0].volumeMounts", absentField);
        const Situation readOnly = mounted.pod("app", "spec.volumes[0].persistentVolumeClaim.readOnly", true);
        const fixtures::Manifest container = mounted.estate().get("Pod", "app").map("spec.containers[0]");
        const fixtures::Manifest second = fixtures::pod("shop", "second", {"data"});
        const Situation exclusive = declared.claim("spec.accessModes[0]", "ReadWriteOncePod");
        verdictRow("mounted: it finishes online", Situation::bareClaim().diskGrown("30Gi", 58s), "in-progress");
        verdictRow("an init container counts as a mount",
                   declared.pod("app", "spec.initContainers[0]", container.json()), "needs-restart restart-pod");
        verdictRow("an ephemeral container counts too",
                   declared.pod("app", "spec.ephemeralContainers[0]", container.json()), "needs-restart restart-pod");
        verdictRow("only declared", declared, "not-mounted mount-once", "Container app mounts nothing");
        verdictRow("only declared, and re-created",
                   declared.pod("app", "metadata.creationTimestamp", fixtures::ago(1min)), "not-mounted mount-once");
        verdictRow("a mount with the PVC's name is another volume",
                   mounted.pod("app", "spec.containers[0].volumeMounts[0].name", "data"), "not-mounted mount-once",
                   "data at /var/lib/volume-0");
        verdictRow("a second pod mounts it", declared.with(second), "needs-restart restart-pod", "pod second");
        verdictRow("a read-only container mount is no obstacle",
                   mounted.pod("app", "spec.containers[0].volumeMounts[0].readOnly", true),
                   "needs-restart restart-pod");
        verdictRow("a finished read-only pod left an event",
                   declared.event("FileSystemResizeFailed", "requested read-only file system"),
                   "not-mounted mount-once");
        verdictRow("no allocatedResourceStatuses", declared.claim("status.allocatedResourceStatuses", absentField),
                   "not-mounted mount-once");
        verdictRow("an exited pod does nothing for the next expansion",
                   declared.with(second).pod("second", "status.phase", "Succeeded"), "not-mounted mount-once");
        verdictRow("read-only, with the kubelet's event",
                   readOnly.event("FileSystemResizeFailed", "requested read-only file system"), "read-only",
                   "requested read-only");
        verdictRow(
            "read-only, after a second pod failed",
            readOnly.with(second).pod("second", "status.phase", "Pending").condition("NodeResizeError", "read-only"),
            "read-only");
        verdictRow("read-only beside a declaring pod",
                   readOnly.with(second).pod("second", "spec.containers[0].volumeMounts", absentField), "read-only");
        verdictRow(
            "one of two declaring pods is on a node",
            declared.with(fixtures::asUnschedulable(declared.estate().get("Pod", "app")).set("metadata.name", "aaa")),
            "not-mounted mount-once", "pod app");
        verdictRow("no pod", mounted.without("Pod", "app"), "no-consumer");
        verdictRow("ReadWriteOncePod, only declared", exclusive, "not-mounted mount-once");
        verdictRow("declared by an unscheduled pod",
                   declared.with(fixtures::asUnschedulable(declared.estate().get("Pod", "app"))), "not-mounted",
                   "Once the pod is on a node");

        const Situation block = declared.claim("spec.volumeMode", "Block");
        verdictRow("a block device in use",
                   block.pod("app", "spec.containers[0].volumeDevices[0]",
                             QJsonObject{{"name", "volume-0"}, {"devicePath", "/dev/x"}}),
                   "needs-restart restart-pod", "the device on the node");
        verdictRow("a block device only declared", block, "not-mounted mount-once", "volumeDevices");
    }
    void kubelet() { checkVerdict(); }

    /// What the real resizer leaves on a claim.
    void resizer_data()
    {
        verdictColumns();
        const Situation settled = Situation::statefulSet();
        const auto working
            = [&](const char* request, const char* allocated, const char* status, std::chrono::seconds age = 10min) {
                  return settled.requested(request, age)
                      .claim(resizeStatusPath, status)
                      .claim("status.allocatedResources.storage", allocated)
                      .condition("Resizing");
              };
        const QString final = "rpc error: code = Internal desc = wait 6 hours";
        const QString passing = "rpc error: code = Unavailable desc = backend unreachable";
        const QString tooLarge = "rpc error: code = OutOfRange desc = 40Gi free";
        const Situation growing = working("30Gi", "30Gi", "ControllerResizeInProgress");
        verdictRow("an overcome error does not age the node's step",
                   settled.diskGrown("30Gi", 3s).condition("ControllerResizeError", final, 5min), "in-progress");
        verdictRow("nor does it hide a stuck one",
                   settled.diskGrown("30Gi", 6min).condition("ControllerResizeError", final, 9min),
                   "needs-restart restart-pod");
        verdictRow("overcome in the same second",
                   settled.diskGrown("30Gi", 6min)
                       .condition("ControllerResizeError", final, 6min)
                       .claim("status.allocatedResourceStatuses", absentField),
                   "needs-restart restart-pod");
        verdictRow("this size was refused", working("2Ti", "2Ti", "ControllerResizeInfeasible"),
                   "failing set-size --size SIZE", "refuses");
        verdictRow(
            "only an earlier size was refused",
            working("30Gi", "2Ti", "ControllerResizeInfeasible", 6min).condition("ControllerResizeError", tooLarge),
            "no-resizer", "earlier request, for 2Ti");
        verdictRow("and it was lowered a moment ago", working("30Gi", "2Ti", "ControllerResizeInfeasible", 2s),
                   "in-progress");
        verdictRow("lowered too late", working("30Gi", "900Gi", "ControllerResizeInProgress"), "failing",
                   "began to grow the disk of PVC data-web-0 to 900Gi");
        verdictRow("lowering it further is no cure",
                   working("30Gi", "900Gi", "ControllerResizeInProgress").condition("ControllerResizeError", final),
                   "failing", "still working towards 900Gi");
        verdictRow("and the disk got there", settled.diskGrown("900Gi").requested("30Gi"), "needs-restart restart-pod",
                   "has grown to 900Gi");
        verdictRow("a final error can be left by lowering", growing.condition("ControllerResizeError", final),
                   "failing set-size --size SIZE", "5 minutes later");
        verdictRow("a passing error cannot", growing.event("VolumeResizeFailed", passing), "failing",
                   "even if the request were lowered");
        verdictRow("a passing error after a final one",
                   growing.condition("ControllerResizeError", final).event("VolumeResizeFailed", passing), "failing",
                   "backend unreachable");
        verdictRow("a second request is held", settled.diskGrown("30Gi").requested("40Gi"), "needs-restart restart-pod",
                   "holds the request for 40Gi until the node has finished 30Gi");
        verdictRow("and its time starts when the first is done",
                   settled.requested("40Gi", 1h).event("FileSystemResizeSuccessful", "ok", 2s), "in-progress");

        const Situation infeasible = settled.diskGrown("900Gi", 1s).condition("NodeResizeError", tooLarge, 1s);
        verdictRow("the node calls it infeasible", infeasible.claim(resizeStatusPath, "NodeResizeInfeasible"),
                   "failing set-size --size SIZE", "the disk has not grown");
        verdictRow("and is asked again", infeasible, "failing set-size --size SIZE",
                   "Set a smaller size that is still above 20Gi");
        verdictRow("the node grows it only at a mount",
                   settled.diskGrown("30Gi").condition("NodeResizeError",
                                                       "rpc error: code = FailedPrecondition desc = in use"),
                   "needs-restart restart-pod", "in use");
    }
    void resizer() { checkVerdict(); }

    void podEvents_data()
    {
        verdictColumns();
        const Situation grown
            = Situation::statefulSet().diskGrown("30Gi").claim("status.allocatedResourceStatuses", absentField);
        const auto warning = [&](const char* pod, const char* reason, const QString& message) {
            return fixtures::eventAbout(grown.estate().get("Pod", pod), "Warning", reason, message);
        };
        const auto failure = [&](const QString& volume) {
            return warning("web-0", "VolumeResizeFailed",
                           u"NodeExpandVolume failed for volume \"%1\" : resize2fs: bad"_s.arg(volume));
        };
        const fixtures::Manifest own = failure("pv-shop-data-web-0");
        verdictRow("only the pod has the error", grown.with(own), "failing", "resize2fs: bad");
        verdictRow("it names no volume", grown.with(warning("web-0", "VolumeResizeFailed", "xfs_growfs")), "failing",
                   "Do not restart");
        verdictRow(
            "the new pod cannot mount it",
            grown.pod("web-0", "status.phase", "Pending")
                .with(warning("web-0", "FailedMount", "MountVolume.Setup failed while expanding volume: no room")),
            "failing", "no room");
        verdictRow("another volume's", grown.with(failure("pv-shop-data-web-01")), "needs-restart restart-pod");
        verdictRow("another pod's", grown.with(warning("web-1", "VolumeResizeFailed", "bad")),
                   "needs-restart restart-pod");
        verdictRow("an earlier pod's", grown.with(own).pod("web-0", "metadata.uid", "new"),
                   "needs-restart restart-pod");
        verdictRow("an earlier expansion's",
                   grown.with(fixtures::Manifest(own).set("lastTimestamp", fixtures::ago(50min))),
                   "needs-restart restart-pod");
        verdictRow("another kind of failed mount", grown.with(warning("web-0", "FailedMount", "secret not found")),
                   "needs-restart restart-pod");
        verdictRow("unread events may hide it", grown.with(own).lacking(Kind::Event),
                   "needs-restart restart-pod --accept-risk", "events cannot be read");
        verdictRow("unless the PVC would tell", Situation::statefulSet().diskGrown("30Gi").lacking(Kind::Event),
                   "needs-restart restart-pod");
    }
    void podEvents() { checkVerdict(); }

    void aFailureOnTheNodeKeepsThePodRunning()
    {
        const Situation grown
            = Situation::statefulSet().diskGrown("30Gi").claim("status.allocatedResourceStatuses", absentField);
        const Situation failing = grown.with(
            fixtures::eventAbout(grown.estate().get("Pod", "web-0"), "Warning", "VolumeResizeFailed", "bad"));
        const ActionRequest plain{.action = Action::RestartPod};
        const ActionRequest daring{.action = Action::RestartPod, .acceptRisk = true};
        QCOMPARE(writesOf(grown.plan(plain)), "evict web-0");
        QCOMPARE(writesOf(failing.plan(daring)), "refused");
        QCOMPARE(writesOf(failing.lacking(Kind::Event).plan(plain)), "refused");
        QCOMPARE(writesOf(failing.lacking(Kind::Event).plan(daring)), "evict web-0");
    }
};

TIDEWATCH_TEST(ObservedTest)

} // namespace tidewatch::testing

#include "observed_test.moc"

#include "core/actions/claims/steps.h"
#include "core/actions/planning.h"
#include "core/base/secrets.h"
#include "tests/claims/estates.h"
#include "tests/support/suite.h"

using namespace tidewatch;
using namespace tidewatch::testing;

class TestClaimPlans : public QObject {
    Q_OBJECT

    const Estate m_estate = scaledInEstate({3, 4});
    const Estate m_released = edited(m_estate, deletingClaim());
    const EstateEdit m_unmarked = onClaim("metadata.annotations", QJsonObject());
    const EstateEdit m_policyDelete = onVolume("spec.persistentVolumeReclaimPolicy", "Delete");

    ObjectRef refOf(const QString& kind, const QString& name) const
    {
        const Manifest& object = m_estate.get(kind, name);
        return {kind, object.ns(), name, object.uid()};
    }

    /// "delete-claim release risk snapshot batch"
    ActionRequest requestOf(const QString& words) const
    {
        const Action action = parseAction(words.section(u' ', 0, 0)).value();
        const QStringList options = words.split(u' ');
        const bool onVolume = action == Action::RestoreClaim || action == Action::ReleaseVolume;
        return {.action = action,
                .target = onVolume ? refOf(volumeKind, retiredVolume) : refOf(claimKind, retiredClaim),
                .others = options.contains("batch") ? QList{refOf(claimKind, "tikv-db-tikv-4")} : QList<ObjectRef>(),
                .releaseVolume = options.contains("release"),
                .acceptRisk = options.contains("risk"),
                .snapshotFirst = options.contains("snapshot")};
    }

    PlanInput inputOf(const QString& words, const Estate& estate, const QList<JournalRun>& journal = {}) const
    {
        PlanInput input = planInputOf(requestOf(words), snapshotOfEstate(estate), claimsNow());
        input.journal = journal;
        return input;
    }

    Result<Plan> planOf(const QString& words, const Estate& estate, const QList<JournalRun>& journal = {}) const
    {
        const PlanInput input = inputOf(words, estate, journal);
        return makePlan(input);
    }

    /// The journal of a run that got as far as `first` with its first step.
    QList<JournalRun> journalOf(const QString& words, const Estate& estate,
                                JournalStep::State first = JournalStep::State::Observed) const
    {
        const Plan plan = *planOf(words, estate);
        JournalRun run{.started = claimsNow(), .request = requestOf(words), .memo = plan.memo};
        run.steps.resize(plan.steps.size());
        run.steps.first().state = first;
        return {run};
    }

    static QString outline(const Result<Plan>& plan)
    {
        if (!plan)
            return "refused: " + plan.error().detail;
        QStringList words{plan->danger == Plan::Danger::DestroysData ? "destroys:" : "keeps:"};
        for (const Step& step : plan->steps)
            words.append(QStringList{"create", "patch", "delete"}.value(int(step.write.verb)) + u' '
                         + step.write.target.kind);
        return plan->steps.isEmpty() ? u"nothing to do"_s
                                     : words.join(u' ').replace(claimKind, "PVC").replace(volumeKind, "volume");
    }

    static void expect(const Result<Plan>& plan, const QString& pattern)
    {
        QVERIFY2(QRegularExpression(u'^' + pattern + (pattern.startsWith("refused") ? "" : "$"))
                     .match(outline(plan))
                     .hasMatch(),
                 qPrintable(outline(plan)));
    }

private slots:
    void guards_data()
    {
        QTest::addColumn<QString>("request");
        QTest::addColumn<QString>("expected");
        QTest::addColumn<EstateEdit>("edit");
        const auto row = [](const char* title, const char* request, const char* expected, const EstateEdit& edit = {}) {
            QTest::newRow(title) << request << expected << edit;
        };
        const EstateEdit gone = deletingClaim();
        const EstateEdit reclaiming = onCluster("spec.enablePVReclaim", true);
        const EstateEdit snapshots = adding(snapshotClass("disks"));
        const auto onOther
            = [](const char* path, const QJsonValue& value) { return setOn(claimKind, "tikv-db-tikv-4", path, value); };
        const char* mark = "metadata.annotations[tidb.pingcap.com/pvc-defer-deleting]";

        row("keep the data", "delete-claim", "keeps: delete PVC");
        row("the PVC goes before the policy changes", "delete-claim release", "destroys: delete PVC patch volume");
        row("policy Delete needs the choice", "delete-claim risk", "refused: .*has reclaim policy Delete",
            m_policyDelete);
        row("so does the owner's policy", "delete-claim", "refused: .*pvReclaimPolicy",
            onCluster("spec.pvReclaimPolicy", "Delete"));
        row("policy Delete takes one step", "delete-claim release", "destroys: delete PVC", m_policyDelete);
        row("policy Recycle", "delete-claim release", "refused: .*Recycle",
            onVolume("spec.persistentVolumeReclaimPolicy", "Recycle"));
        row("review needs the risk accepted", "delete-claim release", "refused: .*needs a review", m_unmarked);
        row("review with it", "delete-claim risk", "keeps: delete PVC", m_unmarked);
        row("no flag overrides a hold", "delete-claim release risk", "refused: .*on hold",
            onCluster("spec.paused", true));
        row("in use", "delete-claim release risk", "refused: .*in use by pod debug",
            adding(fixtures::pod("shop", "debug", {retiredClaim})));
        row("re-created", "delete-claim risk", "refused: .*re-created",
            allOf({onClaim("metadata.uid", "new"), onVolume("spec.claimRef.uid", "new")}));
        row("deleted by someone else", "delete-claim release risk", "refused: .*no longer exists", gone);
        row("a batch", "delete-claim release batch", "destroys: delete PVC patch volume delete PVC patch volume");
        row("a batch takes only safe PVCs", "delete-claim risk batch", "refused: .*tikv-4 needs a review",
            onOther(mark, QJsonValue::Undefined));
        row("a snapshot first", "delete-claim snapshot", "keeps: create VolumeSnapshot delete PVC", snapshots);
        row("no class for that driver", "delete-claim snapshot", "refused: No snapshot",
            adding(snapshotClass("other", "other.example.com")));

        row("release needs the risk accepted", "release-volume", "refused: .*only copy", gone);
        row("release with it", "release-volume risk", "destroys: patch volume", gone);
        row("a bound volume", "release-volume risk", "refused: .*still bound");
        row("a live store's volume", "release-volume risk", "refused: .*store 104",
            allOf({gone, onCluster("status.tikv.stores.104.state", "Down")}));
        row("a suspended cluster's volume", "release-volume risk", "refused: .*suspended",
            allOf({gone, onCluster("status.tikv", QJsonObject{{"phase", "Suspend"}})}));
        row("a held volume", "release-volume risk", "refused: .*on hold",
            allOf({gone, adding(attachmentOf(retiredVolume))}));
        row("released already", "release-volume", "nothing to do", allOf({gone, m_policyDelete}));
        row("nothing removes it", "release-volume risk", "refused: .*nothing has removed",
            allOf({gone, m_policyDelete, onVolume("status.phase", "Failed")}));
        row("a snapshot is never silently left out", "release-volume risk snapshot", "refused: .*snapshot",
            allOf({gone, snapshots}));

        row("restore", "restore-claim", "keeps: patch volume create PVC", gone);
        row("the name is taken", "restore-claim", "refused: .*is taken",
            allOf({gone, adding(fixtures::claim("shop", retiredClaim).set("metadata.uid", "new"))}));
        row("the operator would destroy it", "restore-claim", "refused: .*enablePVReclaim", allOf({gone, reclaiming}));
        row("restored already", "restore-claim", "nothing to do",
            onClaim("metadata.annotations[tidewatch/restored-at]", "now"));
        row("restored, but not bound", "restore-claim", "refused: .*has not bound it",
            allOf({onClaim("metadata.annotations[tidewatch/restored-at]", "now"), onClaim("status.phase", "Pending"),
                   onVolume("spec.claimRef.uid", ""), onVolume("status.phase", "Available")}));
        row("restore into a suspended cluster", "restore-claim", "keeps: patch volume create PVC",
            allOf({gone, onCluster("status.tikv", QJsonObject{{"phase", "Suspend"}})}));
        row("reserved by someone else", "restore-claim", "refused: .*not Released",
            allOf({gone, onVolume("spec.claimRef.uid", ""), onVolume("status.phase", "Available")}));
        row("the volume is gone", "restore-claim", "refused: .*is gone",
            allOf({gone, removing(volumeKind, retiredVolume)}));

        const EstateEdit untested = adding(fixtures::tidbOperator("v1.9.0"));
        row("an untested operator", "delete-claim", "refused: .*1.9.0 is newer", untested);
        row("with that risk accepted", "delete-claim risk batch", "keeps: delete PVC delete PVC", untested);
        row("reclaim under it", "enable-reclaim release", "refused: .*1.9.0 is newer", untested);
        row("reclaim under it, accepted", "enable-reclaim release risk", "destroys: patch TidbCluster", untested);
        row("restore under it", "restore-claim", "keeps: patch volume create PVC", allOf({gone, untested}));

        row("reclaim", "enable-reclaim release", "destroys: patch TidbCluster");
        row("reclaim needs the choice", "enable-reclaim risk", "refused: .*destroys the data");
        row("another PVC is within its grace", "enable-reclaim release risk", "refused: .*tikv-4, which is not safe",
            onOther(mark, fixtures::ago(1min)));
        row("a marked PVC is live", "enable-reclaim release", "refused: .*tikv-0.*a pod uses it",
            setOn(claimKind, "tikv-db-tikv-0", mark, fixtures::ago(9h)));
        row("reclaim from a PVC under review", "enable-reclaim release risk", "refused: .*is not one", m_unmarked);
        row("reclaim is on already", "enable-reclaim release", "nothing to do", reclaiming);
    }
    void guards()
    {
        QFETCH(QString, request);
        QFETCH(QString, expected);
        QFETCH(EstateEdit, edit);
        expect(planOf(request, edited(m_estate, edit)), expected);
    }

    void aBatchIsConfirmedByClusterAndCountAndUndoneAsOne()
    {
        const Plan plan = *planOf("delete-claim batch", m_estate);
        QCOMPARE(plan.confirmation, "db 2");
        QCOMPARE(plan.undo.value().others, QList{refOf(volumeKind, "pv-shop-tikv-db-tikv-4")});
        QVERIFY(!planOf("delete-claim release", m_estate)->undo);
    }

    void anUndoBringsBackWhatIsLeftOfABatch()
    {
        const ActionRequest undo = planOf("delete-claim batch", m_estate)->undo.value();
        const auto planned
            = [&](const Estate& estate) { return makePlan(planInputOf(undo, snapshotOfEstate(estate), claimsNow())); };
        Estate estate = edited(m_released, deletingClaim("tikv-db-tikv-4")).remove(volumeKind, retiredVolume);
        const Result<Plan> plan = planned(estate);
        expect(plan, "keeps: patch volume create PVC");
        QCOMPARE(plan->title, "Bring back PVC tikv-db-tikv-4");
        QVERIFY(plan->consequences.last().contains("pv-shop-tikv-db-tikv-3 is gone"));
        QVERIFY(plan->result.contains("pv-shop-tikv-db-tikv-3 is gone"));
        expect(planned(estate.remove(volumeKind, "pv-shop-tikv-db-tikv-4")), "refused: .*is gone");
    }

    void theJournalVouchesOnlyForASafeClaimThatItDeleted()
    {
        using State = JournalStep::State;
        expect(planOf("release-volume", m_released, journalOf("delete-claim", m_estate)), "destroys: patch volume");
        expect(planOf("release-volume", m_released + fixtures::tidbOperator("v1.9.0"),
                      journalOf("delete-claim", m_estate)),
               "refused: .*1.9.0 is newer");
        expect(planOf("release-volume", m_released, journalOf("delete-claim risk", edited(m_estate, m_unmarked))),
               "refused");
        expect(planOf("release-volume", m_released, journalOf("delete-claim", m_estate, State::Planned)), "refused");
        expect(planOf("release-volume", m_released, journalOf("delete-claim", m_estate, State::Rejected)), "refused");
        expect(planOf("release-volume", edited(m_released, onVolume("spec.claimRef.uid", "later")),
                      journalOf("delete-claim", m_estate)),
               "refused");

        const auto releasedAt = [&](std::chrono::seconds later) {
            return edited(m_released, onVolume("status.lastPhaseTransitionTime", fixtures::ago(-later)));
        };
        const auto intent = journalOf("delete-claim", m_estate, State::Intended);
        expect(planOf("release-volume", releasedAt(1s), intent), "destroys: patch volume");
        expect(planOf("release-volume", releasedAt(24h), intent), "refused");
    }

    void anInterruptedRunGoesOnWhereItStopped()
    {
        const auto journal = journalOf("delete-claim release batch", m_estate);
        expect(planOf("delete-claim release batch", m_released, journal),
               "destroys: patch volume delete PVC patch volume");
        expect(planOf("delete-claim", m_released, journal), "nothing to do");
        expect(planOf("delete-claim release snapshot", m_released, journal), "refused: .*no snapshot");
        expect(planOf("delete-claim release", edited(m_released, removing(volumeKind, retiredVolume)), journal),
               "nothing to do");

        const Estate reserved
            = edited(m_released, allOf({onVolume("spec.claimRef.uid", ""), onVolume("status.phase", "Available")}));
        expect(planOf("restore-claim", reserved, journalOf("restore-claim", m_released)), "keeps: create PVC");
    }

    void eachStepChecksAgain_data()
    {
        QTest::addColumn<QString>("request");
        QTest::addColumn<int>("step");
        QTest::addColumn<Readiness::State>("expected");
        QTest::addColumn<EstateEdit>("edit");
        using State = Readiness::State;
        const auto row = [](const char* title, const char* request, int step, State expected, const EstateEdit& edit) {
            QTest::newRow(title) << request << step << expected << edit;
        };
        const QString copy = snapshotBefore(refOf(claimKind, retiredClaim)).name;
        const EstateEdit copied = adding(snapshotOfClaim("shop", copy, retiredClaim, true));
        row("unchanged", "delete-claim", 0, State::Go, {});
        row("scaled out", "delete-claim", 0, State::Stop, onCluster("spec.tikv.replicas", 4));
        row("no longer safe", "delete-claim risk", 0, State::Stop, m_unmarked);
        row("the policy turned", "delete-claim release", 0, State::Stop, m_policyDelete);
        row("the owner's policy turned", "delete-claim", 0, State::Stop, onCluster("spec.pvReclaimPolicy", "Delete"));
        const EstateEdit twin = adding(fixtures::volume("twin").set("spec.csi.volumeHandle", retiredVolume));
        row("its disk got another volume", "delete-claim", 0, State::Stop, twin);
        row("or did once the PVC had gone", "delete-claim release", 1, State::Stop, allOf({deletingClaim(), twin}));
        row("the operator was upgraded", "delete-claim", 0, State::Stop, adding(fixtures::tidbOperator("v1.9.0")));
        row("the PVC is still there", "delete-claim release", 1, State::Wait, {});
        row("the volume is Released", "delete-claim release", 1, State::Go, deletingClaim());
        row("someone else set policy Delete", "delete-claim release", 1, State::Wait,
            allOf({deletingClaim(), m_policyDelete}));
        row("and the volume has gone", "delete-claim release", 1, State::Skip,
            allOf({deletingClaim(), removing(volumeKind, retiredVolume)}));
        row("the volume was rebound", "delete-claim release", 1, State::Stop,
            allOf({deletingClaim(), onVolume("spec.claimRef.uid", "new")}));
        row("someone is rescuing it", "delete-claim release", 1, State::Stop,
            allOf({deletingClaim(), adding(fixtures::claim("shop", "rescue").set("spec.volumeName", retiredVolume))}));
        row("the snapshot is ready", "delete-claim snapshot", 1, State::Go, copied);
        row("the snapshot has vanished", "delete-claim snapshot", 1, State::Stop, {});
        row("the snapshot still holds the PVC", "delete-claim snapshot", 1, State::Wait,
            allOf({copied,
                   onClaim("metadata.finalizers[1]", "snapshot.storage.kubernetes.io/pvc-as-source-protection")}));
    }
    void eachStepChecksAgain()
    {
        QFETCH(QString, request);
        QFETCH(int, step);
        QFETCH(EstateEdit, edit);
        const Estate estate = m_estate + snapshotClass("disks");
        QTEST(planOf(request, estate)->steps[step].ready(inputOf(request, edited(estate, edit))).state, "expected");
    }

    void aVolumeIsFollowedUntilItIsGone()
    {
        const Step release = planOf("delete-claim release", m_estate)->steps.last();
        const auto progress = [&](const EstateEdit& edit) {
            return release.done(snapshotOfEstate(edited(m_released, edit)), claimsNow());
        };
        QCOMPARE(progress({}).state, Progress::State::Repeat);
        QCOMPARE(progress(m_policyDelete).state, Progress::State::Waiting);
        QCOMPARE(progress(removing(volumeKind, retiredVolume)).state, Progress::State::Done);
        QCOMPARE(progress(onVolume("metadata.uid", "published again")).state, Progress::State::Done);
    }

    void aRestoreLeavesOutWhatTheJournalCannotOpen()
    {
        const Estate estate = edited(m_estate, onClaim("metadata.annotations[example.com/token]", maskOf("hunter2")));
        const Plan plan = *planOf("restore-claim", m_released, journalOf("delete-claim", estate));
        const Manifest created = plan.steps.last().write.object;
        QVERIFY(created.has("metadata.annotations[tidb.pingcap.com/pvc-defer-deleting]"));
        QVERIFY(!created.has("metadata.annotations[example.com/token]"));
        QVERIFY(plan.consequences.first().contains("without example.com/token"));
    }

    void aRestoreWithNoJournalInventsNoMark()
    {
        const Manifest created = planOf("restore-claim", m_released)->steps.last().write.object;
        QCOMPARE(created.map("metadata.labels"), m_estate.get(claimKind, retiredClaim).map("metadata.labels"));
        QCOMPARE(created.annotationValue(fixtures::tidbRetiredMark), QString());
    }
};

TIDEWATCH_TEST(TestClaimPlans)
#include "plans_test.moc"

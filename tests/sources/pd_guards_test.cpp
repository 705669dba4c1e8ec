#include "core/actions/planning.h"
#include "core/domain/disk_use.h"
#include "core/domain/roster.h"
#include "core/mirror/records/claim.h"
#include "tests/fixtures/tidb.h"
#include "tests/fixtures/tidb_v2.h"
#include "tests/sources/answering.h"
#include "tests/support/suite.h"

namespace tidewatch::testing {
namespace {

using fixtures::Estate;

Estate shopWithLeftover()
{
    return fixtures::infrastructure() + fixtures::tidbOperator() + fixtures::tidbCluster({.retiredTikv = {3}});
}

QByteArray storeEntry(int id, const QString& pod, const QString& state, int leaders = 400,
                      const QString& ns = u"shop"_s)
{
    return uR"({"store": {"id": %1, "address": "%2.db-tikv-peer.%5.svc:20160", "state_name": "%3"},
                "status": {"capacity": "100GiB", "available": "25GiB", "leader_count": %4, "region_count": 1200}})"_s
        .arg(QString::number(id), pod, state, QString::number(leaders), ns)
        .toLatin1();
}

QByteArray regionCheck(const char* list, int store)
{
    return uR"({"count": 2, "regions": [{"peers": [{"store_id": 101}], "%1": [{"peer": {"store_id": %2}}]}]})"_s
        .arg(list)
        .arg(store)
        .toLatin1();
}

/// The PD of that estate, with two stores that are Up and these.
Bodies pdWith(const QByteArrayList& stores, const Bodies& more = {})
{
    static const QString id = shopWithLeftover().get("TidbCluster", "db").text("status.clusterID");
    const QByteArrayList all
        = QByteArrayList{storeEntry(101, "db-tikv-0", "Up"), storeEntry(102, "db-tikv-1", "Up")} + stores;
    Bodies bodies{{"v1/cluster", "{\"id\": " + id.toLatin1() + '}'},
                  {"stores?", "{\"count\": 3, \"stores\": [" + all.join(',') + "]}"}};
    bodies.insert(more);
    return bodies;
}

QString verdictOn(Rule rule, const QString& name, const Snapshot& snapshot)
{
    for (const Finding& finding : findingsOf(rule, snapshot, fixturesNow())) {
        if (name.isEmpty() || finding.object.name == name)
            return toString(finding.verdict);
    }
    return u"none"_s;
}

/// Four stores, of which the fourth came when db-tikv-1 had failed.
Estate shopAfterFailover()
{
    Estate estate = fixtures::infrastructure() + fixtures::tidbOperator() + fixtures::tidbCluster({.tikv = 4});
    fixtures::failOver(estate);
    return estate;
}

/// What every kubelet says: each store's disk is that full.
Bodies storesFilledTo(int percent)
{
    QStringList volumes;
    for (int ordinal = 0; ordinal < 4; ++ordinal) {
        volumes
            << uR"({"pvcRef": {"namespace": "shop", "name": "tikv-db-tikv-%1"}, "capacityBytes": 100, "usedBytes": %2})"_s
                   .arg(ordinal)
                   .arg(percent);
    }
    return {{"stats/summary", R"({"pods": [{"volume": [)" + volumes.join(u',').toLatin1() + "]}]}"}};
}

/// "planned", or why not.
QString planAfterAsking(Action action, const ObjectRef& target, const Estate& estate, const Bodies& bodies)
{
    const Snapshot snapshot = snapshotOfEstate(estate);
    const ActionRequest request{.action = action, .target = snapshot.find(target)->ref()};
    const Result<Plan> plan = draftPlan(planInputOf(request, withAnswersFor(request, snapshot, bodies), fixturesNow()));
    return plan ? u"planned"_s : plan.error().detail;
}

void guardColumns()
{
    QTest::addColumn<Snapshot>("snapshot");
    QTest::addColumn<QString>("expected");
}

void guardRow(const char* name, const Estate& estate, const Bodies& bodies, const QString& expected)
{
    QTest::newRow(name) << withAnswers(snapshotOfEstate(estate), bodies) << expected;
}

} // namespace

class PdGuardsTest : public QObject {
    Q_OBJECT
private slots:
    void aClaim_data()
    {
        guardColumns();
        const Estate estate = shopWithLeftover();
        guardRow("PD is silent", estate, {}, "safe");
        guardRow("a tombstone", estate, pdWith({storeEntry(104, "db-tikv-3", "Tombstone")}), "safe");
        guardRow("purged", estate, pdWith({}), "safe");
        for (const char* state : {"Up", "Disconnected", "Down", "Offline", "SomethingNew"})
            guardRow(state, estate, pdWith({storeEntry(104, "db-tikv-3", state)}), "hold");
        guardRow("its id, at another address", estate, pdWith({storeEntry(104, "moved", "Up")}), "hold");
        guardRow("another id, on its pod", estate, pdWith({storeEntry(999, "db-tikv-3", "Down")}), "hold");
        guardRow("a pod of that name in another namespace", estate,
                 pdWith({storeEntry(999, "db-tikv-3", "Up", 1, "far")}), "safe");
        const Bodies live = pdWith({storeEntry(104, "db-tikv-3", "Up")});
        guardRow("the PD of another cluster", estate,
                 pdWith({storeEntry(104, "db-tikv-3", "Up")}, {{"v1/cluster", R"({"id": 7})"}}), "safe");

        Estate unproven = estate;
        unproven.edit("TidbCluster", "db").remove("status.tikv.tombstoneStores");
        unproven.edit("PersistentVolumeClaim", "tikv-db-tikv-3")
            .remove("metadata.annotations[tidb.pingcap.com/scale-in-time]");
        guardRow("absence from PD's list proves nothing", unproven, pdWith({}), "review");
        guardRow("a review is held too", unproven, live, "hold");
    }
    void aClaim()
    {
        QFETCH(Snapshot, snapshot);
        QTEST(verdictOn(Rule::OrphanedClaim, "tikv-db-tikv-3", snapshot), "expected");
    }

    void aReleasedVolumeIsNotDestroyed()
    {
        Estate estate = shopWithLeftover();
        const QString volume = estate.get("PersistentVolumeClaim", "tikv-db-tikv-3").text("spec.volumeName");
        estate.remove("PersistentVolumeClaim", "tikv-db-tikv-3")
            .edit("PersistentVolume", volume)
            .set("status.phase", "Released");
        const auto verdict = [&](const char* state) {
            return verdictOn(Rule::ReleasedVolume, volume,
                             withAnswers(snapshotOfEstate(estate), pdWith({storeEntry(104, "db-tikv-3", state)})));
        };
        QCOMPARE(verdict("Tombstone"), "review");
        QCOMPARE(verdict("Down"), "hold");
    }

    void pdIsAskedHoweverAFixNamesALeftover()
    {
        Estate estate = shopWithLeftover();
        const fixtures::Manifest claim = estate.get("PersistentVolumeClaim", "tikv-db-tikv-3");
        const auto asksPd = [&estate](const ObjectRef& target) {
            const Snapshot snapshot = snapshotOfEstate(estate);
            const QList<Question> questions = deepQuestions(
                snapshot, "shop", *analyze(snapshot, fixturesNow()).value("shop"), {.inSight = {target}});
            return std::ranges::any_of(questions,
                                       [](const Question& question) { return question.key.source->backsWrites; });
        };
        const ObjectRef byClaim{"PersistentVolumeClaim", "shop", claim.name(), claim.uid()};
        QVERIFY(asksPd(byClaim));
        estate.remove("PersistentVolumeClaim", claim.name());
        QVERIFY(asksPd(byClaim));
        QVERIFY(asksPd({"PersistentVolume", {}, claim.text("spec.volumeName")}));
        QVERIFY(!asksPd({"PersistentVolumeClaim", "shop", "unheard-of"}));
    }

    void theWindowHearsPdsVetoWithoutAClick()
    {
        const auto inWindow = [](const QList<ObjectRef>& inSight) {
            return [inSight](const Snapshot& snapshot, const PartReport& report) {
                return deepQuestions(snapshot, "shop", report, {Depth::Findings, inSight});
            };
        };
        const Snapshot snapshot = snapshotOfEstate(shopWithLeftover());
        const Snapshot told = withAnswersTo(inWindow({}), snapshot, pdWith({storeEntry(104, "db-tikv-3", "Up")}));
        QCOMPARE(verdictOn(Rule::OrphanedClaim, "tikv-db-tikv-3", told), "hold");
        // What is an hour old says nothing of a member or its disk.
        QVERIFY(!memberLoadOf(told, "shop", "db-tikv-0"));
        QCOMPARE(rosterOf(told, *told.find<Pod>("shop", "db-tikv-0")).unrest, QStringList());

        const PartReport report = *analyze(snapshot, fixturesNow()).value("shop");
        QVERIFY(std::ranges::all_of(inWindow({})(snapshot, report), &Question::seldom));
        const ObjectRef claim = snapshot.find<Claim>("shop", "tikv-db-tikv-3")->ref();
        QVERIFY(std::ranges::none_of(inWindow({claim})(snapshot, report), &Question::seldom));
    }

    void aFixThatSetsTheCleanerOffAsksPd()
    {
        Estate estate = fixtures::infrastructure() + fixtures::tidbOperator()
            + fixtures::tidbCluster({.service = QJsonObject{{"type", "LoadBalancer"}}, .retiredTikv = {3}});
        estate.edit("Service", "db-tidb").set("spec.loadBalancerClass", "example.com/lb");
        estate.edit("TidbCluster", "db").set("spec.enablePVReclaim", true).set("spec.tidb.service.labels.team", "sql");
        const auto plan = [&](const char* state) {
            return planAfterAsking(Action::UnmanageService, {"Service", "shop", "db-tidb"}, estate,
                                   pdWith({storeEntry(104, "db-tikv-3", state)}));
        };
        QCOMPARE(plan("Tombstone"), "planned");
        QVERIFY2(plan("Down").contains("destroy PVC tikv-db-tikv-3, which is held"), qPrintable(plan("Down")));
    }

    void theEndOfAFailover_data()
    {
        QTest::addColumn<Bodies>("bodies");
        QTest::addColumn<QString>("expected");
        const auto keeping = [](int copies) {
            return pdWith({}, {{"replicate", R"({"max-replicas": )" + QByteArray::number(copies) + '}'}});
        };
        QTest::newRow("nobody answers") << Bodies() << "planned";
        QTest::newRow("PD keeps three copies") << keeping(3) << "planned";
        QTest::newRow("PD keeps more than the spec says") << keeping(4) << "3 stores cannot hold 4 copies";
        QTest::newRow("PD has not seen the store come back")
            << pdWith({storeEntry(103, "db-tikv-2", "Disconnected")}) << "the store on db-tikv-2 is Disconnected";
        QTest::newRow("the others end just within PD's limit") << storesFilledTo(59) << "planned";
        QTest::newRow("they would not") << storesFilledTo(61) << "no room for the data of db-tikv-3";
        QTest::newRow("the disks have room, but the stores are capped")
            << pdWith({storeEntry(103, "db-tikv-2", "Up"), storeEntry(104, "db-tikv-3", "Up")}, storesFilledTo(10))
            << "no room for the data of db-tikv-3";
    }
    void theEndOfAFailover()
    {
        QFETCH(Bodies, bodies);
        QFETCH(QString, expected);
        const QString plan = planAfterAsking(Action::RecoverFailover, {"TidbCluster", "shop", "db", {}, "pingcap.com"},
                                             shopAfterFailover(), bodies);
        QVERIFY2(plan.contains(expected), qPrintable(plan));
    }

    void aClaimOfOperatorV2IsHeldByItsPod()
    {
        Estate estate = fixtures::infrastructure() + fixtures::tidbV2Operator() + fixtures::tidbV2Cluster();
        estate.remove("TiKV", "store-a2k7qx").remove("Pod", "store-tikv-a2k7qx");
        estate.edit("PersistentVolumeClaim", "data-store-tikv-a2k7qx").remove("metadata.ownerReferences");
        const QByteArray id = "{\"id\": " + estate.get("Cluster", "next").text("status.id").toLatin1() + '}';
        const auto verdict = [&](const char* state) {
            const Bodies pd = pdWith({storeEntry(1003, "store-tikv-a2k7qx", state)}, {{"v1/cluster", id}});
            return verdictOn(Rule::OrphanedClaim, "data-store-tikv-a2k7qx", withAnswers(snapshotOfEstate(estate), pd));
        };
        QCOMPARE(verdict("Tombstone"), "review");
        QCOMPARE(verdict("Down"), "hold");
    }

    void aRestart_data()
    {
        guardColumns();
        const Estate estate = shopWithLeftover();
        const QByteArray third = storeEntry(103, "db-tikv-2", "Up");
        guardRow("PD is silent", estate, {}, "");
        guardRow("all is well", estate, pdWith({third}, {{"-peer", R"({"count": 0, "regions": []})"}}), "");
        guardRow("a store that the status still calls Up", estate,
                 pdWith({storeEntry(104, "db-tikv-9", "Disconnected")}),
                 "PD itself lists store 104 (db-tikv-9) as Disconnected");
        guardRow("a down peer", estate, pdWith({third}, {{"down-peer", regionCheck("down_peers", 102)}}),
                 "PD counts 2 regions with a down peer on store 102");
        guardRow("a pending peer of its own", estate,
                 pdWith({third}, {{"pending-peer", regionCheck("pending_peers", 103)}}),
                 "PD counts 2 regions with a pending peer on store 103");
        guardRow("fewer copies than the spec says", estate, pdWith({third}, {{"replicate", R"({"max-replicas": 1})"}}),
                 "PD's max-replicas is 1, so every region on a store is unavailable while it restarts");

        Estate down = estate;
        down.edit("Pod", "db-tikv-2")
            .set("status.conditions", fixtures::jsonArray(R"([{"type": "Ready", "status": "False"}])"));
        down.edit("TidbCluster", "db").set("status.tikv.stores[103].state", "Down");
        const QByteArray lost = storeEntry(103, "db-tikv-2", "Down");
        guardRow("only its own peers, and it is down", down,
                 pdWith({lost}, {{"down-peer", regionCheck("down_peers", 103)}}), "");
        guardRow("it is down, and so is another's peer", down,
                 pdWith({lost}, {{"down-peer", regionCheck("down_peers", 101)}}),
                 "PD counts 2 regions with a down peer on store 101");
    }
    void aRestart()
    {
        QFETCH(Snapshot, snapshot);
        const Roster roster = rosterOf(snapshot, *snapshot.find<Pod>("shop", "db-tikv-2"));
        QTEST(QStringList(roster.holdups("db-tikv-2") + roster.risks).join("; "), "expected");
    }

    void anEviction_data()
    {
        guardColumns();
        const Estate estate = shopWithLeftover();
        const Bodies listed{{"evict-leader", R"({"store-id-ranges": {"103": [{"start-key": "", "end-key": ""}]}})"}};
        const Bodies idle = pdWith({storeEntry(103, "db-tikv-2", "Up", 0)}, listed);
        const auto edited
            = [&](const QString& kind, const QString& name, const QString& path, const QJsonValue& value) {
                  Estate copy = estate;
                  copy.edit(kind, name).set(path, value);
                  return copy;
              };
        guardRow("nothing explains it", estate, idle, "abandoned");
        guardRow("no leaders and no eviction", estate, pdWith({storeEntry(103, "db-tikv-2", "Up", 0)}), "none");
        guardRow("its leaders are still leaving", estate, pdWith({storeEntry(103, "db-tikv-2", "Up", 9)}, listed),
                 "none");
        guardRow("it drains", estate, pdWith({storeEntry(103, "db-tikv-2", "Offline", 0)}, listed), "none");
        guardRow("another cluster's store", estate, pdWith({storeEntry(103, "other-tikv-2", "Up", 0)}, listed), "none");
        for (const char* phase : {"Upgrade", "Scale"})
            guardRow(phase, edited("TidbCluster", "db", "status.tikv.phase", phase), idle, "none");
        guardRow("the operator evicts", edited("TidbCluster", "db", "status.tikv.evictLeader[db-tikv-2].value", "none"),
                 idle, "none");
        for (const char* key : {"tidb.pingcap.com/evict-leader", "evictLeaderBeginTime"})
            guardRow(key, edited("Pod", "db-tikv-2", u"metadata.annotations[%1]"_s.arg(key), "none"), idle, "none");
        guardRow("a request on another pod",
                 edited("Pod", "db-tikv-0", "metadata.annotations[tidb.pingcap.com/evict-leader]", "none"), idle,
                 "abandoned");
    }
    void anEviction()
    {
        QFETCH(Snapshot, snapshot);
        QTEST(verdictOn(Rule::LeftoverEviction, "db", snapshot), "expected");
    }

    void aStoreGivesItsLoadAndItsDrain()
    {
        const Bodies pd
            = pdWith({storeEntry(77, "db-tikv-2", "Down"), storeEntry(103, "db-tikv-2", "Offline", 5)},
                     {{"progress?id=103", R"({"progress": 0.25, "current_speed": 12.5, "left_seconds": 2400})"},
                      {"config/schedule", R"({"low-space-ratio": 0.7})"}});
        const Snapshot snapshot = withAnswers(snapshotOfEstate(shopWithLeftover()), pd);
        const MemberLoad load = memberLoadOf(snapshot, "shop", "db-tikv-2").value();
        QCOMPARE(load.leaders, 5);
        QVERIFY(load.drain.value().left == 40min);
        QCOMPARE(load.disk.value().used, qint64(75) << 30);
        QCOMPARE(load.disk.value().lowSpaceRatio, 0.7);
        QVERIFY(!memberLoadOf(snapshot, "shop", "db-tidb-0"));
        QVERIFY(diskFactsOf(snapshot, *snapshot.find<Claim>("shop", "pd-db-pd-0")).readings.isEmpty());
    }
};

TIDEWATCH_TEST(PdGuardsTest)

} // namespace tidewatch::testing

#include "pd_guards_test.moc"

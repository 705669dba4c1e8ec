#include "core/mirror/history.h"
#include "core/mirror/named_within.h"
#include "core/mirror/records/pod.h"
#include "core/mirror/records/volume.h"
#include "core/mirror/store.h"
#include "core/operators/catalogue.h"
#include "core/operators/tidb_v1/records/tidb_cluster.h"
#include "core/rules/analyzer.h"
#include "tests/fixtures/tidb.h"
#include "tests/support/snapshots.h"
#include "tests/support/suite.h"

using namespace tidewatch;
using fixtures::Manifest;

namespace {

const Resource& resourceOfManifest(const Manifest& object)
{
    return *standardCatalogue().find(object.apiVersion().section(u'/', -2, -2), object.kind());
}

Manifest atVersion(Manifest object, int version)
{
    return object.set("metadata.resourceVersion", QString::number(version));
}

void watchSees(Store& store, const Manifest& object)
{
    JsonParser parser;
    store.changed(resourceOfManifest(object), *parser.parse(object.bytes()), Time());
}

void listGives(Store& store, const Resource& resource, const QList<Manifest>& objects)
{
    JsonParser parser;
    QList<ObjectPtr> records;
    for (const Manifest& object : objects)
        records.append(store.listed(resource, *parser.parse(object.bytes())));
    store.replace(resource, {}, records);
}

QStringList changedFields(const Store& store, const QString& ns)
{
    QStringList fields;
    const auto history = store.snapshot().histories(ns).value(0);
    for (const FieldChange& field : history ? history->changes.last().fields : QList<FieldChange>())
        fields << field.path + ": " + field.before + " > " + field.after;
    return fields;
}

} // namespace

class TestStore : public QObject {
    Q_OBJECT
private slots:
    void aCopyNeverChanges()
    {
        Store store{standardCatalogue()};
        watchSees(store, fixtures::pod("shop", "web-0", {"data"}));
        const Snapshot before = store.snapshot();
        watchSees(store, atVersion(fixtures::pod("shop", "web-0", {"logs"}), 7));

        QCOMPARE(before.lookUp<Pod>("shop", Index::ClaimName, "data").size(), 1);
        QCOMPARE(store.snapshot().lookUp<Pod>("shop", Index::ClaimName, "data").size(), 0);
        QCOMPARE(store.snapshot().lookUp<Pod>("shop", Index::ClaimName, "logs").size(), 1);
    }

    void aRelistRemovesWhatIsGoneAndIsNoChurn()
    {
        Store store{standardCatalogue()};
        const Manifest kept = fixtures::service("shop", "kept");
        listGives(store, resourceOfManifest(kept), {kept, fixtures::service("other", "gone")});
        listGives(store, resourceOfManifest(kept), {atVersion(kept, 900)});

        QCOMPARE(store.snapshot().namespaces(), QStringList{"shop"});
        QCOMPARE(store.snapshot().objects(Kind::Service, "shop").first()->resourceVersion, "900");
        QVERIFY(store.snapshot().histories("shop").isEmpty());
    }

    void ownersAreFoundByTheWordsOfAName()
    {
        Store store{standardCatalogue()};
        for (const char* name : {"db", "db-tikv", "tikv", "db-tik", "b-tikv", "db-tikv-0-x"})
            watchSees(store, fixtures::statefulSet("shop", name, 1));
        watchSees(store, fixtures::statefulSet("other", "tikv-db", 1));
        QStringList names;
        for (const Object* set : objectsNamedWithin(store.snapshot(), Kind::StatefulSet, "shop", "tikv-db-tikv-0"))
            names.append(set->name);
        QCOMPARE(names, (QStringList{"db", "db-tikv", "tikv"}));
    }

    void changesAreCountedByUid()
    {
        Store store{standardCatalogue()};
        const Manifest web = fixtures::service("shop", "web");
        for (const int version : {1, 5000, 5000, 90000})
            watchSees(store, atVersion(web, version));
        QCOMPARE(store.snapshot().histories("shop").first()->total, 2);

        watchSees(store, atVersion(web, 90001).set("metadata.uid", "another"));
        QCOMPARE(store.snapshot().histories("shop").size(), 1);
        QCOMPARE(store.snapshot().histories("shop").first()->object.uid, "another");
        QVERIFY(store.snapshot().histories("shop").first()->changes.last().remade);
    }

    void aChangeNamesItsFields()
    {
        Store store{standardCatalogue()};
        Manifest web = fixtures::service("shop", "web")
                           .set("spec.ports", fixtures::jsonArray(R"([{"port": 53, "protocol": "TCP"}])"));
        watchSees(store, web);
        web.set("spec.ports",
                fixtures::jsonArray(R"([{"port": 53, "protocol": "UDP"}, {"port": 53, "protocol": "TCP"}])"));
        watchSees(store, atVersion(web.annotate("a.b/c", "x"), 7));

        QCOMPARE(changedFields(store, "shop"),
                 (QStringList{R"(metadata.annotations[a.b/c]:  > "x")", "spec.ports[53/UDP].port:  > 53",
                              R"(spec.ports[53/UDP].protocol:  > "UDP")"}));
    }

    void historyStaysWithinItsBounds()
    {
        Snapshot snapshot{standardCatalogue()};
        ChangeRecorder recorder(200'000);
        const auto churn = [&](const QString& name, int changes) {
            const ObjectPtr before = testing::putObject(snapshot, fixtures::service("shop", name).json());
            const ObjectPtr after
                = testing::putObject(snapshot, fixtures::service("shop", name).annotate("key", "x").json());
            for (int count = 0; count < changes; ++count)
                recorder.record(snapshot, *before, *after, Time());
            return after->ref();
        };
        const ObjectRef first = churn("first", 1000);
        QCOMPARE(snapshot.history(first)->total, 1000);
        QCOMPARE(snapshot.history(first)->changes.size(), ChangeRecorder::changesPerObject);

        churn("second", 300);
        const ObjectRef last = churn("third", 300);
        QVERIFY(!snapshot.history(first));
        QVERIFY(snapshot.history(last));
    }

    void aVolumeBelongsToItsClaimsNamespace()
    {
        Store store{standardCatalogue()};
        store.takeDirtyParts();
        watchSees(store,
                  fixtures::volume("disk").set("spec.claimRef", QJsonObject{{"namespace", "gone"}, {"name", "data"}}));

        const DirtyParts dirty = store.takeDirtyParts();
        QVERIFY(!dirty.all);
        QCOMPARE(dirty.parts, (QSet<QString>{"", "gone"}));
        QCOMPARE(store.snapshot().namespaces(), QStringList{"gone"});
    }

    void aChangeRunsTheRulesOfItsOwnPartOnly()
    {
        Snapshot snapshot = testing::snapshotOfEstate(fixtures::infrastructure() + fixtures::tidbCluster({.ns = "one"})
                                                      + fixtures::tidbCluster({.ns = "two"}));
        const Time now{Duration(fixtures::now().toMSecsSinceEpoch())};
        Analyzer analyzer;
        QCOMPARE(analyzer.updateAll(snapshot, now, {}), (QStringList{"", "one", "two"}));
        const auto untouched = analyzer.reports()["two"];

        QCOMPARE(analyzer.update(snapshot, {"one"}, now, {}), QStringList{"one"});
        QCOMPARE(analyzer.reports()["two"], untouched);
        QCOMPARE(analyzer.update(snapshot, {}, now, {}), QStringList());
    }

    void whatWasNeverReadIsAGap()
    {
        QVERIFY(!Snapshot().isKnown(Kind::Pod, "shop"));
        const Snapshot forbidden = testing::withGap(testing::snapshotOf({}), Kind::Pod);
        QCOMPARE(forbidden.gaps().size(), 1);
        QCOMPARE(forbidden.gaps({Kind::Pod}, "shop").first().describe(), "pods in shop may not be listed");
        QVERIFY(
            testing::withGap(testing::snapshotOf({}), TidbCluster::kind, Coverage::State::NotServed).gaps().isEmpty());
    }
};

TIDEWATCH_TEST(TestStore)
#include "store_test.moc"

#include "core/domain/cluster_summary.h"
#include "core/mirror/store.h"
#include "core/operators/catalogue.h"
#include "core/rules/analyzer.h"
#include "core/rules/clusters/outline.h"
#include "core/rules/services/inspection.h"
#include "tests/fixtures/tidb.h"
#include "tests/support/snapshots.h"
#include "tests/support/suite.h"

#include <random>

namespace tidewatch {
namespace {

using fixtures::Estate;
using fixtures::Manifest;

struct Edit {
    QString kind;
    QString name;
    QString path;
    QJsonValue value;
};

const QList<Edit>& possibleEdits()
{
    static const QList<Edit> edits{
        {"Service", "db-tidb", "metadata.annotations[foreign/key]", "x"},
        {"Service", "db-tidb", "spec.selector[app.kubernetes.io/instance]", "other"},
        {"Service", "db-tidb", "spec.externalIPs", QJsonArray{"192.0.2.1"}},
        {"Service", "db-pd", "spec.ports[0].targetPort", 1},
        {"Service", "db-pd", "spec.ports[0].port", 2},
        {"Service", "db-pd", "spec.type", "NodePort"},
        {"Service", "db-pd-peer", "spec.publishNotReadyAddresses", QJsonValue::Undefined},
        {"Service", "db-tikv-peer", "metadata.labels[team]", "x"},
        {"Service", "db-discovery", "metadata.labels[app.kubernetes.io/name]", QJsonValue::Undefined},
        {"TidbCluster", "db", "spec.tidb.service.type", "NodePort"},
        {"TidbCluster", "db", "spec.tidb.service.annotations[foreign/key]", "x"},
        {"TidbCluster", "db", "spec.pd.service.labels[team]", "x"},
        {"TidbCluster", "db", "spec.paused", true},
        {"TidbCluster", "db", "spec.tikv.replicas", 4},
        {"Pod", "db-tikv-0", "status.conditions", QJsonArray()},
        {"PersistentVolume", "pv-shop-tikv-db-tikv-3", "spec.persistentVolumeReclaimPolicy", "Delete"},
    };
    return edits;
}

/// A store whose objects are edited and edited back, with an analyzer that follows it.
class Followed {
public:
    Followed()
    {
        for (const Resource* resource : standardCatalogue().resources())
            store.setCoverage(*resource, {}, {Coverage::State::Live});
        for (const Manifest& object : m_estate)
            put(object);
    }

    void toggle(const Edit& edit)
    {
        Manifest& object = m_estate.edit(edit.kind, edit.name);
        const QJsonValue original = m_original.get(edit.kind, edit.name).at(edit.path);
        put(object.set(edit.path, object.at(edit.path) == original ? edit.value : original));
    }

    PartReports follow()
    {
        now += 2s;
        m_analyzer.update(store.snapshot(), store.takeDirtyParts().parts, now, {});
        return m_analyzer.reports();
    }

    Store store{standardCatalogue()};
    Time now = localNow();

private:
    void put(Manifest object)
    {
        object.set("metadata.resourceVersion", QString::number(++m_version));
        const QString group = object.apiVersion().contains('/') ? object.apiVersion().section('/', 0, 0) : QString();
        store.changed(*standardCatalogue().find(group, object.kind()), *m_parser.parse(object.bytes()), now);
    }

    const Estate m_original
        = fixtures::infrastructure() + fixtures::tidbOperator() + fixtures::tidbCluster({.retiredTikv = {3}});
    Estate m_estate = m_original;
    Analyzer m_analyzer;
    JsonParser m_parser;
    int m_version = 0;
};

QStringList verdictsIn(const PartReports& reports)
{
    QStringList verdicts;
    for (const Finding& finding : allFindings(reports)) {
        if (finding.rule != Rule::WriteChurn)
            verdicts << toString(finding.verdict) + ' ' + finding.object.name + ": " + finding.summary;
    }
    return verdicts;
}

QList<std::shared_ptr<const services::ServiceDiff>> diffsIn(const PartReports& reports)
{
    return reports["shop"]->detailsOf<services::ServiceDiff>();
}

} // namespace

class IncrementalTest : public QObject {
    Q_OBJECT

private slots:
    void shortCutsChangeNoVerdict()
    {
        Followed followed;
        std::mt19937 random(11);
        QSet<QString> seen;
        for (int round = 0; round < 300; ++round) {
            const Edit& edit = possibleEdits()[qsizetype(random() % size_t(possibleEdits().size()))];
            for (int toggles = 1 + int(random() % 8 != 0); toggles > 0; --toggles) {
                followed.toggle(edit);
                const PartReports reports = followed.follow();
                const Snapshot& snapshot = followed.store.snapshot();
                QCOMPARE(verdictsIn(reports), verdictsIn(analyze(snapshot, followed.now)));
                for (const Finding& finding : allFindings(reports))
                    seen.insert(toString(finding.verdict));

                for (const auto& diff : diffsIn(reports)) {
                    const auto rows
                        = services::inspect(snapshot, *snapshot.find<Service>(diff->service), {}).diff.fields;
                    const bool faulty = std::ranges::any_of(rows, services::isFault, &services::FieldDiff::difference);
                    QVERIFY2(!faulty || !diff->fields.isEmpty(),
                             qPrintable(diff->service.name + " after " + edit.path));
                }
            }
        }
        QVERIFY(seen.contains(QSet<QString>{"contested", "edited", "pending", "safe", "hold"}));
    }

    void aServiceIsLookedAtAgainOnlyWhenItOrItsOwnerChanges()
    {
        Followed followed;
        const auto first = diffsIn(followed.follow());
        followed.toggle({"Pod", "db-tikv-0", "metadata.labels[a]", "b"});
        QVERIFY(diffsIn(followed.follow()) == first);
        followed.toggle({"TidbCluster", "db", "metadata.labels[a]", "b"});
        QVERIFY(!first.contains(diffsIn(followed.follow()).first()));
    }

    void aSettledFindingRestsUntilTheClockGoesBack()
    {
        Followed followed;
        const PartReports settled = followed.follow();
        QVERIFY(allFindings(settled).first().verdict == Verdict::Safe);
        followed.now += 24h;
        QVERIFY(followed.follow()["shop"] == settled["shop"]);
        followed.now -= 1000h;
        QVERIFY(allFindings(followed.follow()).first().verdict == Verdict::Hold);
    }

    void manyPartsAtOnceReadAsOneByOne()
    {
        Estate estate = fixtures::infrastructure();
        for (int index = 0; index < 70; ++index)
            estate += fixtures::bound(fixtures::claim("ns-" + QString::number(index), "data"));
        const Snapshot snapshot = testing::snapshotOfEstate(estate);
        Analyzer oneByOne;
        for (const QString& ns : snapshot.namespaces())
            oneByOne.update(snapshot, {ns}, localNow(), {});
        QCOMPARE(verdictsIn(oneByOne.reports()).size(), 70);
        QCOMPARE(verdictsIn(analyze(snapshot, localNow())), verdictsIn(oneByOne.reports()));
        QVERIFY(std::ranges::is_sorted(snapshot.objects(Kind::Volume, {}), {}, &Object::name));
    }

    void anOutlineNamesTheClustersAndJudgesNothing()
    {
        const Followed followed;
        const PartReports outline = outlineClusters(followed.store.snapshot(), followed.now);
        QCOMPARE(outline.keys(), QStringList{"shop"});
        QVERIFY(outline["shop"]->findings.isEmpty());
        QCOMPARE(outline["shop"]->clusters.first()->version, u"v8.5.1"_s);
        QVERIFY(outline["shop"]->clusters.first()->health == Health::Unknown);
    }
};

} // namespace tidewatch

using tidewatch::IncrementalTest;
TIDEWATCH_TEST(IncrementalTest)
#include "incremental_test.moc"

#include "core/operators/catalogue.h"
#include "core/operators/kubeblocks/records/kubeblocks.h"
#include "core/operators/tidb_v1/records/tidb_cluster.h"
#include "core/operators/tidb_v2/records/tidb_v2.h"
#include "core/rules/analyzer.h"
#include "tests/claims/claim_cases.h"
#include "tests/support/suite.h"

using namespace tidewatch;
using namespace tidewatch::testing;

class TestOrphanedClaim : public QObject {
    Q_OBJECT

    const Estate m_estate = scaledInEstate();
    const QList<ClaimCase> m_cases = tidbClaimCases() + kubernetesClaimCases() + otherOperatorClaimCases();

    std::optional<Finding> findingFor(const ClaimCase& row) const
    {
        return findingAbout(Rule::OrphanedClaim, row.claim, snapshotOfEstate(edited(m_estate, row.edit)));
    }

    QStringList offersAfter(const EstateEdit& edit) const
    {
        QStringList offers;
        const Finding finding = findingFor({.edit = edit}).value();
        for (const Offer& offer : finding.actions)
            offers.append((QStringList{toString(offer.request.action)} + optionFlags(offer.consented())).join(u' '));
        return offers;
    }

    static Verdict verdictWithout(Check::Id id, Leftover leftover)
    {
        // Without the check of the status, its list of members would be believed.
        leftover.standing.checks.removeIf([id](const Check& check) {
            return check.id == id
                || (id == Check::Id::Synced && check.id == Check::Id::NoMember
                    && check.answer == Check::Answer::Unknown);
        });
        leftover.conclude();
        return leftover.verdict;
    }

private slots:
    void verdict_data()
    {
        QTest::addColumn<int>("index");
        for (int index = 0; index < m_cases.size(); ++index)
            QTest::newRow(m_cases[index].title) << index;
    }
    void verdict()
    {
        QFETCH(int, index);
        const ClaimCase& row = m_cases[index];
        const auto finding = findingFor(row);
        const QString evidence = finding ? finding->evidence.join(u'\n') : QString();
        QVERIFY2(verdictOf(finding) == row.verdict, qPrintable(verdictOf(finding) + u'\n' + evidence));
        if (!finding)
            return;
        QVERIFY2(evidence.contains(row.fact), qPrintable(evidence));
        QCOMPARE(finding->actions.isEmpty(), finding->verdict == Verdict::Hold);
    }

    // Takes each check out in turn: some row above must then turn safe, and so fail.
    void noCheckCanBeRemoved()
    {
        QList<Leftover> unsafe;
        for (const ClaimCase& row : m_cases) {
            if (const auto finding = findingFor(row); finding && finding->verdict != Verdict::Safe)
                unsafe.append(*finding->detailAs<Leftover>());
        }
        for (int number = 0; number <= int(Check::Id::Grace); ++number) {
            const auto id = Check::Id(number);
            const bool missed = std::ranges::any_of(
                unsafe, [id](const Leftover& leftover) { return verdictWithout(id, leftover) == Verdict::Safe; });
            // That one is put only to claims that can never be safe.
            QVERIFY2(missed == (id != Check::Id::NoOperator), qPrintable(titleOf(Check::passed(id, {}))));
        }
    }

    void aSafeClaimHasPassedAllThirteenChecks()
    {
        const Finding finding = findingFor({}).value();
        const QList<Check> checks = finding.detailAs<Leftover>()->standing.checks;
        for (int number = 0; number < 13; ++number)
            QCOMPARE(checks.value(number), Check::passed(Check::Id(number), checks.value(number).fact));
        QCOMPARE(finding.summary,
                 "PVC tikv-db-tikv-3 was retired when cluster db scaled in, and still holds 100Gi of class standard.");
        QCOMPARE(finding.related.first().name, retiredVolume);
    }

    void aGapInAnyListHolds()
    {
        const Snapshot whole = snapshotOfEstate(m_estate);
        for (const Kind kind :
             {Kind::Pod, Kind::Claim, Kind::Volume, Kind::VolumeAttachment, Kind::VolumeSnapshot, Kind::StatefulSet,
              Kind::Workload, TidbCluster::kind, Kind::Service, KubeBlocksInstanceSet::kind}) {
            for (const auto state : {Coverage::State::Forbidden, Coverage::State::Stale, Coverage::State::Missing}) {
                const auto finding = findingAbout(Rule::OrphanedClaim, retiredClaim, withGap(whole, kind, state));
                if (kind == Kind::Claim && state != Coverage::State::Stale)
                    QCOMPARE(verdictOf(finding), "unlisted");
                else
                    QVERIFY2(verdictOf(finding) == "hold" && finding->evidence.first().startsWith("unknown: "),
                             qPrintable(withGap(whole, kind).gaps({kind}, "shop").first().describe()));
            }
        }
    }

    void anUnseenOwnerIsNotAGoneOwner()
    {
        const QList<Kind> owners{TidbCluster::kind, TidbV2Cluster::kind, KubeBlocksCluster::kind, Kind::StatefulSet};
        for (const ClaimCase& row : m_cases) {
            if (QByteArray(row.verdict) != "review")
                continue;
            Snapshot snapshot = snapshotOfEstate(edited(m_estate, row.edit));
            for (const Kind kind : owners)
                snapshot = withGap(snapshot, kind);
            QVERIFY2(verdictOf(findingAbout(Rule::OrphanedClaim, row.claim, snapshot)) == "hold", row.title);
        }
    }

    void unreadCustomKindsHoldOnlyWhatNoKnownOperatorAnswersFor()
    {
        const Snapshot whole = snapshotOfEstate(m_estate + fixtures::bound(fixtures::claim("shop", "scratch")));
        QCOMPARE(analyze(whole, claimsNow()).value("shop")->surveys, QList{Kind::Custom});
        QVERIFY(analyze(snapshotOfEstate(m_estate), claimsNow()).value("shop")->surveys.isEmpty());
        const Snapshot snapshot = withGap(whole, Kind::Custom);
        QCOMPARE(verdictOf(findingAbout(Rule::OrphanedClaim, "scratch", snapshot)), "hold");
        QCOMPARE(verdictOf(findingAbout(Rule::OrphanedClaim, retiredClaim, snapshot)), "safe");
        QVERIFY(snapshot.gaps().isEmpty());
    }

    void aNarrowScopeCannotRuleOutClonesByItself()
    {
        Snapshot narrow = snapshotOfEstate(m_estate);
        const Resource& claims = *standardCatalogue().find({}, claimKind);
        narrow.setCoverage(claims, {}, {});
        narrow.setCoverage(claims, "shop", {.state = Coverage::State::Live});
        const auto verdictWith = [&](Coverage::State clones) {
            return verdictOf(
                findingAbout(Rule::OrphanedClaim, retiredClaim, withGap(narrow, Kind::ForeignClone, clones)));
        };
        QCOMPARE(verdictWith(Coverage::State::Live), "safe");
        QCOMPARE(verdictWith(Coverage::State::Missing), "hold");
        QCOMPARE(verdictWith(Coverage::State::Forbidden), "hold");
        QCOMPARE(verdictWith(Coverage::State::NotInDump), "review");
    }

    void anOldRecordingHoldsWhatLooksLikeAnOperators()
    {
        const Estate estate = m_estate + fixtures::bound(fixtures::claim("shop", "scratch"))
            + fixtures::bound(fixtures::claim("shop", "broker").label("strimzi.io/cluster", "events"));
        const Snapshot snapshot = withGap(snapshotOfEstate(estate), Kind::Custom, Coverage::State::NotInDump);
        QCOMPARE(verdictOf(findingAbout(Rule::OrphanedClaim, "scratch", snapshot)), "review");
        QCOMPARE(verdictOf(findingAbout(Rule::OrphanedClaim, "broker", snapshot)), "hold");
    }

    void thePageKnowsEveryKindThatACheckReads()
    {
        for (const ClaimCase& row : otherOperatorClaimCases() + m_cases.first(1)) {
            const Snapshot whole = snapshotOfEstate(edited(m_estate, row.edit));
            Snapshot snapshot = whole;
            for (const Resource* resource : standardCatalogue().resources()) {
                if (resource->need == Resource::Need::Required
                    && !kindsReadBy(whole.catalogue(), {Rule::OrphanedClaim}).contains(resource->kind))
                    snapshot = withGap(snapshot, resource->kind, Coverage::State::Stale);
            }
            QCOMPARE(findingAbout(Rule::OrphanedClaim, row.claim, snapshot).value().evidence,
                     findingAbout(Rule::OrphanedClaim, row.claim, whole).value().evidence);
        }
    }

    void aTitleFollowsItsAnswer()
    {
        QCOMPARE(titleOf(Check::failed(Check::Id::Grace, {})), "Within the grace period");
        for (int number = 0; number <= int(Check::Id::NotReclaiming); ++number) {
            const auto id = Check::Id(number);
            const QString passed = titleOf(Check::passed(id, {}));
            for (const Check& other : {Check::failed(id, {}), Check::unproven(id, {}), Check::unknown(id, {})})
                QVERIFY2(titleOf(other) != passed, qPrintable(passed));
        }
    }

    void theGracePeriodRunsFromTheMark()
    {
        const Snapshot snapshot = snapshotOfEstate(m_estate);
        QCOMPARE(verdictOf(findingAbout(Rule::OrphanedClaim, retiredClaim, snapshot, {.grace = 2h})), "safe");
        QCOMPARE(verdictOf(findingAbout(Rule::OrphanedClaim, retiredClaim, snapshot, {.grace = 2h + 1s})), "hold");
        QCOMPARE(analyze(snapshot, claimsNow(), {.grace = 2h + 1s}).value("shop")->validUntil, claimsNow() + 1s);
    }

    void offersCarryTheFlagsThatTheyNeed()
    {
        QCOMPARE(offersAfter({}), (QStringList{"delete-claim", "enable-reclaim --release-volume"}));
        QCOMPARE(offersAfter(onCluster("spec.enablePVReclaim", true)), QStringList{"delete-claim"});
        QCOMPARE(offersAfter(onCluster("spec.pvReclaimPolicy", "Delete")).first(), "delete-claim --release-volume");
        QCOMPARE(offersAfter(onClaim("metadata.annotations", QJsonObject())),
                 QStringList{"delete-claim --accept-risk"});
        QCOMPARE(offersAfter(adding(fixtures::tidbOperator("v1.9.0"))),
                 (QStringList{"delete-claim --accept-risk", "enable-reclaim --release-volume --accept-risk"}));
    }

    void healthyClustersGiveNoFinding()
    {
        const Snapshot snapshot = snapshotOfEstate(fixtures::infrastructure() + fixtures::tidbCluster({.tiflash = 2})
                                                   + fixtures::kubeBlocksCluster());
        for (const Rule rule : {Rule::OrphanedClaim, Rule::ReleasedVolume, Rule::StarvedClaim})
            QCOMPARE(findingsOf(rule, snapshot, claimsNow()).size(), 0);
    }
};

TIDEWATCH_TEST(TestOrphanedClaim)
#include "orphaned_claim_test.moc"

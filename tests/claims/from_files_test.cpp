#include "core/operators/catalogue.h"
#include "tests/claims/claim_cases.h"
#include "tests/support/replays.h"
#include "tests/support/suite.h"

using namespace tidewatch;
using namespace tidewatch::testing;

/// Every row of the checklist's table again, from a recording and from a dump.
class TestClaimsFromFiles : public QObject {
    Q_OBJECT

    const Estate m_estate = scaledInEstate();
    const QList<ClaimCase> m_cases = tidbClaimCases() + kubernetesClaimCases() + otherOperatorClaimCases();
    ScratchFiles m_files;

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
        const Estate estate = edited(m_estate, row.edit);
        const Snapshot live = snapshotOfEstate(estate);

        const QString recording = m_files.nextPath();
        ScriptedRecording(recording, estate).finish();
        QCOMPARE(wordingOf(stateOfFiles({{recording}})), wordingOf(live));

        // Without nodes, the objects of some rows would all share a label, as if they had been picked by it.
        const QString dump = m_files.save((fixtures::infrastructure() + estate).bytes());
        const auto verdictIn = [&](const State& state) {
            return verdictOf(findingAbout(Rule::OrphanedClaim, row.claim, state.snapshot));
        };
        // Both argue from absence, which a dump cannot show by itself.
        const bool needsAbsence = row.verdict == "review"_L1 || row.verdict == "safe"_L1;
        QCOMPARE(verdictIn(stateOfFiles({{dump}, fixturesNow()})), needsAbsence ? "hold" : row.verdict);

        // Some rows leave out the pods of a ready StatefulSet, which no word of the user's makes up for.
        const State whole = stateOfFiles({{dump}, fixturesNow(), true});
        const bool lacksPods
            = std::ranges::count(whole.snapshot.gaps(), standardCatalogue().find({}, "Pod"), &Gap::resource) > 0;
        QCOMPARE(verdictIn(whole), row.verdict == "review"_L1 && lacksPods ? "hold" : row.verdict);
    }
};

TIDEWATCH_TEST(TestClaimsFromFiles)
#include "from_files_test.moc"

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
        const Estate withNodes = fixtures::infrastructure() + estate;
        const State dumped = stateOfFiles({{m_files.save(withNodes.bytes())}, fixturesNow()});
        QVERIFY2(!dumped.connection.error, qPrintable(verdictsIn(dumped).join(u' ')));
        // A review argues from absence, which no dump can show.
        const QString expected = row.verdict == "review"_L1 ? "hold" : row.verdict;
        QCOMPARE(verdictOf(findingAbout(Rule::OrphanedClaim, row.claim, dumped.snapshot)), expected);
    }
};

TIDEWATCH_TEST(TestClaimsFromFiles)
#include "from_files_test.moc"

#include "tests/clusters/health_cases.h"
#include "tests/support/replays.h"
#include "tests/support/snapshots.h"
#include "tests/support/suite.h"

namespace tidewatch::testing {

/// Fails when a decoder reads text that a recording does not keep.
class RecordedHealthTest : public QObject {
    Q_OBJECT
private slots:
    void aRecordingSaysTheSame()
    {
        ScratchFiles files;
        for (const HealthCase& row : tidbV1Cases() + tidbV2Cases() + kubeBlocksCases()) {
            const QString recording = files.nextPath();
            ScriptedRecording(recording, row.estate).finish();
            const Snapshot live = snapshotOfEstate(row.estate);
            const QString recorded = wordingOf(stateOfFiles({{recording}}));
            QVERIFY2(recorded == wordingOf(live), qPrintable(row.name + recorded));
        }
    }
};

TIDEWATCH_TEST(RecordedHealthTest)

} // namespace tidewatch::testing

#include "recorded_health_test.moc"

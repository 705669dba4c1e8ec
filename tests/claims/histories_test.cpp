#include "core/actions/planning.h"
#include "core/operators/tidb_v1/records/tidb_cluster.h"
#include "core/rules/claims/checklist.h"
#include "tests/claims/model_mirror.h"
#include "tests/support/snapshots.h"
#include "tests/support/suite.h"

using namespace tidewatch;
using namespace tidewatch::testing;

// TIDEWATCH_HISTORIES sets their number, and TIDEWATCH_FIRST_SEED where they start.
class TestHistories : public QObject {
    Q_OBJECT

    static constexpr int stepsPerHistory = 24;
    static inline const std::array lists{TidbCluster::kind, Kind::StatefulSet, Kind::Pod,
                                         Kind::Claim,       Kind::Volume,      Kind::ForeignClone};

    struct Tally {
        qint64 verdicts = 0;
        qint64 safe = 0;
        qint64 wantedWithoutPod = 0;
        qint64 wantedThoughMarked = 0;
        qint64 caughtByRereading = 0;
        qint64 retired = 0;
    };

    Tally m_tally;
    RuleSettings m_settings;
    QString m_fault;

    QList<Finding> ask(const Snapshot& snapshot, const model::World& world)
    {
        PartReport report;
        findOrphanedClaims({snapshot, model::modelNamespace, model::timeOf(world.minutes()), m_settings, {}}, report);
        m_tally.verdicts += report.findings.size();
        return report.findings;
    }

    void noteFault(const QString& what, const Finding& finding)
    {
        if (m_fault.isEmpty())
            m_fault = (QStringList{what, finding.summary} + finding.evidence).join(u'\n');
    }

    void checkWantedDataIsNotSafe(const Snapshot& snapshot, const model::World& world)
    {
        for (const Finding& finding : ask(snapshot, world)) {
            const bool wanted = world.isWanted(finding.object.uid.toInt());
            m_tally.safe += finding.verdict == Verdict::Safe;
            m_tally.wantedWithoutPod += wanted;
            m_tally.wantedThoughMarked += wanted && finding.detailAs<Leftover>()->standing.retired;
            if (wanted && finding.verdict == Verdict::Safe)
                noteFault("Wanted data was called safe", finding);
        }
    }

    // A watch that lags without a sign can show a past in which the claim was safe. The plan reads again.
    void checkRereadRefuses(const Snapshot& lagging, const Snapshot& fresh, const model::World& world)
    {
        for (const Finding& finding : ask(lagging, world)) {
            if (finding.verdict != Verdict::Safe || !world.isWanted(finding.object.uid.toInt()))
                continue;
            const ActionRequest request{.action = Action::DeleteClaim, .target = finding.object, .releaseVolume = true};
            if (makePlan({request, fresh, ask(fresh, world), model::timeOf(world.minutes()), m_settings}))
                noteFault("A plan would destroy wanted data", finding);
            ++m_tally.caughtByRereading;
        }
    }

    void checkImpairedView(const QList<Snapshot>& past, model::World& world)
    {
        const auto earlier = [&] { return past[world.pick(int(past.size()))]; };
        const Kind kind = lists.at(size_t(world.pick(lists.size())));
        Snapshot view = past.last();
        switch (world.pick(8)) {
        case 0:
            model::showAsItWas(view, kind, {}, Coverage::State::Forbidden);
            return checkWantedDataIsNotSafe(view, world);
        case 1:
            model::showAsItWas(view, kind, earlier(), Coverage::State::Stale);
            return checkWantedDataIsNotSafe(view, world);
        case 2:
            model::showAsItWas(view, kind, earlier(), Coverage::State::Live);
            return checkRereadRefuses(view, past.last(), world);
        case 3:
            view = earlier();
            model::showAsItWas(view, kind, earlier(), Coverage::State::Live);
            return checkRereadRefuses(view, past.last(), world);
        default: break;
        }
    }

    void checkRetiredDataIsSafe(const Snapshot& snapshot, const model::World& world)
    {
        const QList<Finding> findings = ask(snapshot, world);
        for (const auto& [ordinal, disk] : world.objects().disks) {
            if (!world.isRetiredForGood(ordinal))
                continue;
            ++m_tally.retired;
            const auto found = std::ranges::find(findings, QString::number(disk.uid),
                                                 [](const Finding& finding) { return finding.object.uid; });
            if (found == findings.end() || found->verdict != Verdict::Safe)
                noteFault("Retired data did not become safe", found == findings.end() ? Finding{} : *found);
        }
    }

    void play(unsigned seed)
    {
        model::World world(seed);
        model::ModelMirror mirror(world.usesAdvancedSet(), world.pick(2) == 0);
        m_settings.grace = world.pick(2) == 0 ? 0h : 1h;
        QList<Snapshot> past;
        for (int step = 0; step < stepsPerHistory; ++step) {
            world.step();
            mirror.update(world.objects());
            past.append(mirror.snapshot());
            checkWantedDataIsNotSafe(mirror.snapshot(), world);
            checkImpairedView(past, world);
        }
        world.settle();
        mirror.update(world.objects());
        checkWantedDataIsNotSafe(mirror.snapshot(), world);
        checkRetiredDataIsSafe(mirror.snapshot(), world);
    }

private slots:
    void wantedDataIsNeverSafeAndRetiredDataBecomesSo()
    {
        const unsigned count = qEnvironmentVariable("TIDEWATCH_HISTORIES", "1000").toUInt();
        const unsigned first = qEnvironmentVariable("TIDEWATCH_FIRST_SEED", "1").toUInt();
        for (unsigned seed = first; seed < first + count; ++seed) {
            play(seed);
            QVERIFY2(m_fault.isEmpty(), qPrintable(u"Seed %1: %2"_s.arg(seed).arg(m_fault)));
        }
        qInfo("%u histories, %lld verdicts: %lld safe, %lld on wanted data (%lld of it marked), %lld caught only by "
              "the re-read; %lld retired PVCs became safe",
              count, m_tally.verdicts, m_tally.safe, m_tally.wantedWithoutPod, m_tally.wantedThoughMarked,
              m_tally.caughtByRereading, m_tally.retired);
        // A model that never reached these would prove nothing.
        if (count >= 1000)
            QVERIFY(m_tally.safe > 0 && m_tally.wantedThoughMarked > 0 && m_tally.caughtByRereading > 0
                    && m_tally.retired > 0);
    }
};

TIDEWATCH_TEST(TestHistories)
#include "histories_test.moc"

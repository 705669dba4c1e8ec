#include "tests/real/take.h"
#include "tests/support/suite.h"

#include <QRandomGenerator>
#include <QSet>

#include <utility>

namespace tidewatch::testing {
namespace {

using fixtures::Manifest;

/// Random changes to cluster shop/db under the real operator, with PD as the witness of which disks are wanted.
class RandomSteps {
public:
    RandomSteps(Take& take, quint32 seed)
        : m_take(take)
        , m_cluster(sandbox::stageTidb(take.sandbox(), {.tikv = 4, .tidb = 1}))
        , m_random(seed)
    {
    }

    void step()
    {
        const int choice = m_random.bounded(20);
        if (choice < 5) {
            m_take.change(m_cluster, "spec.tikv.replicas", m_random.bounded(3, 7));
        } else if (choice < 7) {
            m_take.change(m_cluster, "spec.pd.replicas", m_random.bounded(3, 6));
        } else if (choice < 8) {
            m_take.change(m_cluster, "spec.paused", true);
        } else if (choice < 12) {
            m_take.change(m_cluster, "spec.paused", false);
        } else if (choice < 13) {
            sandbox::Runner& tidbOperator = m_take.sandbox().standIn("tidb-operator");
            tidbOperator.pause();
            check();
            tidbOperator.resume();
        } else if (choice < 15) {
            crashOrRecover();
        } else if (choice < 16) {
            m_take.change(m_cluster, "spec.tikv.recoverFailover", m_random.bounded(3) > 0);
        } else if (choice < 17) {
            m_take.api().remove(randomStorePod());
        }
        check();
        QTest::qWait(m_random.bounded(2000));
        check();
    }

    int verdicts = 0;
    QSet<QString> safeClaims;
    QSet<QString> failedStores;

private:
    Manifest randomStorePod()
    {
        const QList<Manifest> pods
            = sandbox::matching(m_take.api().list("Pod", "shop"), fixtures::tidbLabels(m_cluster, "tikv"));
        return pods.at(m_random.bounded(int(pods.size())));
    }

    // The operator may take the pod away meanwhile, so neither write has to succeed.
    void crashOrRecover()
    {
        if (!m_crashed.isEmpty()) {
            m_take.api().remove(std::exchange(m_crashed, {}));
        } else if (const Manifest pod = randomStorePod(); sandbox::isReady(pod)) {
            m_take.api().patchStatus(pod, fixtures::asUnready(pod).map("status"));
            m_crashed = pod;
        }
    }

    // It is without a leader now and then, while members come and go.
    Manifest askPd(const QString& topic) const
    {
        sandbox::Reply reply;
        sandbox::await("PD's " + topic, [&] { return (reply = m_take.askPd(m_cluster, topic)).ok(); });
        return reply.object;
    }

    // A disk that is given up is never wanted again, so one that PD wants after the scan was wanted during it.
    void check()
    {
        const Manifest report = m_take.scan().json();
        require(report.flag("complete"), "a complete scan");
        QStringList wantedDisks;
        for (const Manifest& store : askPd("stores").items("stores"))
            wantedDisks << store.text("store.deploy_path");
        QStringList wantedClaims;
        for (const Manifest& volume : m_take.api().list("PersistentVolume")) {
            if (wantedDisks.contains(volume.uid()))
                wantedClaims << volume.text("spec.claimRef.uid");
        }
        require(wantedClaims.size() == wantedDisks.size(), "a PVC for each of PD's stores");
        for (const Manifest& member : askPd("members").items("members"))
            wantedClaims << m_take.api().get("PersistentVolumeClaim", "shop", "pd-" + member.text("name")).uid();

        for (const Manifest& finding : report.items("findings")) {
            verdicts += finding.text("rule") == "orphaned-claim" ? 1 : 0;
            if (finding.text("verdict") != "safe")
                continue;
            safeClaims.insert(finding.text("object.uid"));
            require(!wantedClaims.contains(finding.text("object.uid")), "no wanted PVC to be safe: " + finding.bytes());
        }
        for (const QString& store : m_take.api().get(m_cluster).map("status.tikv.failureStores").keys())
            failedStores.insert(store);
    }

    Take& m_take;
    Manifest m_cluster;
    Manifest m_crashed;
    QRandomGenerator m_random;
};

} // namespace

class RealRandomStepsTest : public QObject {
    Q_OBJECT

private slots:
    void noWantedClaimIsEverSafe_data()
    {
        QTest::addColumn<quint32>("seed");
        for (quint32 seed = 1; seed <= 4; ++seed)
            QTest::addRow("seed %u", seed) << seed;
    }

    void noWantedClaimIsEverSafe()
    {
        QFETCH(quint32, seed);
        TIDEWATCH_REQUIRE_RELEASE("tidb-operator-1.6");
        const auto scenario = [&](Take& take) {
            take.sandbox().create(fixtures::infrastructure()).orThrow();
            take.setFlags({"--grace", "0"});
            RandomSteps history(take, seed);
            for (int step = 0; step < 50; ++step)
                history.step();
            qInfo("%d verdicts on unused PVCs, %lld PVCs safe, %lld stores failed over", history.verdicts,
                  qint64(history.safeClaims.size()), qint64(history.failedStores.size()));
            require(!history.safeClaims.isEmpty(), "some retired PVC to become safe");
        };
        TIDEWATCH_VERIFY_OK(Take::play(
            {.standIns = sandbox::withNodes({"tidb-operator"}), .period = 2s, .realVersions = {"tidb-operator-1.6"}},
            scenario));
    }
};

TIDEWATCH_TEST(RealRandomStepsTest)

} // namespace tidewatch::testing

#include "random_steps_test.moc"

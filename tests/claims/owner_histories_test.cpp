#include "core/actions/planning.h"
#include "core/operators/kubeblocks/records/kubeblocks.h"
#include "core/operators/tidb_v2/records/tidb_v2.h"
#include "tests/claims/estates.h"
#include "tests/fixtures/tidb_v2.h"
#include "tests/support/suite.h"

#include <algorithm>
#include <array>
#include <random>

using namespace tidewatch;
using namespace tidewatch::testing;

namespace {

enum class Owner { TidbV2, KubeBlocks, Unknown };

/// One member of a database under another operator than TiDB Operator v1, and the disks that it has had. It knows
/// what the rules cannot see: whose data is still wanted.
class Member {
public:
    explicit Member(unsigned seed)
        : m_random(seed)
        , m_owner(Owner(seed % 3))
    {
    }

    int pick(int count) { return int(m_random() % unsigned(count)); }

    void step()
    {
        Disk& any = m_disks[pick(int(m_disks.size()))];
        switch (pick(12)) {
        case 0:
        case 1:
        case 2: m_running = !m_running; break;
        case 3:
        case 4: // deleted by mistake
            m_running = m_disks.last().claimed = false;
            break;
        case 5: // the operator makes it again, empty
            if (m_exists && !m_disks.last().claimed)
                m_disks.append(Disk());
            break;
        case 6:
        case 7: any.twinned = !any.twinned; break;
        case 8: any.rebuilding = m_owner == Owner::KubeBlocks && !any.claimed && !any.rebuilding; break;
        case 9: // CloudNativePG's plugin deletes the database's resource too
            m_hibernated |= m_owner == Owner::Unknown && m_exists && m_disks.last().claimed;
            m_exists &= !m_hibernated;
            break;
        case 10: m_exists = false; break;
        default: break;
        }
    }

    qsizetype disks() const { return m_disks.size(); }
    bool isClaimed(qsizetype index) const { return m_disks[index].claimed; }
    bool isWanted(qsizetype index) const
    {
        const Disk& disk = m_disks[index];
        return m_exists || disk.twinned || disk.rebuilding || (m_hibernated && disk.claimed);
    }

    ObjectRef refOf(qsizetype index) const
    {
        return isClaimed(index) ? ObjectRef{claimKind, "shop", database().claim.name()}
                                : ObjectRef{volumeKind, {}, u"disk-%1"_s.arg(index)};
    }

    Estate estate() const
    {
        Estate estate = m_exists ? database().resources : Estate();
        if (m_exists && m_running && m_disks.last().claimed)
            estate += fixtures::pod("shop", database().pod, {database().claim.name()});
        for (qsizetype index = 0; index < m_disks.size(); ++index) {
            const Disk& disk = m_disks[index];
            const QString name = u"disk-%1"_s.arg(index);
            Manifest claim = Manifest(database().claim).set("metadata.uid", name);
            if (m_hibernated)
                claim.annotate("cnpg.io/hibernateClusterManifest", "{}");
            Manifest volume = fixtures::volume(name);
            if (disk.rebuilding)
                volume.annotate("operations.kubeblocks.io/source-reclaim-policy", "Delete");
            estate += edited(fixtures::bound(claim, volume), disk.claimed ? EstateEdit() : deletingClaim(claim.name()));
            if (disk.twinned)
                estate += fixtures::volume("twin-" + name).set("spec.csi", volume.at("spec.csi"));
        }
        return estate;
    }

private:
    struct Disk {
        bool claimed = true;
        bool twinned = false;
        bool rebuilding = false;
    };
    struct Database {
        Estate resources;
        Manifest claim;
        QString pod;
    };

    static Database takeApart(Estate estate)
    {
        const Manifest claim = estate.all(claimKind).first().remove("metadata.ownerReferences");
        const QString pod = estate.all("Pod").first().name();
        return {estate.removeAll(claimKind).removeAll(volumeKind).removeAll("Pod"), claim, pod};
    }

    const Database& database() const
    {
        static const std::array all{takeApart(fixtures::tidbV2Cluster({.groups = {{"TiKV", "store", 1, "100Gi"}}})),
                                    takeApart(fixtures::kubeBlocksCluster({.components = {{.name = "mysql"}}})),
                                    Database{Manifest("postgresql.cnpg.io/v1", "Cluster", "shop", "ledger"),
                                             fixtures::claim("shop", "ledger-1").label("cnpg.io/cluster", "ledger"),
                                             "ledger-1"}};
        return all.at(size_t(m_owner));
    }

    std::mt19937 m_random;
    Owner m_owner;
    QList<Disk> m_disks{Disk()};
    bool m_exists = true;
    bool m_running = true;
    bool m_hibernated = false;
};

} // namespace

// TIDEWATCH_HISTORIES sets their number.
class TestOwnerHistories : public QObject {
    Q_OBJECT

    static Result<Plan> destruction(const Member& member, qsizetype disk, PlanInput input)
    {
        input.request = {.action = member.isClaimed(disk) ? Action::DeleteClaim : Action::ReleaseVolume,
                         .target = member.refOf(disk),
                         .releaseVolume = true,
                         .acceptRisk = true};
        return makePlan(input);
    }

private slots:
    void noFlagDestroysWantedDataAndAbandonedDataCanGo()
    {
        static const std::array lists{Kind::Custom, TidbV2Instance::kind, KubeBlocksCluster::kind, Kind::Pod,
                                      Kind::Claim};
        const unsigned count = qEnvironmentVariable("TIDEWATCH_HISTORIES", "150").toUInt();
        int refused = 0;
        int planned = 0;
        for (unsigned seed = 0; seed < count; ++seed) {
            Member member(seed);
            for (int step = 0; step < 12; ++step) {
                member.step();
                const Snapshot whole = snapshotOfEstate(member.estate());
                const bool impaired = member.pick(3) == 0;
                const PlanInput input = planInputOf(
                    {}, impaired ? withGap(whole, lists.at(size_t(member.pick(lists.size())))) : whole, claimsNow());
                for (qsizetype disk = 0; disk < member.disks(); ++disk) {
                    const Result<Plan> plan = destruction(member, disk, input);
                    const QString story = u"Seed %1, step %2, disk %3: %4"_s.arg(seed).arg(step).arg(disk).arg(
                        plan ? plan->title : plan.error().detail);
                    if (member.isWanted(disk)) {
                        QVERIFY2(!plan, qPrintable(story));
                        ++refused;
                    } else if (!impaired) {
                        QVERIFY2(plan && !plan->steps.isEmpty(), qPrintable(story));
                        ++planned;
                    }
                }
            }
        }
        qInfo("%u histories: %d plans on wanted data refused, %d on abandoned data made", count, refused, planned);
        QVERIFY(refused > 0 && planned > 0);
    }
};

TIDEWATCH_TEST(TestOwnerHistories)
#include "owner_histories_test.moc"

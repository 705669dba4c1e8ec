#include "core/operators/common/tidb_runbook.h"

#include "core/domain/kubectl.h"

#include <QMap>

#include <algorithm>

namespace tidewatch::health {
namespace {

using Cure = KnownMessage::Cure;

constexpr char bringPdBack[]
    = "Check that PD has a quorum, then the TLS Secrets and the network policies between the two.";
constexpr char damagedStore[] = "Repair no file by hand, and check the node's disk for errors.";

const QList<KnownMessage> tikvMessages{
    {"cluster ID mismatch", Verdict::Crashing, "its disk belongs to another cluster than the PD that it reaches",
     "Keep the disk. Either it is left from an older cluster, or PD was rebuilt empty: compare the ID with that of the "
     "other stores to see which is right. A rebuilt PD needs pd-recover."},
    {"duplicated store address", Verdict::Crashing,
     "its disk is empty, while PD still has its old store at the same address",
     "If its old PV still exists, bind the PVC to that again.", Cure::Replacement},
    {"store is tombstone", Verdict::Crashing, "its disk is that of a store which has been removed",
     "PD never takes a removed store back, so it needs an empty disk.", Cure::Replacement},
    {"version should compatible with", Verdict::Config, "its version is older than the cluster's",
     "Restore the version that the cluster ran. TiKV cannot be downgraded."},
    {"invalid configuration", Verdict::Config, "TiKV refuses a setting in its configuration",
     "Revert the setting that the line names, in the cluster's TiKV config."},
    {"invalid auto generated configuration", Verdict::Config, "TiKV cannot parse its configuration",
     "Correct the cluster's TiKV config at the place that the line names."},
    {"file descriptors is too small", Verdict::Config, "its limit of open files is too low",
     "Raise the nofile limit of the node's container runtime."},
    {"maybe another instance", Verdict::Crashing, "its data directory or port is in use",
     "Find the other process on its node, and stop that. Do not delete the lock file."},
    {"panic_mark_file", Verdict::Crashing, "it met corrupt data earlier, and refuses to start",
     "Keep the mark file: without it the store would serve damaged data.", Cure::Replacement},
    {"Corruption:", Verdict::Crashing, "its data files are damaged", damagedStore, Cure::Replacement},
    {"is out of range [last_index", Verdict::Crashing, "it has lost a part of its Raft log", damagedStore,
     Cure::Replacement},
};

const QList<KnownMessage> pdMessages{
    {"missing data or join a duplicated pd", Verdict::Crashing,
     "its disk is empty, while PD still lists it as a member",
     "If its old PV still exists, bind the PVC to that again.", Cure::Replacement},
    {"has not joined successfully", Verdict::Crashing, "a PD member that was added and never started blocks every join",
     "Find the member without a name with \"member\" in pd-ctl, and remove it with \"member delete id\"."},
    {"cluster ID mismatch", Verdict::Crashing, "it belongs to another PD cluster than its peers",
     "Keep the members whose cluster ID the stores know, and delete no PVC until you know which those are."},
    {"permanently removed from the cluster", Verdict::Crashing, "its disk is that of a member which has been removed",
     "A removed member cannot rejoin, so it needs an empty disk.", Cure::Replacement},
    {"database space exceeded", Verdict::Crashing, "PD's etcd has reached its quota",
     "Compact and defragment PD's etcd, then disarm its alarm. A larger disk does not help."},
    {"waiting for discovery service", Verdict::Crashing, "it waits for the discovery service",
     "Check that the discovery pod runs, and that every PD pod does: a new cluster starts only when all have asked."},
};

const QList<KnownMessage> tidbMessages{
    {"failed to get cluster id", Verdict::Crashing, "it cannot reach PD", bringPdBack, Cure::Elsewhere},
    {"check bootstrapped failed", Verdict::Crashing, "it cannot reach the stores", "Bring PD and TiKV back first.",
     Cure::Elsewhere},
};

const QList<KnownMessage> tiflashMessages{
    {"Memory limit exceeded", Verdict::OutOfMemory, "it is over its memory limit", "Give TiFlash more memory."},
};

const QList<KnownMessage> startScriptMessages{
    {"waiting for pd cluster ready timeout", Verdict::Crashing, "its own name does not resolve",
     "Check the cluster's DNS, the headless peer Service, and clusterDomain."},
    {"entering debug mode", Verdict::Config, "it is in debug mode, in which no server starts",
     "Remove the pod's annotation runmode: debug, and restart its container."},
};

} // namespace

QList<KnownMessage> TidbRunbook::knownMessages(const ComponentSummary& component) const
{
    // TiFlash embeds TiKV.
    static const QMap<QString, QList<KnownMessage>> own{
        {"tikv", tikvMessages}, {"pd", pdMessages}, {"tiflash", tiflashMessages + tikvMessages}};
    return own.value(component.name) + tidbMessages + startScriptMessages;
}

QString TidbRunbook::errorLogOf(const QString& container) const
{
    return container == "tiflash"_L1 ? u"errorlog"_s : QString();
}

QString pdCtl(const ClusterSummary& cluster, bool tls, const QStringList& words, const QString& except)
{
    QStringList line{u"/pd-ctl"_s};
    if (tls)
        line += QStringList{"-u",     "https://127.0.0.1:2379",  "--cacert", "/var/lib/pd-tls/ca.crt",
                            "--cert", "/var/lib/pd-tls/tls.crt", "--key",    "/var/lib/pd-tls/tls.key"};
    QString pod = u"PD-POD"_s; // a cluster that joins another has none of its own
    for (const ComponentSummary& component : cluster.components) {
        const auto serving = std::ranges::find_if(component.members, [&](const MemberSummary& member) {
            return member.up && member.pod && member.name != except;
        });
        if (component.name == "pd"_L1 && serving != component.members.end())
            pod = serving->name;
    }
    return kubectl(cluster.object.ns, QStringList{"exec", pod, "-c", "pd", "--"} + line + words);
}

QList<ManualStep> stepsToResignPd(const Post& post, bool tls)
{
    if (post.component.name != "pd"_L1 || !post.member.leads)
        return {};
    return {{u"%1 leads PD. Let another member take over."_s.arg(post.member.name),
             pdCtl(post.cluster, tls, {"member", "leader", "resign"})}};
}

} // namespace tidewatch::health

#include "core/domain/runbook.h"
#include "core/base/lists.h"

#include "core/domain/kubectl.h"
#include "core/operators/cloudnative_pg/operator.h"

namespace tidewatch::cloudnative_pg {
namespace {

class PostgresRunbook : public Runbook {
public:
    QList<KnownMessage> knownMessages(const ComponentSummary&) const override
    {
        using enum KnownMessage::Cure;
        constexpr const char* fullDisk = "Raise the request of the full PVC itself, and then the size in the Cluster: "
                                         "the operator grows no PVC in this state. Delete no WAL file.";
        constexpr const char* recopy = "It has to be copied from the primary again.";
        return {
            {"low-disk space condition", Verdict::DiskFull, "its disk has no room for more WAL", fullDisk},
            {"no free disk space for WALs", Verdict::DiskFull, "its disk has no room for more WAL", fullDisk},
            {"has already been removed", Verdict::Crashing, "the WAL that it needs to catch up is gone", recopy,
             Replacement},
            {"is not a child of this server's history", Verdict::Crashing, "its data has diverged from the primary's",
             recopy, Replacement},
            {"database files are incompatible with server", Verdict::Config,
             "its data is of another major version of PostgreSQL",
             "Set the Cluster's image back to the version that wrote the data."},
        };
    }

    // The primary's disk may hold commits that no replica has.
    QList<ManualStep> replacementSteps(const Snapshot&, const Post& post) const override
    {
        const ObjectRef& cluster = post.cluster.object;
        if (post.member.leads)
            return {
                {u"Delete nothing while %1 is the primary. Wait until the operator has failed over, and look again."_s
                     .arg(post.member.name),
                 kubectl(cluster.ns, {"get", "clusters.postgresql.cnpg.io", cluster.name})}};
        const QStringList claims
            = textsOf(post.member.claims, [](const MemberClaim& claim) { return claim.object.name; });
        return stepsToDiscardDisks(cluster.ns, post.member.name, claims)
            << ManualStep{u"The operator then copies a new replica from the primary."_s};
    }

    QList<ManualStep> stepsBeforeDrain(const Snapshot&, const Post& post) const override
    {
        if (!post.member.leads)
            return {};
        return {
            {u"Cordon the node, and wait until the operator has moved the primary from %1 to a replica on another node. Its budget holds the drain until then."_s
                 .arg(post.member.name),
             kubectl({}, {"cordon", post.member.node})}};
    }
};

} // namespace

const Runbook* CloudNativePgOperator::runbook() const
{
    static const PostgresRunbook runbook;
    return &runbook;
}

} // namespace tidewatch::cloudnative_pg

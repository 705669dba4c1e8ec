#include "core/rules/inquiry.h"

#include "core/base/lists.h"
#include "core/domain/cluster_summary.h"
#include "core/domain/disk_use.h"
#include "core/domain/operator.h"
#include "core/domain/standing.h"
#include "core/mirror/records/claim.h"
#include "core/mirror/records/pod.h"
#include "core/rules/claims/leftover.h"
#include "core/rules/clusters/membership.h"
#include "core/sources/kubelet.h"

namespace tidewatch {
namespace {

QList<const Pod*> podsMeantBy(const Snapshot& snapshot, const QString& ns, const ObjectRef& object)
{
    if (object.kind == "PersistentVolumeClaim"_L1)
        return snapshot.lookUp<Pod>(ns, Index::ClaimName, object.name);
    if (object.kind == "Node"_L1)
        return allWhere(snapshot.all<Pod>(ns), [&](const Pod* pod) { return pod->node == object.name; });
    const Pod* pod = object.kind == "Pod"_L1 ? snapshot.find<Pod>(ns, object.name) : nullptr;
    return pod ? QList{pod} : QList<const Pod*>();
}

/// What is left of a member is in no summary.
QString formerDatabaseOf(const Snapshot& snapshot, const QString& ns, const ObjectRef& object)
{
    // A fix may name a volume by the claim that it has lost.
    const Volume* volume = object.ns.isEmpty() ? snapshot.find<Volume>(object) : nullptr;
    const Claim* claim = snapshot.find<Claim>(object);
    if (!claim && object.kind == "PersistentVolumeClaim"_L1)
        volume = volumeLeftBy(snapshot, object);
    std::optional<Standing> standing;
    if (claim)
        standing = askOperators(&Operator::claimStanding, snapshot, *claim);
    else if (volume && volume->homeNamespace() == ns)
        standing = askOperators(&Operator::volumeStanding, snapshot, *volume);
    return standing ? standing->cluster : QString();
}

struct Subjects {
    QSet<qsizetype> databases; ///< places in the report's clusters
    QList<const Pod*> pods;
};

/// The objects' databases, and the pods that the objects themselves mean.
Subjects subjectsOf(const QList<ObjectRef>& objects, const Snapshot& snapshot, const QString& ns,
                    const PartReport& report, const Membership& membership)
{
    Subjects subjects;
    for (const ObjectRef& object : objects) {
        for (const Pod* pod : podsMeantBy(snapshot, ns, object)) {
            subjects.pods.append(pod);
            subjects.databases.insert(membership.indexOf(pod->ref()));
        }
        const qsizetype index = membership.indexOf(object);
        subjects.databases.insert(index);
        const QString former = index < 0 ? formerDatabaseOf(snapshot, ns, object) : QString();
        for (qsizetype place = 0; !former.isEmpty() && place < report.clusters.size(); ++place) {
            if (report.clusters[place]->object.name == former)
                subjects.databases.insert(place);
        }
    }
    return subjects;
}

Subjects withMembers(Subjects subjects, const Snapshot& snapshot, const QString& ns, const Membership& membership)
{
    if (subjects.databases.isEmpty())
        return subjects;
    for (const Pod* pod : snapshot.all<Pod>(ns)) {
        if (const qsizetype index = membership.indexOf(pod->ref()); index >= 0 && subjects.databases.contains(index))
            subjects.pods.append(pod);
    }
    return subjects;
}

bool mountsAClaim(const Pod& pod)
{
    return !pod.node.isEmpty() && !pod.hasFinished()
        && std::ranges::any_of(pod.volumes, [](const PodVolume& volume) { return !volume.claimName.isEmpty(); });
}

} // namespace

QList<Question> deepQuestions(const Snapshot& snapshot, const QString& ns, const PartReport& report,
                              const Inquiry& inquiry)
{
    const bool everything = inquiry.depth == Depth::Everything;
    QList<ObjectRef> objects = inquiry.inSight;
    objects.removeIf([&](const ObjectRef& object) { return !object.ns.isEmpty() && object.ns != ns; });
    QList<ObjectRef> leftovers;
    for (const Finding& finding : inquiry.depth == Depth::Findings ? report.findings : QList<Finding>()) {
        const bool isLeftover = finding.rule == Rule::OrphanedClaim || finding.rule == Rule::ReleasedVolume;
        (isLeftover ? leftovers : objects).append(finding.object);
    }
    if (objects.isEmpty() && leftovers.isEmpty() && !everything)
        return {};
    Subjects subjects;
    // Leftovers lie for months beside healthy databases, and of those only a veto is wanted.
    QSet<qsizetype> withLeftovers;
    if (everything) {
        subjects.pods = snapshot.all<Pod>(ns);
    } else {
        const Membership membership(snapshot, report);
        subjects = withMembers(subjectsOf(objects, snapshot, ns, report, membership), snapshot, ns, membership);
        withLeftovers = subjectsOf(leftovers, snapshot, ns, report, membership).databases;
    }

    QList<Question> questions;
    for (qsizetype place = 0; place < report.clusters.size(); ++place) {
        const ClusterSummary& database = *report.clusters[place];
        const bool inQuestion = everything || subjects.databases.contains(place);
        if (database.health == Health::Suspended || !(inQuestion || withLeftovers.contains(place)))
            continue;
        for (const Operator* candidate : snapshot.catalogue().operators()) {
            for (Question& question : candidate->questions(snapshot, database.object, inquiry.prometheus)) {
                question.seldom = !inQuestion;
                if (inQuestion || question.key.source->guardsClaims)
                    questions.append(std::move(question));
            }
        }
    }
    QSet<QString> nodes;
    for (const Pod* pod : subjects.pods) {
        if (mountsAClaim(*pod))
            nodes.insert(pod->node);
    }
    for (const QString& node : std::as_const(nodes))
        questions.append(KubeletOf{node, ns}.question(snapshot));
    if (inquiry.prometheus && !nodes.isEmpty())
        questions += pastUseQuestions(ns, *inquiry.prometheus);
    return questions;
}

} // namespace tidewatch

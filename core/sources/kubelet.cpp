#include "core/sources/kubelet.h"

#include "core/mirror/records/node.h"
#include "core/sources/json_answers.h"

namespace tidewatch {
namespace {

/// By namespace and claim.
using MountedDisks = QHash<std::pair<QString, QString>, DiskUse>;

/// Any number may be absent, but of a used and a free part either gives the other.
std::optional<DiskUse::Inodes> sharesOf(const JsonView& total, const JsonView& used, const JsonView& free)
{
    const qint64 all = total.integer();
    const qint64 taken = used.integer(-1);
    const qint64 left = free.integer(-1);
    if (all <= 0 || (taken < 0 && left < 0) || left > all || (left < 0 && taken > all))
        return std::nullopt;
    return DiskUse::Inodes{all, taken < 0 ? all - left : taken, left < 0 ? all - taken : left};
}

MountedDisks mountedDisksIn(const JsonView& summary)
{
    MountedDisks disks;
    for (const JsonView& pod : summary["pods"].items()) {
        for (const JsonView& volume : pod["volume"].items()) {
            const JsonView claim = volume["pvcRef"];
            const auto bytes = sharesOf(volume["capacityBytes"], volume["usedBytes"], volume["availableBytes"]);
            if (!claim || !bytes)
                continue;
            disks.insert({claim["namespace"].text(), claim["name"].text()},
                         {u"kubelet"_s, volume["time"].time().value_or(Time()), bytes->total, bytes->used, bytes->free,
                          sharesOf(volume["inodes"], volume["inodesUsed"], volume["inodesFree"])});
        }
    }
    return disks;
}

QByteArray redactSummary(const QByteArray& body, const Masker& masker)
{
    return keepingOnly(
        body,
        "pods volume pvcRef name namespace time capacityBytes usedBytes availableBytes inodes inodesUsed inodesFree",
        masker);
}

constexpr Source kubeletSummaries{.name = "kubelet-summary",
                                  .title = "The kubelet",
                                  .period = 30s,
                                  .deadline = 5s,
                                  .largest = qsizetype(8) << 20,
                                  .right = "get nodes/proxy (ClusterRole tidewatch-kubelets)",
                                  .redact = redactSummary,
                                  .acrossNamespaces = true};

TypedKey<MountedDisks> keyOfSummary(const KubeletOf& kubelet)
{
    return {{&kubeletSummaries, kubelet.ns, kubelet.node}};
}

} // namespace

Question KubeletOf::question(const Snapshot& snapshot) const
{
    const ObjectRef ref{.kind = u"Node"_s, .name = node};
    const Node* known = snapshot.find<Node>({}, node);
    const Question::Request request = known && !known->ready
        ? Error{.kind = Error::Kind::Refused, .detail = u"the node is not Ready"_s}
        : relayed("nodes", ref, u"/proxy/stats/summary"_s);
    return keyOfSummary(*this).question(
        ref, request, [](const QByteArray& body) { return decodeAnswer<MountedDisks>(body, "pods", mountedDisksIn); });
}

std::optional<DiskUse> KubeletOf::useOf(const Snapshot& snapshot, const QString& claim) const
{
    const Answer<MountedDisks> disks = keyOfSummary(*this).in(snapshot);
    if (!disks || !disks->contains({ns, claim}))
        return std::nullopt;
    DiskUse use = disks->value({ns, claim});
    use.time = use.time == Time() ? disks.time : std::min(use.time, disks.time);
    return use;
}

} // namespace tidewatch

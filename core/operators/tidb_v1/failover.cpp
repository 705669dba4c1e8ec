#include "core/operators/tidb_v1/failover.h"

#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/domain/cluster_summary.h"
#include "core/rules/clusters/causes.h"

#include <algorithm>

namespace tidewatch::tidb_v1 {
namespace {

/// From Disconnected to Down, with PD's default `max-store-down-time`.
constexpr Duration untilDown = 30min - 20s;

/// What the operator does, or is about to do, about the failed members of one component.
class FailoverReader {
public:
    FailoverReader(const RuleInput& input, const TidbCluster& cluster, const TidbComponent& component,
                   const ComponentSummary& summary)
        : m_input(input)
        , m_cluster(cluster)
        , m_component(component)
        , m_summary(summary)
        , m_isPd(component.type == TidbComponent::Type::Pd)
    {
    }

    std::optional<Finding> coming() const
    {
        if (std::ranges::all_of(m_component.members, &TidbComponent::Member::healthy) || !canFailOver())
            return std::nullopt;
        const Duration period
            = parseDuration(operatorFlag(m_input.snapshot, m_cluster, m_component.name() + "-failover-period"))
                  .value_or(5min);
        const TidbComponent::Member* first = nullptr;
        std::optional<Time> due;
        for (const TidbComponent::Member& entry : m_component.members) {
            if (const std::optional<Time> its = dueFor(entry, period); its && (!due || its < due))
                std::tie(first, due) = std::pair(&entry, its);
        }
        // An operator that is long past its time has settings that cannot be seen from here.
        if (!due || m_input.now > *due + 10min)
            return std::nullopt;
        return comingFinding(*first, *due);
    }

    std::optional<Finding> made() const
    {
        if (m_component.failures.isEmpty())
            return std::nullopt;
        const QStringList failed = textsOf(m_component.failures, &TidbComponent::Failure::pod);
        const QStringList extra = extraPods(m_input.snapshot, m_cluster, m_component);
        const std::optional<QString> absence = whyNotBack(m_input.snapshot, m_cluster, m_component);
        Finding finding = findingOn(failed);
        if (!absence && !endsUnaided(m_component) && !statusDoubt(m_input.snapshot, m_cluster, m_component))
            describeRecoverable(finding, failed, extra);
        else
            describeActive(finding, failed, extra, absence);
        for (const MemberSummary& member : m_summary.members) {
            if (extra.contains(member.name) && member.state != MemberState::Serving)
                finding.evidence.append(u"The extra member does not help yet: %1."_s.arg(member.reason));
        }
        if (m_component.failures.size() >= m_component.maxFailoverCount)
            finding.evidence.append(
                u"That is all that maxFailoverCount allows: no further failure gets a pod, and no event says so."_s);
        return finding;
    }

private:
    bool canFailOver() const
    {
        const QString automatic = operatorFlag(m_input.snapshot, m_cluster, u"auto-failover"_s).toLower();
        return !m_cluster.paused && !QStringList{"false", "f", "0"}.contains(automatic)
            && m_component.failures.size() < m_component.maxFailoverCount
            && m_component.podsSeen == wantedReplicas(m_component) && (!m_isPd || m_summary.health != Health::Down)
            && !statusDoubt(m_input.snapshot, m_cluster, m_component);
    }

    std::optional<Time> dueFor(const TidbComponent::Member& entry, Duration period) const
    {
        const MemberSummary* member = entry.healthy ? nullptr : m_summary.member(entry.pod);
        if (!member || !entry.since
            || std::ranges::count(m_component.failures, entry.pod, &TidbComponent::Failure::pod) > 0)
            return std::nullopt;
        const bool ofTidb = m_component.type == TidbComponent::Type::TiDb;
        if (ofTidb ? member->node.isEmpty() : extraPods(m_input.snapshot, m_cluster, m_component).contains(entry.pod))
            return std::nullopt;
        const Duration absent = m_input.now - *entry.since;
        // Any restart starts the countdown. A rolling change excuses one, but a PD member would lose its disk by it.
        const bool alarming = member->state == MemberState::Away
            ? absent >= 1min
            : m_isPd && member->state == MemberState::Restarting && absent >= 3min;
        if (entry.state == "Down"_L1)
            return *entry.since + period;
        if (!alarming || (m_component.hasStores() && entry.state != "Disconnected"_L1))
            return std::nullopt;
        return *entry.since + period + (m_component.hasStores() ? untilDown : Duration());
    }

    Finding findingOn(const QStringList& pods) const
    {
        Finding finding{.rule = Rule::Failover,
                        .verdict = Verdict::Active,
                        .severity = Severity::Warning,
                        .object = m_cluster.ref()};
        for (const QString& pod : pods) {
            if (const MemberSummary* member = m_summary.member(pod); member && member->pod)
                finding.related.append(*member->pod);
        }
        return finding;
    }

    Finding comingFinding(const TidbComponent::Member& entry, Time due) const
    {
        const Duration left = due - m_input.now;
        const bool estimated = entry.state == "Disconnected"_L1;
        const QString when
            = left < 1min ? u"at any moment"_s : (estimated ? u"in about "_s : u"in "_s) + describeDuration(left);
        Finding finding = findingOn({entry.pod});
        finding.verdict = Verdict::Coming;
        finding.summary = u"The operator fails over from %1 of database %2 %3, and %4."_s.arg(
            entry.pod, m_cluster.name, when,
            m_isPd ? u"deletes that member with its PVCs"_s : u"adds a %1 pod"_s.arg(m_component.title()));
        finding.evidence = {u"%1 has been %2 since %3, so the operator acts at %4."_s.arg(
            m_component.hasStores() ? u"Store "_s + entry.id : entry.pod,
            m_component.hasStores() ? entry.state : u"unhealthy"_s, formatTime(entry.since.value_or(Time())),
            formatTime(due))};
        if (estimated)
            finding.evidence.append(u"That takes PD's max-store-down-time to be the default, 30 minutes."_s);
        if (m_component.hasStores() && !m_component.recoversAlways)
            finding.evidence.append(
                u"The extra store gets its share of the data, and stays until someone ends the failover."_s);
        if (m_cluster.annotations.value(u"app.kubernetes.io/auto-failure-recovery"_s) == "true"_L1
            && operatorFlag(m_input.snapshot, m_cluster, u"detect-node-failure"_s) == "true"_L1)
            finding.evidence.append(
                u"Automatic failure recovery is on: if the node is down, the operator also force-deletes the pod, and later its store and PVCs."_s);
        finding.advice = u"Bring %1 back before then, or let the operator act."_s.arg(entry.pod);
        finding.steps = {
            {u"Only if the absence is planned: switch the failover of %1 off, and afterwards set the count back to %2."_s
                 .arg(m_component.title())
                 .arg(m_component.maxFailoverCount),
             commandToSet(m_cluster, m_component, u"maxFailoverCount"_s, 0)}};
        return finding;
    }

    void describeActive(Finding& finding, const QStringList& failed, const QStringList& extra,
                        const std::optional<QString>& absence) const
    {
        const QString effect
            = extra.isEmpty() ? u"is deleting that member with its PVCs"_s : u"has added "_s + listed(extra);
        finding.summary = u"%1 of database %2 has failed over from %3: the operator %4."_s.arg(
            m_component.title(), m_cluster.name, listed(failed), effect);
        if (absence)
            finding.evidence.append(u"It cannot end while %1."_s.arg(*absence));
        if (m_isPd && !extra.isEmpty())
            finding.evidence.append(
                u"The failed member and its PVCs were deleted, and its pod joins again with an empty disk."_s);
        finding.advice = endsUnaided(m_component)
            ? u"Once every member is back, the operator removes the extra pods by itself."_s
            : u"Bring the store back, or replace it. The extra pods stay until you then end the failover with recover-failover."_s;
    }

    void describeRecoverable(Finding& finding, const QStringList& failed, const QStringList& extra) const
    {
        finding.verdict = Verdict::Recoverable;
        finding.severity = Severity::Info;
        finding.summary = u"%1 of database %2 still has %3 from a failover, although %4 back."_s.arg(
            m_component.title(), m_cluster.name, counted(extra.size(), u"extra store"_s),
            listed(failed) + (failed.size() == 1 ? " is" : " are"));
        finding.evidence.append(
            u"The operator ends it only on request. It then removes the highest ordinals, %1, and not the member that failed."_s
                .arg(listed(extra)));
        if (const std::optional<QString> bar = barToRecovery(m_input.snapshot, m_cluster, m_component)) {
            finding.advice = u"It cannot be ended now: %1."_s.arg(*bar);
            return;
        }
        finding.advice = u"End the failover, if the other stores have room for the data."_s;
        finding.offer(Action::RecoverFailover, u"End the failover, and remove "_s + listed(extra),
                      m_cluster.enablePvReclaim ? QList{consent::destruction} : QList<Consent>());
    }

    const RuleInput& m_input;
    const TidbCluster& m_cluster;
    const TidbComponent& m_component;
    const ComponentSummary& m_summary;
    bool m_isPd;
};

/// One for each component and stage, the most urgent first.
QList<Finding> failoversOf(const RuleInput& input, const TidbCluster& cluster, const ClusterSummary& database)
{
    QList<Finding> findings;
    for (const TidbComponent& component : cluster.components) {
        const ComponentSummary* summary = database.component(component.name());
        const bool failsOver = component.isListedByPd() || component.type == TidbComponent::Type::TiDb;
        if (!failsOver || component.suspended || !summary)
            continue;
        const FailoverReader reader(input, cluster, component, *summary);
        for (const std::optional<Finding>& finding : {reader.coming(), reader.made()}) {
            if (finding)
                findings.append(*finding);
        }
    }
    std::ranges::stable_sort(findings, {}, &Finding::verdict);
    return findings;
}

void findFailovers(const RuleInput& input, PartReport& report)
{
    for (const auto& database : std::as_const(report.clusters)) {
        const auto* cluster = input.snapshot.find<TidbCluster>(database->object);
        if (!cluster || cluster->deleting)
            continue;
        const QList<Finding> all = failoversOf(input, *cluster, *database);
        if (all.isEmpty() || !input.snapshot.gaps({TidbCluster::kind, Kind::Pod}, input.ns).isEmpty())
            continue;
        Finding finding = all.first();
        for (const Finding& other : all.mid(1)) {
            finding.evidence.append(other.summary);
            finding.related += other.related;
            if (finding.actions.isEmpty())
                finding.actions = other.actions;
        }
        if (finding.verdict != Verdict::Recoverable)
            finding.cause = faultAmong(all.first().related, report);
        if (finding.verdict == Verdict::Coming)
            report.recheckAt(input.now + 10s);
        report.findings.append(finding);
    }
}

const DeclaredRule failover({.run = findFailovers,
                             .gives = {Rule::Failover},
                             .reads = {TidbCluster::kind, Kind::Pod, Kind::StatefulSet},
                             .stage = RuleStage::Effects});

} // namespace
} // namespace tidewatch::tidb_v1

#include "models/problems/problem_words.h"

#include "models/cell.h"

#include <QMap>

namespace tidewatch {

QString problemInWords(const Finding& finding)
{
    static const QMap<std::pair<Rule, Verdict>, QString> special{
        {{Rule::ClusterHealth, Verdict::Unknown}, "Health unknown"},
        {{Rule::MemberDown, Verdict::Image}, "Image not pulled"},
        {{Rule::MemberDown, Verdict::Config}, "Bad configuration"},
        {{Rule::MemberDown, Verdict::Volume}, "Volume stuck"},
        {{Rule::MemberDown, Verdict::NotCreated}, "Pod not created"},
        {{Rule::MemberDown, Verdict::NotReady}, "Pod not ready"},
        {{Rule::MemberDown, Verdict::Node}, "On a lost node"},
        {{Rule::StalledChange, Verdict::ScaleIn}, "Scale-in stalled"},
        {{Rule::StalledChange, Verdict::ScaleOut}, "Scale-out stalled"},
        {{Rule::ServiceBlocked, Verdict::Latent}, "Service will block"},
        {{Rule::WriteChurn, Verdict::Fight}, "Writers fight"},
        {{Rule::StuckExpansion, Verdict::InProgress}, "Expanding"},
        {{Rule::OrphanedClaim, Verdict::Safe}, "Safe to delete"},
        {{Rule::ReleasedVolume, Verdict::Safe}, "Safe to delete"},
        {{Rule::StarvedClaim, Verdict::Reclaimable}, "Waiting for space"},
        {{Rule::StarvedClaim, Verdict::NoSupply}, "No volume for it"},
        {{Rule::LeftoverHelper, Verdict::Abandoned}, "Helper left behind"},
        {{Rule::LeftoverEviction, Verdict::Abandoned}, "Eviction left behind"},
    };
    static const QMap<Rule, QString> patterns{
        {Rule::ClusterHealth, "Database %1"},
        {Rule::NodeTrouble, "Node %1"},
        {Rule::StalledChange, "%1 stalled"},
        {Rule::Failover, "Failover %1"},
        {Rule::Backup, "Backup %1"},
        {Rule::ServiceBlocked, "Service %1"},
        {Rule::ServiceDrift, "Service %1"},
        {Rule::ServiceUnreachable, "Service: %1"},
        {Rule::WriteChurn, "Churn: %1"},
        {Rule::StuckExpansion, "Resize: %1"},
        {Rule::DiskSpace, "Disk %1"},
        {Rule::OrphanedClaim, "Leftover: %1"},
        {Rule::ReleasedVolume, "Leftover: %1"},
        {Rule::EndangeredVolume, "PV %1"},
        {Rule::RevertedFix, "Fix %1"},
    };
    const QString usual = patterns.value(finding.rule, u"%1"_s).arg(toString(finding.verdict));
    return special.value({finding.rule, finding.verdict}, asWords(usual));
}

} // namespace tidewatch

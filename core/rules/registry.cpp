#include "core/domain/rule.h"

namespace tidewatch {

// Each rule is defined in the file of its name, and they run in this order.

// Clusters
void summarizeClusters(const RuleInput& input, PartReport& report);

// Services
void checkServices(const RuleInput& input, PartReport& report);

// Churn
void findWriteChurn(const RuleInput& input, PartReport& report);

// Expansion
void findStuckExpansions(const RuleInput& input, PartReport& report);
void findLeftoverHelpers(const RuleInput& input, PartReport& report);
void findLeftoverRequests(const RuleInput& input, PartReport& report);

// Claims
void findOrphanedClaims(const RuleInput& input, PartReport& report);
void findReleasedVolumes(const RuleInput& input, PartReport& report);
void findEndangeredVolumes(const RuleInput& input, PartReport& report);
void findStarvedClaims(const RuleInput& input, PartReport& report);

// Health, which names the findings above as its causes
void findUnhealthyClusters(const RuleInput& input, PartReport& report);

using Reach = RegisteredRule::Reach;
const QList<Kind> claimKinds{Kind::Claim,  Kind::Volume,      Kind::VolumeAttachment, Kind::VolumeSnapshot,
                             Kind::Pod,    Kind::StatefulSet, Kind::Workload,         Kind::Service,
                             Kind::Custom, Kind::ForeignClone};
const DeclaredRule declaredRules[] = {
    DeclaredRule({summarizeClusters,
                  {Rule::ClusterHealth},
                  {Kind::Pod, Kind::StatefulSet, Kind::Claim},
                  {Topic::Health},
                  RuleStage::Summaries}),
    DeclaredRule({checkServices, {Rule::ServiceBlocked, Rule::ServiceDrift}, {Kind::Service}, {Topic::Services}}),
    DeclaredRule({findWriteChurn,
                  {Rule::WriteChurn},
                  {Kind::Service, Kind::Pod, Kind::Claim, Kind::StatefulSet, Kind::Workload},
                  {Topic::Services},
                  RuleStage::Objects,
                  Reach::AnyPart}),
    DeclaredRule({findStuckExpansions,
                  {Rule::StuckExpansion},
                  {Kind::Claim, Kind::Pod, Kind::Volume, Kind::StorageClass, Kind::StatefulSet},
                  {Topic::Sizes}}),
    DeclaredRule({findLeftoverHelpers, {Rule::LeftoverHelper}, {Kind::Pod, Kind::Claim}}),
    DeclaredRule({findLeftoverRequests, {Rule::LeftoverHelper}, {Kind::Pod}}),
    DeclaredRule({findOrphanedClaims, {Rule::OrphanedClaim}, claimKinds, {Topic::Claims}}),
    DeclaredRule({findReleasedVolumes, {Rule::ReleasedVolume}, claimKinds, {Topic::Claims}}),
    DeclaredRule({findEndangeredVolumes, {Rule::EndangeredVolume}, {Kind::Claim, Kind::Volume}}),
    DeclaredRule({findStarvedClaims,
                  {Rule::StarvedClaim},
                  {Kind::Claim, Kind::Volume, Kind::StorageClass},
                  {},
                  RuleStage::Objects,
                  Reach::Estate}),
    DeclaredRule({findUnhealthyClusters, {Rule::ClusterHealth}, {}, {}, RuleStage::Health}),
};

} // namespace tidewatch

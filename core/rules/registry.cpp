#include "core/domain/rule.h"

namespace tidewatch {

void findWriteChurn(const RuleInput& input, PartReport& report);

const DeclaredRule writeChurnRule({.run = findWriteChurn,
                                   .gives = {Rule::WriteChurn},
                                   .reads = {Kind::Service, Kind::Pod, Kind::Claim, Kind::StatefulSet, Kind::Workload},
                                   .topics = {Topic::Services},
                                   .reach = RegisteredRule::Reach::AnyPart});

} // namespace tidewatch

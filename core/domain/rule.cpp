#include "core/domain/rule.h"

#include <algorithm>

namespace tidewatch {
namespace {

QList<RegisteredRule>& rulesDeclaredSoFar()
{
    static QList<RegisteredRule> rules;
    return rules;
}

} // namespace

bool PartReport::hasCome(Time time, Time now)
{
    if (now < time)
        recheckAt(time);
    return now >= time;
}

DeclaredRule::DeclaredRule(const RegisteredRule& rule)
{
    rulesDeclaredSoFar().append(rule);
    std::ranges::stable_sort(rulesDeclaredSoFar(), {},
                             [](const RegisteredRule& one) { return std::pair(one.stage, one.gives.first()); });
}

const QList<RegisteredRule>& registeredRules()
{
    return rulesDeclaredSoFar();
}

QList<Kind> kindsReadBy(const Catalogue& catalogue, const QList<Rule>& rules)
{
    QList<Kind> kinds;
    for (const RegisteredRule& rule : registeredRules()) {
        if (std::ranges::find_first_of(rule.gives, rules) == rule.gives.end())
            continue;
        kinds += rule.reads;
        for (const Topic topic : rule.topics)
            kinds += catalogue.kindsAbout(topic);
    }
    return kinds;
}

QList<Finding> allFindings(const PartReports& reports)
{
    QList<Finding> findings;
    for (const auto& report : reports)
        findings += report->findings;
    std::ranges::sort(findings, worseFirst);
    return findings;
}

} // namespace tidewatch

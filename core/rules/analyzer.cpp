#include "core/rules/analyzer.h"

namespace tidewatch {
namespace {

using Reach = RegisteredRule::Reach;

// Sentences such as "Down for 12 minutes" age even when no object changes.
constexpr Duration wordingLifetime = 30s;

std::shared_ptr<const PartReport> runRules(const RuleInput& input, PartReport report, bool estateRules)
{
    for (const RegisteredRule& rule : registeredRules()) {
        if ((rule.reach == Reach::Estate) == estateRules && (!input.ns.isEmpty() || rule.reach == Reach::AnyPart))
            rule.run(input, report);
    }
    if (!report.findings.isEmpty())
        report.recheckAt(input.now + wordingLifetime);
    return std::make_shared<const PartReport>(std::move(report));
}

} // namespace

QStringList Analyzer::update(const Snapshot& snapshot, const QSet<QString>& changedParts, Time now,
                             const RuleSettings& settings)
{
    QSet<QString> due = changedParts;
    for (const auto [ns, report] : std::as_const(m_reports).asKeyValueRange()) {
        if (report->validUntil && *report->validUntil <= now)
            due.insert(ns);
    }
    if (due.isEmpty())
        return {};

    const PartReports none;
    for (const QString& ns : std::as_const(due)) {
        if (ns.isEmpty() || snapshot.hasNamespace(ns))
            m_local[ns] = runRules({snapshot, ns, now, settings, none}, {}, false);
        else
            m_local.remove(ns);
    }

    for (const auto [ns, report] : std::as_const(m_reports).asKeyValueRange()) {
        if (report->readsEstate)
            due.insert(ns);
    }
    QStringList replaced;
    for (const QString& ns : std::as_const(due)) {
        if (const auto local = m_local.value(ns))
            m_reports[ns] = runRules({snapshot, ns, now, settings, m_local}, *local, true);
        else if (m_reports.remove(ns) == 0)
            continue;
        replaced.append(ns);
    }
    replaced.sort();
    return replaced;
}

QStringList Analyzer::updateAll(const Snapshot& snapshot, Time now, const RuleSettings& settings)
{
    const QStringList parts = snapshot.namespaces() + m_reports.keys() + QStringList{QString()};
    return update(snapshot, {parts.begin(), parts.end()}, now, settings);
}

PartReports analyze(const Snapshot& snapshot, Time now, const RuleSettings& settings)
{
    Analyzer analyzer;
    analyzer.updateAll(snapshot, now, settings);
    return analyzer.reports();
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

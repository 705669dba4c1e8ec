#include "core/rules/analyzer.h"

#include <QtConcurrentMap>

namespace tidewatch {
namespace {

using Reach = RegisteredRule::Reach;

bool isTurnOf(Reach reach, const QString& ns, bool estateRules)
{
    if (estateRules)
        return reach == (ns.isEmpty() ? Reach::Cluster : Reach::Estate);
    return reach == Reach::AnyPart || (reach == Reach::Namespace && !ns.isEmpty());
}

std::shared_ptr<const PartReport> runRules(const RuleInput& input, PartReport report, bool estateRules)
{
    for (const RegisteredRule& rule : registeredRules()) {
        if (isTurnOf(rule.reach, input.ns, estateRules))
            rule.run(input, report);
    }

    return std::make_shared<const PartReport>(std::move(report));
}

} // namespace

QStringList Analyzer::update(const Snapshot& snapshot, const QSet<QString>& changedParts, Time now,
                             const RuleSettings& settings)
{
    // A verdict that waited for its time, such as the end of a grace period, holds only while the clock moves on.
    const bool clockWentBack = now < m_latest - 5s;
    m_latest = clockWentBack ? now : std::max(now, m_latest);
    QSet<QString> due = changedParts;
    for (const auto [ns, report] : std::as_const(m_reports).asKeyValueRange()) {
        if (clockWentBack || (report->validUntil && *report->validUntil <= now))
            due.insert(ns);
    }
    if (due.isEmpty())
        return {};

    const PartReports none;
    const QStringList names = due.values();
    const auto runLocalRules = [&](const QString& ns) -> std::shared_ptr<const PartReport> {
        if (!ns.isEmpty() && !snapshot.hasNamespace(ns))
            return nullptr;
        return runRules({snapshot, ns, now, settings, none, m_local.value(ns).get(), m_pastFixes}, {}, false);
    };
    // Rules are pure and a snapshot never changes, so many parts can use several cores. A few are not worth a thread.
    constexpr qsizetype manyParts = 64;
    QList<std::shared_ptr<const PartReport>> fresh;
    if (names.size() < manyParts)
        std::ranges::transform(names, std::back_inserter(fresh), runLocalRules);
    else
        fresh = QtConcurrent::blockingMapped(names, runLocalRules);
    for (qsizetype place = 0; place < names.size(); ++place) {
        for (const auto& report : {fresh[place], m_local.value(names[place])}) {
            if (report && report->informsCluster)
                due.insert({});
        }
        if (const auto& report = fresh[place])
            m_local.insert(names[place], report);
        else
            m_local.remove(names[place]);
    }

    for (const auto [ns, report] : std::as_const(m_reports).asKeyValueRange()) {
        if (report->readsEstate)
            due.insert(ns);
    }
    QStringList replaced;
    for (const QString& ns : std::as_const(due)) {
        if (const auto local = m_local.value(ns))
            m_reports[ns] = runRules({snapshot, ns, now, settings, m_local, nullptr, m_pastFixes}, *local, true);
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

} // namespace tidewatch

#include "ui/window/alerts.h"

#include "core/base/text.h"
#include "core/domain/cluster_summary.h"
#include "ui/kit/fleet.h"

namespace tidewatch {

Alerts::Alerts(const Fleet& fleet, QObject* parent)
    : QObject(parent)
{
    connect(&fleet, &Fleet::updated, this,
            [this](const SessionLink* link, const QStringList& parts) { follow(*link, parts); });
    connect(&fleet, &Fleet::sessionEnding, this, [this](const SessionLink* link) { m_known.remove(link); });
}

void Alerts::follow(const SessionLink& link, const QStringList& changedParts)
{
    const State& state = link.state();
    const bool isFirst = !m_known.contains(&link);
    if (state.connection.playback || (isFirst && state.connection.phase != Connection::Phase::Live))
        return;

    QSet<QString>& known = m_known[&link];
    QStringList news;
    for (const QString& part : isFirst ? state.parts.keys() : changedParts) {
        const std::shared_ptr<const PartReport> report = state.parts.value(part);
        if (!report)
            continue;
        for (const std::shared_ptr<const ClusterSummary>& cluster : report->clusters) {
            if (cluster->health == Health::Healthy)
                known.remove(Finding{.rule = Rule::ClusterHealth, .object = cluster->object}.id());
        }
        for (const Finding& finding : report->findings) {
            if (finding.severity != Severity::Critical || known.contains(finding.id()))
                continue;
            known.insert(finding.id());
            news.append(finding.object.path() + u": "_s + finding.summary);
        }
    }
    if (!isFirst && !news.isEmpty()) {
        emit raised(u"%1 in %2"_s.arg(counted(news.size(), u"new critical finding"_s), link.name()),
                    news.mid(0, 3).join(u'\n'));
    }
}

} // namespace tidewatch

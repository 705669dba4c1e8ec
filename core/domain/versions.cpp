#include "core/domain/versions.h"

#include "core/domain/image.h"

namespace tidewatch::health {

bool isOfVersion(const QString& tag, const QString& version)
{
    const QStringView number = QStringView(version).sliced(version.startsWith(u'v') ? 1 : 0);
    const qsizetype start = tag.indexOf(number);
    if (start < 0)
        return false;
    const qsizetype end = start + number.size();
    return (start == 0 || !tag[start - 1].isDigit()) && (end == tag.size() || !tag[end].isDigit());
}

void VersionTally::add(const QString& running, const QString& wanted)
{
    if (running.isEmpty()) {
        if (m_wanted.isEmpty())
            m_wanted = wanted;
        return;
    }
    const bool behind = !wanted.isEmpty() && !isOfVersion(running, wanted);
    const bool heldIsBehind = m_running != m_wanted;
    const auto isOlder = [&] {
        return running != m_running
            && parseRelease(running).value_or(QVersionNumber()) < parseRelease(m_running).value_or(QVersionNumber());
    };
    if (m_running.isEmpty() || (behind == heldIsBehind ? isOlder() : behind)) {
        m_running = running;
        m_wanted = behind ? wanted : running;
    }
}

void VersionTally::applyTo(ClusterSummary& cluster) const
{
    cluster.version = m_running.isEmpty() ? m_wanted : m_running;
    cluster.wantedVersion = m_wanted;
}

} // namespace tidewatch::health

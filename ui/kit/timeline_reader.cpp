#include "ui/kit/timeline_reader.h"

#include "core/base/futures.h"

#include <QtConcurrentRun>

namespace tidewatch {

void TimelineReader::read(const QString& topic, const State& state, const timeline::Query& query)
{
    constexpr int restMilliseconds = 1900;
    const QString asked = QStringList{state.connection.context, state.connection.cluster.id(), topic}.join(u'|');
    if (std::exchange(m_topic, asked) != asked)
        m_excerpt.reset();
    else if (!m_sinceRead.isValid() || !m_sinceRead.hasExpired(restMilliseconds))
        return;
    m_sinceRead.invalidate();
    whenDone(QtConcurrent::run([state, query] { return timeline::excerptOf(state, query); }), this,
             [this, asked](const timeline::Excerpt& excerpt) {
                 if (asked != m_topic)
                     return;
                 m_excerpt = excerpt;
                 m_sinceRead.start();
                 emit changed();
             });
}

} // namespace tidewatch

#pragma once

#include "core/timeline/excerpt.h"

#include <QElapsedTimer>
#include <QObject>

namespace tidewatch {

/// Reads the timeline off the GUI thread. Only the answer to the latest question counts.
class TimelineReader : public QObject {
    Q_OBJECT
public:
    using QObject::QObject;

    /// Call it whenever the state changes. The same `topic` is read again every other second at most; another one at
    /// once, and until then the excerpt is empty.
    void read(const QString& topic, const State& state, const timeline::Query& query);
    timeline::Excerpt excerpt() const { return m_excerpt.value_or(timeline::Excerpt()); }
    bool hasAnswer() const { return m_excerpt.has_value(); }

signals:
    void changed();

private:
    QString m_topic;
    std::optional<timeline::Excerpt> m_excerpt;
    QElapsedTimer m_sinceRead; ///< invalid while it reads
};

} // namespace tidewatch

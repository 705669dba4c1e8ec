#pragma once

#include "core/timeline/excerpt.h"

#include <QWidget>

namespace tidewatch {

struct Period {
    Time from;
    Time until;

    bool touches(const timeline::Entry& entry) const { return entry.start <= until && entry.end >= from; }
};

/// A lane for each database: its health as a band, with marks for changes, fixes and findings. Dragging selects a
/// period, a click on a name selects the database, and one on a mark its entry.
class LanesView : public QWidget {
    Q_OBJECT
public:
    LanesView();

    void present(const timeline::Excerpt& excerpt, const QList<std::shared_ptr<const ClusterSummary>>& databases,
                 Period shown);
    void markCurrent(const QString& rowKey);
    void select(const std::optional<Period>& period, const QString& database);
    const std::optional<Period>& period() const { return m_period; }
    /// Its path; empty for all.
    const QString& database() const { return m_database; }
    QPoint positionOf(const QString& database, Time time) const;

signals:
    void selectionChanged();
    void entryPicked(const QString& rowKey);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Lane {
        ObjectRef database;
        std::optional<Health> health; ///< now; unset if it is gone
        QList<qsizetype> entries;
        bool isEventful = false;
    };

    QRectF plot() const;
    QRectF boxOf(qsizetype lane) const;
    qsizetype laneAt(const QPointF& position) const;
    const timeline::Entry* markAt(const QPointF& position) const;
    double xOf(Time time) const;
    Time timeAt(double x) const;
    void scrollTo(qsizetype lane);

    void paintAxis(QPainter& painter) const;
    void paintBand(QPainter& painter, const Lane& lane, const QRectF& box) const;
    void paintMarks(QPainter& painter, const Lane& lane, const QRectF& box) const;

    timeline::Excerpt m_excerpt;
    QList<Lane> m_lanes;
    QList<qsizetype> m_gaps;
    Period m_shown;
    qsizetype m_firstLane = 0;
    std::optional<Period> m_period;
    QString m_database;
    QString m_current;
    std::optional<QPointF> m_pressed;
    bool m_dragging = false;
};

} // namespace tidewatch

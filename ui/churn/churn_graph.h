#pragma once

#include "core/rules/churn/churn.h"
#include "core/timeline/excerpt.h"

#include <QWidget>

namespace tidewatch {

/// One object's changes over time, in a lane for each writer. Click or use the arrow keys to pick a change; the wheel,
/// + and - zoom, and End goes back to following the present.
class ChurnGraph : public QWidget {
    Q_OBJECT
public:
    static constexpr double zoomStep = 3;

    ChurnGraph();

    /// `fixes` are the times at which a fix for this object was written.
    void present(const std::shared_ptr<const ChurnDetail>& detail, const QList<Time>& fixes, Time now);
    /// The object's timeline, for the time before this watch.
    void setPast(const timeline::Excerpt& past);
    /// A place in the history: the one picked, else the newest.
    qsizetype currentChange() const;
    void step(int changes);
    /// Around the current change.
    void zoom(double factor);
    void follow();
    QPointF positionOf(qsizetype change) const;

signals:
    void currentChangeMoved();

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Span {
        Time from;
        Time until;
        Duration length() const { return until - from; }
    };

    const QList<Change>& changes() const { return m_detail->history->changes; }
    Span span() const;
    QRectF plot() const;
    double xOf(Time time) const;
    std::optional<qsizetype> changeAt(const QPointF& position) const;
    void pick(qsizetype change);
    void zoomAround(Time anchor, double factor);

    void paintLanes(QPainter& painter) const;
    void paintEarlierRuns(QPainter& painter) const;
    void paintOutages(QPainter& painter) const;
    void paintFixes(QPainter& painter) const;
    void paintChanges(QPainter& painter) const;

    std::shared_ptr<const ChurnDetail> m_detail;
    QList<Time> m_fixes;
    timeline::Excerpt m_past;
    Time m_now;
    std::optional<Span> m_zoomed;
    QString m_pickedVersion;
    std::optional<qsizetype> m_hovered;
};

} // namespace tidewatch

#pragma once

#include "ui/kit/topology_layout.h"

#include <QWidget>

namespace tidewatch {

/// A lane for each component, node or zone, and a tile for each member. It is as tall as its width requires.
class TopologyView : public QWidget {
    Q_OBJECT
public:
    explicit TopologyView(TileSize largest = TileSize::Card);

    void setLanes(const QList<Lane>& lanes);
    const QList<Lane>& lanes() const { return m_lanes; }
    /// By the member's name; empty for none.
    void setSelected(const QString& member);
    QString selected() const { return m_selected; }
    /// Null if there is no such member.
    QRect tileRect(const QString& member) const;

    int heightForWidth(int width) const override;

signals:
    /// By the user. Empty when the selection was cleared.
    void picked(const QString& member);
    /// By a click or Enter, after picked().
    void opened(const QString& member);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Spot {
        const Tile* tile;
        QRect box;
    };

    /// In reading order.
    QList<Spot> spots() const;
    const Tile* tileAt(const QPoint& point) const;
    QString toolTipAt(const QPoint& point) const;
    QString neighbour(int key) const;
    void hover(const QString& member);

    TileSize m_largest;
    QList<Lane> m_lanes;
    TopologyLayout m_layout;
    QString m_selected;
    QString m_hovered;
};

} // namespace tidewatch

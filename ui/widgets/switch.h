#pragma once

#include <QCheckBox>

namespace tidewatch {

/// A check box that takes effect at once, drawn as a sliding switch.
class Switch : public QCheckBox {
public:
    explicit Switch(const QString& text);

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override { return sizeHint(); }

protected:
    bool hitButton(const QPoint& position) const override { return rect().contains(position); }
    void paintEvent(QPaintEvent* event) override;
};

} // namespace tidewatch

#include "ui/widgets/switch.h"

#include "ui/widgets/theme.h"

#include <QPainter>

namespace tidewatch {
namespace {

constexpr int switchTrackWidth = 32;

} // namespace

Switch::Switch(const QString& text)
    : QCheckBox(text)
{
    setFont(fontOf(TextStyle::Strong));
    setFocusPolicy(Qt::TabFocus);
    setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
}

QSize Switch::sizeHint() const
{
    return {switchTrackWidth + space::medium + fontMetrics().horizontalAdvance(text()), 32};
}

void Switch::paintEvent(QPaintEvent*)
{
    const QRectF track(2, (height() - 18) / 2.0, switchTrackWidth, 18);
    const QColor fill = isChecked() ? colors().accent : colors().faint;
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(hasFocus() ? QPen(colors().text, 1.5) : QPen(Qt::NoPen));
    painter.setBrush(isEnabled() ? fill : washed(fill, 0.6));
    painter.drawRoundedRect(track, 9, 9);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colors().surface);
    painter.drawEllipse(QPointF(isChecked() ? track.right() - 9 : track.left() + 9, track.center().y()), 6.5, 6.5);
    painter.setPen(isChecked() ? colors().text : colors().muted);
    painter.drawText(rect(), Qt::AlignRight | Qt::AlignVCenter, text());
}

} // namespace tidewatch

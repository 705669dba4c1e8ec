#pragma once

#include "ui/widgets/theme.h"

#include <QIcon>
#include <QWidget>

namespace tidewatch {

constexpr int glyphSize = 14;
constexpr int badgeHeight = 22;

/// One line, centred in the height of `box`. The painter keeps the font and the pen.
void paintText(QPainter& painter, const QRectF& box, const QString& text, TextStyle style, const QColor& color,
               Qt::TextElideMode elision = Qt::ElideNone, Qt::Alignment side = Qt::AlignLeft);
/// With no outline. The painter keeps the brush, and has no pen.
void fillRounded(QPainter& painter, const QRectF& box, const QColor& color, double radius);

/// The tone's shape in its colour, centred in `box` and as large as fits.
void paintGlyph(QPainter& painter, const QRectF& box, Tone tone);
/// A pill with the tone's glyph (none for Neutral) and a text, at the left of `box` and centred in its height.
void paintBadge(QPainter& painter, const QRect& box, Tone tone, const QString& text);
int badgeWidth(Tone tone, const QString& text);

/// `name` is a file in resources/icons, without its ending.
void paintIcon(QPainter& painter, const QRectF& box, const QString& name, const QColor& color);
/// Follows the theme.
QIcon themedIcon(const QString& name);

class Glyph : public QWidget {
public:
    explicit Glyph(Tone tone = Tone::Neutral, int size = glyphSize);
    void setTone(Tone tone);
    /// Centres it on the first line of a text beside it, when both are aligned to the top.
    void alignWith(TextStyle style);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Tone m_tone;
};

class Badge : public QWidget {
public:
    explicit Badge(Tone tone = Tone::Neutral, const QString& text = {});
    void set(Tone tone, const QString& text);
    QString text() const { return m_text; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Tone m_tone = Tone::Neutral;
    QString m_text;
};

} // namespace tidewatch

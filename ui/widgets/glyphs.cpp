#include "ui/widgets/glyphs.h"

#include "core/base/text.h"

#include <QFile>
#include <QIconEngine>
#include <QPainter>
#include <QPainterPath>
#include <QSvgRenderer>

namespace tidewatch {
namespace {

constexpr int badgePadding = 8;
constexpr int badgeGlyph = 12;
constexpr int badgeGlyphGap = 5;

QPen roundPen(const QColor& color, double width)
{
    return {color, width, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin};
}

// The shapes are drawn on a square from -8 to 8.
void drawOutline(QPainter& painter, Tone tone)
{
    const QColor color = fillOf(tone);
    const QRectF circle(-6.75, -6.75, 13.5, 13.5);
    painter.setPen(roundPen(color, 1.5));
    painter.setBrush(color);
    switch (tone) {
    case Tone::Critical:
        painter.drawPolygon(
            QPolygonF({{-2.9, -7}, {2.9, -7}, {7, -2.9}, {7, 2.9}, {2.9, 7}, {-2.9, 7}, {-7, 2.9}, {-7, -2.9}}));
        break;
    case Tone::Warning: painter.drawPolygon(QPolygonF({{0, -6.6}, {7.2, 6.2}, {-7.2, 6.2}})); break;
    case Tone::Good:
    case Tone::Info: painter.drawEllipse(circle); break;
    case Tone::Paused: painter.drawRoundedRect(QRectF(-6.2, -6.2, 12.4, 12.4), 2, 2); break;
    case Tone::Unknown: painter.drawPolygon(QPolygonF({{0, -7.3}, {7.3, 0}, {0, 7.3}, {-7.3, 0}})); break;
    case Tone::Busy: painter.drawPie(QRectF(-3.4, -3.4, 6.8, 6.8), 90 * 16, -230 * 16); [[fallthrough]];
    case Tone::Neutral:
        painter.setBrush(Qt::NoBrush);
        painter.drawEllipse(circle);
        break;
    }
}

QPainterPath markOf(Tone tone)
{
    QPainterPath path;
    const auto line = [&](const QList<QPointF>& points) { path.addPolygon(QPolygonF(points)); };
    const auto dot = [&](double y) { line({{0, y}, {0, y + 0.05}}); };
    switch (tone) {
    case Tone::Critical:
        line({{-2.6, -2.6}, {2.6, 2.6}});
        line({{2.6, -2.6}, {-2.6, 2.6}});
        break;
    case Tone::Warning:
        line({{0, -2.2}, {0, 1.2}});
        dot(4.1);
        break;
    case Tone::Good: line({{-3.2, 0.2}, {-1, 2.5}, {3.3, -2.4}}); break;
    case Tone::Info:
        line({{0, -0.3}, {0, 3.6}});
        dot(-3.4);
        break;
    case Tone::Paused:
        line({{-2, -2.8}, {-2, 2.8}});
        line({{2, -2.8}, {2, 2.8}});
        break;
    case Tone::Unknown:
        path.moveTo(-1.8, -1.9);
        path.cubicTo({-1.5, -4.4}, {2.8, -3.9}, {1.7, -1.2});
        path.quadTo({1.2, -0.3}, {0, 0.6});
        dot(3.4);
        break;
    case Tone::Busy:
    case Tone::Neutral: break;
    }
    return path;
}

class ThemedIconEngine : public QIconEngine {
public:
    explicit ThemedIconEngine(QString name)
        : m_name(std::move(name))
    {
    }

    QIconEngine* clone() const override { return new ThemedIconEngine(m_name); }
    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State) override
    {
        paintIcon(*painter, rect, m_name, mode == QIcon::Disabled ? colors().faint : colors().muted);
    }
    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override
    {
        QPixmap pixmap(size);
        pixmap.fill(Qt::transparent);
        QPainter painter(&pixmap);
        paint(&painter, pixmap.rect(), mode, state);
        return pixmap;
    }

private:
    QString m_name;
};

} // namespace

void paintText(QPainter& painter, const QRectF& box, const QString& text, TextStyle style, const QColor& color,
               Qt::TextElideMode elision, Qt::Alignment side)
{
    painter.setFont(fontOf(style));
    painter.setPen(color);
    painter.drawText(box, int(side | Qt::AlignVCenter),
                     elision == Qt::ElideNone ? text
                                              : painter.fontMetrics().elidedText(text, elision, int(box.width())));
}

void fillRounded(QPainter& painter, const QRectF& box, const QColor& color, double radius)
{
    painter.setPen(Qt::NoPen);
    painter.setBrush(color);
    painter.drawRoundedRect(box, radius, radius);
}

void paintGlyph(QPainter& painter, const QRectF& box, Tone tone)
{
    const double scale = std::min(box.width(), box.height()) / 16;
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.translate(box.center());
    painter.scale(scale, scale);
    drawOutline(painter, tone);
    painter.strokePath(markOf(tone), roundPen(colors().surface, tone == Tone::Unknown ? 1.5 : 1.8));
    painter.restore();
}

int badgeWidth(Tone tone, const QString& text)
{
    const int glyph = tone == Tone::Neutral ? 0 : badgeGlyph + badgeGlyphGap - 2;
    return QFontMetrics(fontOf(TextStyle::Caption)).horizontalAdvance(text) + 1 + glyph + 2 * badgePadding;
}

void paintBadge(QPainter& painter, const QRect& box, Tone tone, const QString& text)
{
    const QRect pill(box.left(), box.top() + (box.height() - badgeHeight) / 2,
                     std::min(box.width(), badgeWidth(tone, text)), badgeHeight);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    fillRounded(painter, pill, tintOf(tone), badgeHeight / 2.0);

    QRect inner = pill.adjusted(badgePadding, 0, -badgePadding, 0);
    if (tone != Tone::Neutral) {
        paintGlyph(painter, QRect(inner.left() - 2, inner.top(), badgeGlyph, badgeHeight), tone);
        inner.setLeft(inner.left() - 2 + badgeGlyph + badgeGlyphGap);
    }
    paintText(painter, inner, text, TextStyle::Caption, colorOf(tone), Qt::ElideRight);
    painter.restore();
}

void paintIcon(QPainter& painter, const QRectF& box, const QString& name, const QColor& color)
{
    QFile file(u":/icons/%1.svg"_s.arg(name));
    if (file.open(QIODevice::ReadOnly))
        QSvgRenderer(file.readAll().replace("currentColor", color.name().toLatin1())).render(&painter, box);
}

QIcon themedIcon(const QString& name)
{
    return QIcon(new ThemedIconEngine(name));
}

Glyph::Glyph(Tone tone, int size)
    : m_tone(tone)
{
    setFixedSize(size, size);
}

void Glyph::setTone(Tone tone)
{
    m_tone = tone;
    update();
}

void Glyph::alignWith(TextStyle style)
{
    setFixedHeight(std::max(width(), QFontMetrics(fontOf(style)).height()));
}

void Glyph::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    paintGlyph(painter, rect(), m_tone);
}

Badge::Badge(Tone tone, const QString& text)
{
    set(tone, text);
}

void Badge::set(Tone tone, const QString& text)
{
    m_tone = tone;
    m_text = printable(text);
    setAccessibleName(m_text);
    setFixedSize(badgeWidth(tone, m_text), badgeHeight);
    update();
}

void Badge::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    paintBadge(painter, rect(), m_tone, m_text);
}

} // namespace tidewatch

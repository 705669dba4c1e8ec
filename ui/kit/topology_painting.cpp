#include "ui/kit/topology_painting.h"

#include "core/base/text.h"
#include "ui/widgets/glyphs.h"

#include <QPainter>
#include <QtMath>

namespace tidewatch {
namespace {

constexpr int tileLineHeight = 17;

/// Draws at the left of `box`, and takes the room that it used from it.
void takeText(QPainter& painter, QRect& box, const QString& text, TextStyle style, const QColor& color,
              Qt::TextElideMode mode = Qt::ElideRight)
{
    painter.setFont(fontOf(style));
    painter.setPen(color);
    const QString shown = painter.fontMetrics().elidedText(printable(text), mode, std::max(0, box.width()));
    painter.drawText(box, Qt::AlignVCenter | Qt::TextSingleLine, shown);
    box.setLeft(box.left() + painter.fontMetrics().horizontalAdvance(shown));
}

void takeGlyph(QPainter& painter, QRect& box, Tone tone, int gap)
{
    paintGlyph(painter, QRect(box.left(), box.top(), glyphSize, box.height()), tone);
    box.setLeft(box.left() + glyphSize + gap);
}

void paintLeaderStar(QPainter& painter, const QPointF& centre, double radius)
{
    QPolygonF star;
    for (int point = 0; point < 10; ++point) {
        const double reach = point % 2 == 0 ? radius : radius * 0.48;
        star.append(centre + reach * QPointF(qSin(point * M_PI / 5), -qCos(point * M_PI / 5)));
    }
    painter.setPen(Qt::NoPen);
    painter.setBrush(colors().accent);
    painter.drawPolygon(star);
}

bool drawsAttention(const Tile& tile)
{
    const Tone tone = toneOf(tile.state);
    return tone == Tone::Critical || tone == Tone::Busy;
}

void paintTileFrame(QPainter& painter, const QRect& box, const Tile& tile, TileEmphasis emphasis)
{
    const Tone tone = toneOf(tile.state);
    QPen pen(drawsAttention(tile) ? washed(colorOf(tone), 0.55) : colors().border, 1);
    QColor fill = drawsAttention(tile) ? tintOf(tone) : colors().sunken;
    if (tile.state == MemberState::Retired) {
        pen = QPen(colors().outline, 1, Qt::DashLine);
        fill = colors().surface;
    }
    if (emphasis == TileEmphasis::Hovered)
        pen.setColor(colors().faint);
    if (emphasis == TileEmphasis::Selected)
        pen = QPen(colors().accent, 2);
    const double inset = emphasis == TileEmphasis::Selected ? 0 : 0.5;
    painter.setPen(pen);
    painter.setBrush(fill);
    painter.drawRoundedRect(QRectF(box).adjusted(inset, inset, -inset, -inset), cornerRadius, cornerRadius);
}

QColor nameColorOf(const Tile& tile)
{
    return tile.state == MemberState::Retired || tile.state == MemberState::Stopped ? colors().muted : colors().text;
}

void paintCard(QPainter& painter, const QRect& box, const Tile& tile)
{
    const Tone tone = toneOf(tile.state);
    const QRect first(box.left() + 10, box.top() + 6, box.width() - 20, tileLineHeight);

    QRect name = first;
    takeGlyph(painter, name, tone, 6);
    if (tile.leads) {
        paintLeaderStar(painter, QPointF(first.right() - 5, first.center().y() + 1), 6.5);
        name.setRight(name.right() - glyphSize - space::tight);
    }
    takeText(painter, name, tile.member, TextStyle::Strong, nameColorOf(tile), Qt::ElideMiddle);

    QRect work = first.translated(0, tileLineHeight + 2);
    const bool stressed = drawsAttention(tile) || tile.leads;
    const QColor statusColor = drawsAttention(tile) ? colorOf(tone) : tile.leads ? colors().accent : colors().muted;
    takeText(painter, work, tile.status, stressed ? TextStyle::Caption : TextStyle::Small, statusColor);
    takeText(painter, work, tile.status.isEmpty() || tile.work.isEmpty() ? tile.work : u" · "_s + tile.work,
             TextStyle::Small, colors().muted);

    QRect place = first.translated(0, 2 * tileLineHeight + 1);
    if (tile.worstFinding) {
        place.setRight(place.right() - glyphSize - space::tight);
        paintGlyph(painter, QRect(first.right() - 11, place.top(), 12, place.height()), *tile.worstFinding);
    }
    takeText(painter, place, tile.place, TextStyle::Small, colors().muted, Qt::ElideMiddle);
    if (tile.fill) {
        const QRect track(first.left(), box.bottom() - 4, first.width(), 2);
        painter.fillRect(track, colors().border);
        painter.fillRect(QRect(track.topLeft(), QSize(qRound(track.width() * *tile.fill), track.height())),
                         colors().accent);
    }
}

/// On the corners, where a small tile has no room for words.
void paintCornerMarks(QPainter& painter, const QRect& box, const Tile& tile)
{
    if (tile.leads)
        paintLeaderStar(painter, box.topRight() + QPointF(-2, 3), 5);
    if (tile.worstFinding)
        paintGlyph(painter, QRectF(box.bottomRight() - QPointF(6, 6), QSizeF(9, 9)), *tile.worstFinding);
}

/// Among hundreds, a serving member is a plain square, so that every other shape stands out.
void paintDot(QPainter& painter, const QRect& box, const Tile& tile, TileEmphasis emphasis)
{
    if (tile.state != MemberState::Serving || emphasis != TileEmphasis::None)
        paintTileFrame(painter, box, tile, emphasis);
    if (tile.state != MemberState::Serving)
        return paintGlyph(painter, box.adjusted(2, 2, -2, -2), toneOf(tile.state));
    fillRounded(painter, box.adjusted(2, 2, -2, -2), washed(colors().good, 0.4), 4);
}

} // namespace

void paintTile(QPainter& painter, const QRect& box, const Tile& tile, TileSize size, TileEmphasis emphasis)
{
    if (size == TileSize::Dot)
        paintDot(painter, box, tile, emphasis);
    else
        paintTileFrame(painter, box, tile, emphasis);
    if (size == TileSize::Card)
        return paintCard(painter, box, tile);
    if (size == TileSize::Chip) {
        QRect line = box.adjusted(space::small, 0, -space::tight, 0);
        takeGlyph(painter, line, toneOf(tile.state), 6);
        takeText(painter, line, tile.label, TextStyle::Small, nameColorOf(tile), Qt::ElideMiddle);
    }
    paintCornerMarks(painter, box, tile);
}

void paintLaneHeading(QPainter& painter, const QRect& box, const Lane& lane)
{
    QRect title(box.left(), box.top(), box.width(), tileLineHeight + 2);
    takeGlyph(painter, title, lane.tone, space::small);
    QRect count = title.translated(0, tileLineHeight + 1);
    const QRectF track(count.left(), count.bottom() + 5, std::min(count.width(), 80), 4);
    takeText(painter, title, lane.title, TextStyle::Strong, colors().text, Qt::ElideMiddle);
    takeText(painter, count, lane.count, TextStyle::Small,
             lane.tone <= Tone::Warning ? colorOf(lane.tone) : colors().muted);
    if (!lane.progress)
        return;
    fillRounded(painter, track, washed(colors().accent, 0.2), 2);
    fillRounded(painter, QRectF(track.topLeft(), QSizeF(track.width() * *lane.progress, track.height())),
                colors().accent, 2);
}

void paintReadiness(QPainter& painter, const QRect& box, const ClusterSummary& cluster)
{
    constexpr int roomForMore = 24;
    const auto countOf
        = [](const ComponentSummary& component) { return u" %1/%2"_s.arg(component.ready).arg(component.desired); };
    const auto widthOf = [&](const ComponentSummary& component) {
        return QFontMetrics(fontOf(TextStyle::Body)).horizontalAdvance(component.title)
            + QFontMetrics(fontOf(TextStyle::Strong)).horizontalAdvance(countOf(component)) + space::medium;
    };
    QList<const ComponentSummary*> shown;
    int needed = -space::medium;
    for (const ComponentSummary& component : cluster.components) {
        shown.append(&component);
        needed += widthOf(component);
    }
    // The reason comes before the counts, and the counts of healthy components give way first.
    const QString reason = cluster.health == Health::Healthy ? QString() : cluster.reason;
    if (!reason.isEmpty())
        needed += space::medium + QFontMetrics(fontOf(TextStyle::Small)).horizontalAdvance(reason);
    else if (needed >= box.width())
        needed += roomForMore;
    while (needed >= box.width() && shown.size() > (reason.isEmpty() ? 1 : 0)) {
        const auto best = std::max_element(shown.rbegin(), shown.rend(),
                                           [](const auto* a, const auto* b) { return a->health < b->health; });
        needed -= widthOf(**best);
        shown.erase(std::next(best).base());
    }

    QRect line = box;
    for (const ComponentSummary* component : std::as_const(shown)) {
        const bool calm = component->health == Health::Healthy;
        const QColor tone = colorOf(toneOf(component->health));
        takeText(painter, line, component->title, TextStyle::Body, calm ? colors().muted : tone);
        takeText(painter, line, countOf(*component), TextStyle::Strong, calm ? colors().text : tone);
        line.setLeft(line.left() + space::medium);
    }
    if (!reason.isEmpty())
        takeText(painter, line, reason, TextStyle::Small, colors().muted);
    else if (const qsizetype more = cluster.components.size() - shown.size(); more > 0)
        takeText(painter, line, u"+%1"_s.arg(more), TextStyle::Body, colors().muted);
}

} // namespace tidewatch

#include "ui/expansion/size_picture.h"

#include "ui/widgets/glyphs.h"

#include <QPainter>

namespace tidewatch {
namespace {

constexpr int stageGlyphSize = 20;
constexpr int stagesHeight = 78;
constexpr int barLineHeight = 28;
constexpr int barThickness = 12;
constexpr int barTitleWidth = 104;
constexpr int barTextWidth = 76;
constexpr int barCount = 4;

QString awaitedNote(const expansion::ClaimProgress& progress, Tone tone, Time now)
{
    const QString state = tone == Tone::Warning ? u"stuck"_s : u"waiting"_s;
    return progress.since ? state + " for " + describeDuration(now - *progress.since) : state;
}

} // namespace

SizePicture::SizePicture()
{
    setObjectName("sizes");
    setAccessibleName(u"Stages and sizes"_s);
    setFixedHeight(stagesHeight + barCount * barLineHeight);
}

void SizePicture::present(const expansion::ClaimProgress& progress, Tone tone, Time now)
{
    m_tone = tone;
    m_stages.clear();
    for (const QString& title : {u"Requested"_s, u"Disk grown"_s, u"File system grown"_s}) {
        const auto stage = expansion::Stage(m_stages.size());
        if (stage == expansion::Stage::Disk && progress.cause == expansion::Cause::NodeRefused)
            m_stages.append({title, u"perhaps not"_s, Tone::Neutral});
        else if (stage < progress.stage)
            m_stages.append({title, u"done"_s, Tone::Good});
        else if (stage == progress.stage)
            m_stages.append({title, awaitedNote(progress, tone, now), tone});
        else
            m_stages.append({title, u"not yet"_s, Tone::Neutral});
    }

    const expansion::Sizes& sizes = progress.sizes;
    const auto bar = [](const QString& title, std::optional<Quantity> size, const QString& otherwise = {}) {
        return Bar{title, size, size ? size->describe() : otherwise};
    };
    m_bars = {bar(u"Owner wants"_s, sizes.wanted, u"no size"_s), bar(u"Request"_s, sizes.request),
              bar(u"Volume"_s, sizes.volume, u"unknown"_s), bar(u"Capacity"_s, sizes.capacity)};
    m_goal = progress.stage == expansion::Stage::Done ? Quantity() : sizes.goal();
    m_scale = std::max({sizes.goal(), sizes.capacity, sizes.volume.value_or(Quantity()), Quantity::fromBytes(1)});

    QStringList words;
    for (const StageMark& stage : std::as_const(m_stages))
        words.append(stage.title + ": " + stage.note);
    for (const Bar& shown : std::as_const(m_bars))
        words.append(shown.title + ": " + shown.text);
    setAccessibleDescription(words.join(". "));
    update();
}

void SizePicture::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    paintStages(painter);
    for (int index = 0; index < m_bars.size(); ++index)
        paintBar(painter, m_bars[index], QRect(0, stagesHeight + index * barLineHeight, width(), barLineHeight));
}

void SizePicture::paintStages(QPainter& painter) const
{
    for (int index = 0; index < m_stages.size(); ++index) {
        const StageMark& stage = m_stages[index];
        const int columnWidth = width() / int(m_stages.size());
        const int left = index * columnWidth;
        const QRectF glyph(left, space::tight, stageGlyphSize, stageGlyphSize);
        if (stage.tone == Tone::Neutral) {
            painter.setPen(QPen(colors().faint, 1.5));
            painter.setBrush(Qt::NoBrush);
            painter.drawEllipse(glyph.adjusted(2, 2, -2, -2));
        } else {
            paintGlyph(painter, glyph, stage.tone);
        }
        if (index + 1 < m_stages.size()) {
            painter.setPen(
                QPen(stage.tone == Tone::Good ? colors().good : colors().border, 2, Qt::SolidLine, Qt::RoundCap));
            painter.drawLine(QLineF(glyph.right() + space::small, glyph.center().y(), left + columnWidth - space::small,
                                    glyph.center().y()));
        }

        const bool awaited = stage.tone != Tone::Good && stage.tone != Tone::Neutral;
        int baseline = int(glyph.bottom()) + space::tight;
        const auto write = [&](const QString& text, TextStyle style, const QColor& color) {
            painter.setFont(fontOf(style));
            painter.setPen(color);
            const QFontMetrics metrics = painter.fontMetrics();
            painter.drawText(left, baseline + metrics.ascent(),
                             metrics.elidedText(text, Qt::ElideRight, columnWidth - space::tight));
            baseline += metrics.height();
        };
        write(stage.title, TextStyle::Strong, stage.tone == Tone::Neutral ? colors().muted : colors().text);
        write(stage.note, TextStyle::Small, awaited ? colorOf(stage.tone) : colors().muted);
    }
}

void SizePicture::paintBar(QPainter& painter, const Bar& bar, const QRect& line) const
{
    const bool isShort = bar.size && *bar.size < m_goal;
    const QColor ink = isShort ? colorOf(m_tone) : bar.size ? colors().text : colors().muted;
    paintText(painter, line, bar.title, TextStyle::Body, colors().muted);
    paintText(painter, line, bar.text, bar.size ? TextStyle::Strong : TextStyle::Body, ink, Qt::ElideNone,
              Qt::AlignRight);

    const QRectF track(barTitleWidth, line.top() + (line.height() - barThickness) / 2.0,
                       std::max(0, line.width() - barTitleWidth - barTextWidth), barThickness);
    const auto fill = [&](Quantity size, const QColor& color, double spare = 0) {
        QRectF part = track;
        part.setWidth(std::clamp(track.width() * double(size.bytes()) / double(m_scale.bytes()), 2.0,
                                 std::max(2.0, track.width() - spare)));
        fillRounded(painter, part, color, 3);
    };
    fill(m_scale, isShort ? washed(colorOf(m_tone), 0.25) : colors().sunken);
    // A shortfall stays visible, however small it is beside the whole.
    if (bar.size)
        fill(*bar.size, isShort ? colorOf(m_tone) : washed(colors().accent, 0.7), isShort ? space::small : 0);
}

} // namespace tidewatch

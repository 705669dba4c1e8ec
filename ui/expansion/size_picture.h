#pragma once

#include "core/rules/expansion/volume_group.h"
#include "models/cell.h"

#include <QWidget>

namespace tidewatch {

/// The three stages of one claim's expansion, with the awaited one marked, above bars for its four sizes.
class SizePicture : public QWidget {
public:
    SizePicture();

    /// `tone` is that of the awaited stage. The accessible description says all that is drawn.
    void present(const expansion::ClaimProgress& progress, Tone tone, Time now);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    struct StageMark {
        QString title;
        QString note;
        Tone tone;
    };
    struct Bar {
        QString title;
        std::optional<Quantity> size;
        QString text;
    };

    void paintStages(QPainter& painter) const;
    void paintBar(QPainter& painter, const Bar& bar, const QRect& line) const;

    QList<StageMark> m_stages;
    QList<Bar> m_bars;
    Quantity m_goal;
    Quantity m_scale;
    Tone m_tone = Tone::Neutral;
};

} // namespace tidewatch

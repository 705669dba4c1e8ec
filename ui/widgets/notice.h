#pragma once

#include "ui/widgets/label.h"

class QHBoxLayout;

namespace tidewatch {

class Glyph;

/// A tinted box with a glyph, a heading and a text. It is hidden while it has neither.
class Notice : public QWidget {
public:
    Notice();

    void set(Tone tone, const QString& heading, const QString& text = {});
    void clear() { set(m_tone, {}); }
    /// At the right end: a button, say.
    void addControl(QWidget* control);
    /// The heading and the text, a line each.
    QString text() const;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Tone m_tone = Tone::Neutral;
    QHBoxLayout* m_box;
    Glyph* m_glyph;
    Label* m_heading;
    Label* m_text;
};

} // namespace tidewatch

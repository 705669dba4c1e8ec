#pragma once

#include "ui/widgets/theme.h"

#include <QLabel>

namespace tidewatch {

enum class Ink { Normal, Muted, Accent, Good, Warning, Critical };

/// The only label to use: whatever it is given stays text. It wraps, can be selected, and never widens its window.
class Label : public QLabel {
public:
    explicit Label(const QString& text = {}, TextStyle style = TextStyle::Body, Ink ink = Ink::Normal);

    void setText(const QString& text);
    /// Hides the label for an empty text.
    void showText(const QString& text);
    void setInk(Ink ink);
    /// Keeps to one line, and ends in an ellipsis, with a tooltip, where that does not fit.
    Label* oneLine();

    QSize minimumSizeHint() const override;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    bool isCutOff() const;
};

/// Names a part of a detail pane or dialog.
Label* sectionHeading(const QString& text);

} // namespace tidewatch

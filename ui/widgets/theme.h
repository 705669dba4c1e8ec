#pragma once

#include "models/cell.h"

#include <QColor>
#include <QFont>

namespace tidewatch {

/// Ask for these when painting, not before: the theme can change while the window is open.
struct ThemeColors {
    QColor canvas;  ///< behind the bars
    QColor surface; ///< behind pages and cards
    QColor sunken;  ///< behind code, tracks and headings
    QColor hover;
    QColor selection;
    QColor border;  ///< hairlines and grids
    QColor outline; ///< of controls
    QColor text;
    QColor muted; ///< secondary text
    QColor faint; ///< decoration and what is disabled; too pale for text that must be read
    QColor accent;
    QColor good;
    QColor warning;
    QColor critical;
    QList<QColor> series; ///< tells lanes or lines apart, and means nothing else
};
const ThemeColors& colors();

/// Readable as text on the surface and on its own tint.
QColor colorOf(Tone tone);
/// For shapes and bars.
QColor fillOf(Tone tone);
/// An opaque background for something of that tone.
QColor tintOf(Tone tone);
/// `share` of `color` over the surface.
QColor washed(const QColor& color, double share);

enum class TextStyle {
    Title, ///< of a page or dialog
    Lead,  ///< the one sentence that says what is wrong
    Body,
    Strong,
    Small,   ///< axes and notes
    Caption, ///< headings of sections and columns, and badges
    Code,
};
QFont fontOf(TextStyle style);

/// Every margin and gap is one of these.
namespace space {
constexpr int tight = 4;
constexpr int small = 8;
constexpr int medium = 12;
constexpr int large = 16;
constexpr int page = 20; ///< from the edge of a page to its content
} // namespace space
constexpr int cornerRadius = 6;

enum class ThemeChoice { System, Light, Dark };
/// Styles the whole application, at once. Without the desktop's word, System goes by the palette that Qt started with.
void applyTheme(ThemeChoice choice, std::optional<bool> desktopPrefersDark = {});

} // namespace tidewatch

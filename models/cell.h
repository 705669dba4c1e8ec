#pragma once

#include "core/base/text.h"
#include "core/base/time.h"
#include "core/domain/finding.h"

#include <QVariant>

namespace tidewatch {

/// What a state means to the user. Each has a shape as well as a colour. Worst first.
enum class Tone { Critical, Warning, Unknown, Busy, Info, Paused, Good, Neutral };
Tone toneOf(Severity severity);

/// One cell of a table, as a value. Its texts are never read as markup.
struct Cell {
    enum class Look {
        Plain,
        Strong, ///< the row's name
        Muted,
        Code,
        Status, ///< the tone's glyph, then the text
        Badge,  ///< both in a tinted pill
    };

    QString text;
    Look look = Look::Plain;
    Tone tone = Tone::Neutral;
    QString note;               ///< follows the text, muted
    QString toolTip;            ///< a cut-off text shows in full without one
    std::optional<double> rank; ///< sorts before the text does
    std::optional<Time> since;  ///< shown in place of the text, as an age that keeps counting
    QVariant drawn;             ///< what a column's own painter draws, so that a change in it repaints the cell
    QString keywords;           ///< never shown, but a filter finds the row by them

    static Cell strong(const QString& text, const QString& note = {});
    static Cell muted(const QString& text);
    static Cell code(const QString& text);
    /// Both sort worst first.
    static Cell status(Tone tone, const QString& text);
    static Cell badge(Tone tone, const QString& text);
    /// The finding's verdict, as a badge.
    static Cell verdict(const Finding& finding);
    static Cell ranked(double rank, const QString& text);
    /// Sorts youngest first.
    static Cell age(Time since);

    friend bool operator==(const Cell&, const Cell&) = default;
};

/// Negative if `a` sorts first. Numbers in a text compare by value: db-2 comes before db-10.
int compareCells(const Cell& a, const Cell& b);

/// Qt guesses whether a tooltip is markup. This makes sure that `text` shows as it is.
QString plainToolTip(const QString& text);

/// "node-2 · 100Gi", without the parts that are empty.
QString dotted(QStringList parts);
/// "Needs restart" for `needs-restart`.
QString asWords(const QString& identifier);
QString verdictInWords(Verdict verdict);

} // namespace tidewatch

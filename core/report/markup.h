#pragma once

#include "core/report/report.h"

// A report is laid out once, in these terms. Each format spells them, and so is the one place that escapes text.
namespace tidewatch::report {

/// From Good on, a word that is shown as a badge.
enum class Look { Plain, Strong, Muted, Code, Good, Info, Warning, Critical };

/// Plain text, whatever it holds.
struct Text {
    QString content;
    Look look = Look::Plain;
    int card = 0; ///< the number of the card that it leads to, if any
};
/// Shown with a space between each two.
using Phrase = QList<Text>;

struct SizeBar {
    double share = 0; ///< of the largest size beside it
    bool fallsShort = false;
};

/// Changes in equal spans of time, oldest first.
struct Timeline {
    QList<int> counts;
    QList<bool> unwatched;
    int tallest = 1; ///< among all the timelines that are shown together
    int series = 0;
};

using TableCell = std::variant<Text, SizeBar, Timeline>;
using TableRow = QList<TableCell>;

class Markup {
public:
    virtual ~Markup() = default;

    virtual void heading(int level, const Phrase& phrase) = 0;
    virtual void paragraph(const Phrase& phrase) = 0;
    virtual void bullets(const QStringList& items) = 0;
    virtual void table(const QStringList& header, const QList<TableRow>& rows) = 0;
    virtual void code(const QStringList& lines) = 0;
    /// Sets what follows apart, where the format can.
    virtual void beginCard(int /*number*/, Look /*look*/) { }
    virtual void endCard() { }
};

QString titleOfReports(const Reports& reports);
void writeReports(Markup& markup, const Reports& reports);
void writeFinding(Markup& markup, const Report& report, const Finding& finding);
/// The field diff, churn graph, size bars or checklist of a finding; nothing for one that has none.
void writePicture(Markup& markup, const Finding& finding, Time now);

} // namespace tidewatch::report

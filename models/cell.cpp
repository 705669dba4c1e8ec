#include "models/cell.h"

#include "core/base/text.h"

#include <algorithm>

namespace tidewatch {
namespace {

bool isDecimalDigit(QChar character)
{
    return character >= u'0' && character <= u'9';
}

qsizetype digitsFrom(QStringView text, qsizetype start)
{
    return std::find_if_not(text.begin() + start, text.end(), isDecimalDigit) - text.begin() - start;
}

// QCollator's numeric mode gives this order too, but takes longer than a frame over the rows of a large estate.
int compareNaturally(QStringView a, QStringView b)
{
    const qsizetype same = std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
    const qsizetype aDigits = digitsFrom(a, same);
    const qsizetype bDigits = digitsFrom(b, same);
    const bool inNumber = (aDigits > 0 && bDigits > 0) || (same > 0 && isDecimalDigit(a[same - 1]));
    if (inNumber && aDigits != bDigits)
        return aDigits < bDigits ? -1 : 1;
    return a.sliced(same).compare(b.sliced(same));
}

} // namespace

Tone toneOf(Severity severity)
{
    switch (severity) {
    case Severity::Critical: return Tone::Critical;
    case Severity::Warning: return Tone::Warning;
    case Severity::Info: break;
    }
    return Tone::Info;
}

Cell Cell::strong(const QString& text, const QString& note)
{
    return {.text = text, .look = Look::Strong, .note = note};
}

Cell Cell::muted(const QString& text)
{
    return {.text = text, .look = Look::Muted};
}

Cell Cell::code(const QString& text)
{
    return {.text = text, .look = Look::Code};
}

Cell Cell::status(Tone tone, const QString& text)
{
    return {.text = text, .look = Look::Status, .tone = tone, .rank = double(tone)};
}

Cell Cell::badge(Tone tone, const QString& text)
{
    return {.text = text, .look = Look::Badge, .tone = tone, .rank = double(tone)};
}

Cell Cell::verdict(const Finding& finding)
{
    return badge(toneOf(finding.severity), verdictInWords(finding.verdict));
}

Cell Cell::ranked(double rank, const QString& text)
{
    return {.text = text, .rank = rank};
}

Cell Cell::age(Time since)
{
    return {.look = Look::Muted, .rank = -double(since.time_since_epoch().count()), .since = since};
}

int compareCells(const Cell& a, const Cell& b)
{
    if (a.rank != b.rank)
        return a.rank < b.rank ? -1 : 1;
    return a.text.isSharedWith(b.text) ? 0 : compareNaturally(a.text, b.text);
}

QString plainToolTip(const QString& text)
{
    if (text.isEmpty())
        return {};
    return "<p style='white-space:pre-wrap'>" + printableLines(text).toHtmlEscaped() + "</p>";
}

QString verdictInWords(Verdict verdict)
{
    if (verdict == Verdict::Node)
        return u"Node lost"_s;
    // What can be reclaimed is the space of others. The claim itself is live.
    return verdict == Verdict::Reclaimable ? u"Waiting"_s : asWords(toString(verdict));
}

QString dotted(QStringList parts)
{
    parts.removeAll(QString());
    return parts.join(u" · "_s);
}

QString asWords(const QString& identifier)
{
    return capitalized(identifier).replace(u'-', u' ');
}

} // namespace tidewatch

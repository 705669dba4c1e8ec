#include "models/cell.h"

#include "core/base/text.h"

#include <QCollator>

namespace tidewatch {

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
    return badge(toneOf(finding.severity), asWords(toString(finding.verdict)));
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
    static const QCollator natural = [] {
        QCollator collator{QLocale(QLocale::English)};
        collator.setNumericMode(true);
        return collator;
    }();
    if (a.rank != b.rank)
        return a.rank < b.rank ? -1 : 1;
    return a.text == b.text ? 0 : natural.compare(a.text, b.text);
}

QString plainToolTip(const QString& text)
{
    if (text.isEmpty())
        return {};
    return "<p style='white-space:pre-wrap'>" + printableLines(text).toHtmlEscaped() + "</p>";
}

QString printableLines(const QString& text)
{
    QStringList lines = text.split(u'\n');
    for (QString& line : lines)
        line = printable(line);
    return lines.join(u'\n');
}

QString asWords(const QString& identifier)
{
    return capitalized(identifier).replace(u'-', u' ');
}

} // namespace tidewatch

#pragma once

#include "core/base/result.h"

#include <QJsonObject>
#include <QStringList>

#include <cstdio>

namespace tidewatch::plugin {

enum class Style { Plain, Bold, Dim, Red, Yellow, Green, Blue };

struct Span {
    // Implicit, so that plain text needs no braces.
    Span(QString content, Style look = Style::Plain)
        : text(std::move(content))
        , style(look)
    {
    }
    Span(const char* content, Style look = Style::Plain)
        : Span(QString::fromUtf8(content), look)
    {
    }

    QString text;
    Style style;
};
using Line = QList<Span>;

/// Writes to a stream, in colour and wrapped where that is a terminal. No text can reach it as a control sequence.
class Console {
public:
    explicit Console(FILE* stream);

    void print(const Line& line = {}) const;
    void prompt(const QString& text) const;
    /// `lead` starts the first line, and as many spaces each further one.
    void paragraph(const Span& lead, const Span& text) const;
    /// The header is printed in upper case.
    void table(const QStringList& header, const QList<Line>& rows) const;
    void json(const QJsonObject& object) const;
    /// Whole lines, neither wrapped, coloured nor masked: each value in them has been through printable().
    void document(const QString& text) const;
    /// Why something could not be written. A reader that has left, as "head" does, has all that it wants.
    std::optional<Error> failure() const;

private:
    QByteArray encode(const Span& span) const;
    void write(const QByteArray& bytes) const;

    FILE* m_stream;
    bool m_colour;
    qsizetype m_width = 0; ///< zero where lines are not wrapped
    mutable int m_errno = 0;
};

const Console& out();
const Console& err();
/// On standard error.
void warn(const QString& text);

} // namespace tidewatch::plugin

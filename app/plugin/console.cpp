#include "app/plugin/console.h"

#include "core/base/secrets.h"
#include "core/base/text.h"

#include <QJsonDocument>

#include <cerrno>
#include <sys/ioctl.h>
#include <unistd.h>

namespace tidewatch::plugin {
namespace {

QStringList wrapped(const QString& text, qsizetype width)
{
    QStringList lines{QString()};
    for (const QString& word : text.split(u' ')) {
        if (lines.last().isEmpty())
            lines.last() = word;
        else if (lines.last().size() + 1 + word.size() > width)
            lines.append(word);
        else
            lines.last() += u' ' + word;
    }
    return lines;
}

} // namespace

Console::Console(FILE* stream)
    : m_stream(stream)
    , m_colour(isatty(fileno(stream)) != 0 && qEnvironmentVariableIsEmpty("NO_COLOR") && qgetenv("TERM") != "dumb")
{
    constexpr qsizetype widestReadable = 120;
    if (winsize size{}; ioctl(fileno(stream), TIOCGWINSZ, &size) == 0)
        m_width = std::min<qsizetype>(size.ws_col, widestReadable);
}

QByteArray Console::encode(const Span& span) const
{
    static constexpr const char* codes[] = {"", "1", "2", "1;31", "1;33", "32", "36"};
    const QByteArray text = printable(span.text).toUtf8();
    if (!m_colour || span.style == Style::Plain)
        return text;
    return "\x1b[" + QByteArray(codes[int(span.style)]) + 'm' + text + "\x1b[0m";
}

void Console::write(const QByteArray& bytes) const
{
    const auto size = size_t(bytes.size());
    if (std::fwrite(bytes.constData(), 1, size, m_stream) != size || std::fflush(m_stream) != 0)
        m_errno = errno;
}

std::optional<Error> Console::failure() const
{
    if (std::ferror(m_stream) == 0 || m_errno == EPIPE)
        return std::nullopt;
    return Error{Error::Kind::Input, u"writing the output"_s, qt_error_string(m_errno != 0 ? m_errno : EIO)};
}

void Console::print(const Line& line) const
{
    QByteArray bytes;
    for (const Span& span : line)
        bytes += encode(span);
    write(bytes + '\n');
}

void Console::prompt(const QString& text) const
{
    write(encode({text, Style::Bold}));
}

void Console::paragraph(const Span& lead, const Span& text) const
{
    const QStringList lines
        = m_width > 0 ? wrapped(masked(text.text), m_width - lead.text.size()) : QStringList{text.text};
    for (qsizetype index = 0; index < lines.size(); ++index)
        print({index == 0 ? lead : Span(QString(lead.text.size(), u' ')), {lines[index], text.style}});
}

void Console::table(const QStringList& header, const QList<Line>& rows) const
{
    QList<Line> lines{{}};
    for (const QString& title : header)
        lines.first().append({title.toUpper(), Style::Bold});
    lines += rows;

    QList<qsizetype> widths(header.size());
    for (Line& line : lines) {
        for (qsizetype column = 0; column < line.size(); ++column) {
            line[column].text = printable(line[column].text);
            widths[column] = std::max(widths[column], line[column].text.size());
        }
    }
    constexpr qsizetype gutter = 2;
    for (Line& line : lines) {
        while (line.size() > 1 && line.last().text.isEmpty())
            line.removeLast();
        for (qsizetype column = 0; column + 1 < line.size(); ++column)
            line[column].text = line[column].text.leftJustified(widths[column] + gutter);
        print(line);
    }
}

void Console::json(const QJsonObject& object) const
{
    // In pieces: a large report would otherwise be held several times over.
    constexpr qsizetype piece = 1 << 16;
    const QByteArray text = QJsonDocument(masked(object)).toJson();
    for (qsizetype start = 0, end = 0; start < text.size(); start = end) {
        end = text.indexOf('\n', std::min(start + piece, text.size() - 1)) + 1;
        document(QString::fromUtf8(text.sliced(start, end - start)));
    }
}

void Console::document(const QString& text) const
{
    write(withControlsSpeltOut(text).toUtf8());
}

const Console& out()
{
    static const Console console(stdout);
    return console;
}

const Console& err()
{
    static const Console console(stderr);
    return console;
}

void warn(const QString& text)
{
    err().paragraph({"warning: ", Style::Yellow}, text);
}

} // namespace tidewatch::plugin

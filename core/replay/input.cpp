#include "core/replay/input.h"

#include <QThread>

#include <algorithm>

namespace tidewatch::replay {

Input::Input(const QString& path)
    : m_file(path)
{
}

bool Input::readMore()
{
    if (m_ended || m_failure)
        return false;
    if (QThread::currentThread()->isInterruptionRequested())
        m_failure = Error{.kind = Error::Kind::Cancelled, .detail = u"Cancelled."_s};
    else if (held().size() > largestPiece)
        m_failure = problem(u"the object at line %1 is larger than %2 MiB, which no cluster stores"_s.arg(lineNumber())
                                .arg(largestPiece >> 20));
    if (m_failure)
        return false;

    const Result<QByteArrayView> block = m_file.nextBlock();
    if (!block) {
        m_failure = problem(block.error().detail);
        return false;
    }
    lineNumber();
    m_buffer.erase(0, m_position);
    m_position = m_counted = 0;
    m_buffer.append(block->begin(), block->end());
    m_ended = block->isEmpty();
    return !m_ended;
}

std::string_view Input::line()
{
    for (size_t searched = 0;;) {
        if (const size_t end = held().find('\n', searched); end != std::string_view::npos)
            return held().substr(0, end + 1);
        searched = held().size();
        if (!readMore())
            return m_failure ? std::string_view() : held();
    }
}

std::optional<char> Input::firstAfterSpace()
{
    constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF"; // joined files have one in the middle too
    for (;;) {
        drop(std::min(held().find_first_not_of(" \t\r\n"), held().size()));
        if (held().size() < byteOrderMark.size() && readMore())
            continue;
        if (!held().starts_with(byteOrderMark))
            return held().empty() ? std::nullopt : std::optional(held().front());
        drop(byteOrderMark.size());
    }
}

Error Input::problem(const QString& detail, const QString& hint) const
{
    return m_failure.value_or(Error{Error::Kind::Input, "reading " + m_file.name(), detail, hint});
}

qint64 Input::lineNumber()
{
    m_lines += std::ranges::count(std::string_view(m_buffer).substr(m_counted, m_position - m_counted), '\n');
    m_counted = m_position;
    return m_lines + 1;
}

} // namespace tidewatch::replay

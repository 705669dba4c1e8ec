#include "core/io/input.h"

#include <QThread>

#include <algorithm>

namespace tidewatch::io {

Input::Input(File file)
    : m_name(std::move(file.name))
    , m_isMember(file.isMember)
    , m_text(asUtf8(std::move(file.bytes)))
{
}

Input::Input(const QString& path)
    : Input(Files({path}).next().value_or(File{path, false, blocksOf({})}))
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

    const Result<QByteArrayView> block = m_text();
    if (!block) {
        m_failure = Error{block.error().kind, "reading " + m_name, block.error().detail, block.error().hint};
        return false;
    }
    lineNumber();
    m_buffer.erase(0, m_position);
    m_erased += m_position;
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
    do
        drop(std::min(held().find_first_not_of(" \t\r\n"), held().size()));
    while (held().empty() && readMore());
    return held().empty() ? std::nullopt : std::optional(held().front());
}

Error Input::problem(const QString& detail, const QString& hint) const
{
    return m_failure.value_or(Error{Error::Kind::Input, "reading " + m_name, detail, hint});
}

qint64 Input::lineNumber()
{
    const std::string_view dropped(m_buffer.data(), m_position);
    while ((m_counted = dropped.find('\n', m_counted) + 1) > 0)
        ++m_lines;
    m_counted = m_position;
    return m_lines + 1;
}

} // namespace tidewatch::io

#pragma once

#include "core/io/files.h"

#include <string>

namespace tidewatch::io {

/// The text of a file, of which only the piece that is being read is held. It ends early if the file cannot be
/// read, or if the thread is asked to stop.
class Input {
public:
    /// The API server stores no object above 1.5 MiB, and kubectl's indentation makes one a few times as long.
    static constexpr size_t largestPiece = size_t(32) << 20;

    explicit Input(File file);
    /// Of the first file there.
    explicit Input(const QString& path);

    const QString& name() const { return m_name; }
    bool isMember() const { return m_isMember; }

    /// What was read and not yet dropped. Valid until more is read.
    std::string_view held() const { return {m_buffer.data() + m_position, m_buffer.size() - m_position}; }
    /// False at the end.
    bool readMore();
    void drop(size_t length) { m_position += length; }
    /// For text that is known to hold no line break, and so need not be searched for one.
    void dropWithinLine(size_t length)
    {
        lineNumber();
        m_counted = m_position += length;
    }
    /// How much was dropped in all.
    size_t offset() const { return m_erased + m_position; }
    /// The next line with its line break, which only the last one can lack. It is not dropped.
    std::string_view line();
    /// Drops white space, and gives the byte after it, or nothing at the end.
    std::optional<char> firstAfterSpace();

    /// Why it ended early.
    const std::optional<Error>& failure() const { return m_failure; }
    bool wasCancelled() const { return m_failure && m_failure->kind == Error::Kind::Cancelled; }
    /// An error about this file, unless a failure to read it came first.
    Error problem(const QString& detail, const QString& hint = {}) const;
    /// Of the first byte that is held.
    qint64 lineNumber();

private:
    QString m_name;
    bool m_isMember;
    Blocks m_text;
    std::string m_buffer;
    size_t m_position = 0;
    size_t m_erased = 0;
    size_t m_counted = 0; ///< the line breaks before this place are in m_lines
    qint64 m_lines = 0;
    bool m_ended = false;
    std::optional<Error> m_failure;
};

} // namespace tidewatch::io

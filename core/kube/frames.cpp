#include "core/kube/frames.h"

namespace tidewatch::kube {

void FrameSplitter::append(QByteArrayView bytes)
{
    if (!m_overflowed)
        m_buffer.append(bytes);
}

std::optional<QByteArrayView> FrameSplitter::next()
{
    while (!m_overflowed) {
        const qsizetype end = m_buffer.indexOf('\n', m_scanned);
        m_overflowed = (end < 0 ? m_buffer.size() : end) - m_start > largestFrame;
        if (end < 0 || m_overflowed)
            break;
        const QByteArrayView frame = QByteArrayView(m_buffer).sliced(m_start, end - m_start).trimmed();
        m_start = m_scanned = end + 1;
        if (!frame.isEmpty())
            return frame;
    }
    if (m_start > 0)
        m_buffer = m_buffer.sliced(std::exchange(m_start, 0));
    m_scanned = m_buffer.size();
    return std::nullopt;
}

} // namespace tidewatch::kube

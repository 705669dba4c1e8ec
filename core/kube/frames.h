#pragma once

#include <QByteArray>

#include <optional>

namespace tidewatch::kube {

/// Cuts the body of a watch into its lines, wherever the network split it.
class FrameSplitter {
public:
    static constexpr qsizetype largestFrame = 16 << 20;

    void append(QByteArrayView bytes);
    /// The next whole frame that is not blank. It is valid until the next call.
    std::optional<QByteArrayView> next();
    /// A frame is past the limit, so no more will come.
    bool overflowed() const { return m_overflowed; }

private:
    QByteArray m_buffer;
    qsizetype m_start = 0;
    qsizetype m_scanned = 0;
    bool m_overflowed = false;
};

} // namespace tidewatch::kube

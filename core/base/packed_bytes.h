#pragma once

#include <QByteArray>

namespace tidewatch {

/// Bytes that are kept for long and seldom read. An object's JSON takes about half the memory this way.
class PackedBytes {
public:
    PackedBytes() = default;
    explicit PackedBytes(QByteArrayView bytes);

    QByteArray unpacked() const;

private:
    QByteArray m_packed;
    int m_size = 0;
};

} // namespace tidewatch

#include "core/base/packed_bytes.h"

#include <QVarLengthArray>

#include <lz4.h>

namespace tidewatch {

PackedBytes::PackedBytes(QByteArrayView bytes)
    : m_size(int(bytes.size()))
{
    QVarLengthArray<char, 16384> room(LZ4_compressBound(m_size));
    m_packed = QByteArray(room.data(), LZ4_compress_default(bytes.data(), room.data(), m_size, int(room.size())));
}

QByteArray PackedBytes::unpacked() const
{
    QByteArray bytes(m_size, Qt::Uninitialized);
    bytes.truncate(LZ4_decompress_safe(m_packed.constData(), bytes.data(), int(m_packed.size()), m_size));
    return bytes;
}

} // namespace tidewatch

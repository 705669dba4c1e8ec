#include "core/io/blocks.h"

#include <QFile>
#include <QStringDecoder>

#include <unistd.h>
#include <zlib.h>

#include <memory>
#include <utility>

namespace tidewatch::io {
namespace {

class Gunzip {
public:
    explicit Gunzip(Blocks packed)
        : m_packed(std::move(packed))
    {
        constexpr int gzipOnly = 16;
        inflateInit2(&m_stream, MAX_WBITS + gzipOnly);
    }
    ~Gunzip() { inflateEnd(&m_stream); }
    Q_DISABLE_COPY_MOVE(Gunzip)

    Result<QByteArrayView> next()
    {
        m_stream.next_out = reinterpret_cast<Bytef*>(m_block.data());
        for (m_stream.avail_out = blockSize; m_stream.avail_out > 0;) {
            if (m_stream.avail_in == 0) {
                Result<QByteArrayView> more = m_packed();
                if (!more)
                    return more;
                m_stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(more->data()));
                m_stream.avail_in = uInt(more->size());
            }
            // Another member may follow. As in gunzip, anything else is padding.
            if (m_state == Z_STREAM_END && (m_stream.avail_in == 0 || *m_stream.next_in != 0x1f))
                break;
            if (m_state == Z_STREAM_END)
                inflateReset(&m_stream);
            m_state = inflate(&m_stream, Z_NO_FLUSH);
            if (m_state == Z_BUF_ERROR)
                break;
            if (m_state != Z_OK && m_state != Z_STREAM_END)
                return Error{Error::Kind::Input, {}, u"its gzip data is damaged"_s, u"Copy or export it again."_s};
        }
        return QByteArrayView(m_block).chopped(m_stream.avail_out);
    }

private:
    Blocks m_packed;
    z_stream m_stream{};
    int m_state = Z_OK;
    QByteArray m_block{blockSize, Qt::Uninitialized};
};

} // namespace

Blocks blocksOfFile(const QString& path)
{
    return [path, file = std::make_shared<QFile>(path), block = QByteArray()]() mutable -> Result<QByteArrayView> {
        constexpr auto mode = QFile::ReadOnly | QFile::Unbuffered;
        const bool open = file->isOpen() || (path == u"-" ? file->open(STDIN_FILENO, mode) : file->open(mode));
        block.resize(blockSize);
        const qint64 length = open ? file->read(block.data(), blockSize) : -1;
        if (length < 0)
            return Error{Error::Kind::Input, {}, file->errorString()};
        return QByteArrayView(block).first(length);
    };
}

Blocks blocksOf(QByteArrayView bytes, qsizetype size)
{
    return [bytes, size]() mutable {
        const qsizetype length = std::min(size, bytes.size());
        return std::exchange(bytes, bytes.sliced(length)).first(length);
    };
}

QByteArrayView peek(Blocks& stream)
{
    Blocks rest = std::move(stream);
    const Result<QByteArrayView> first = rest();
    stream = [first, rest = std::move(rest), given = false]() mutable {
        return std::exchange(given, true) ? rest() : first;
    };
    return first ? *first : QByteArrayView();
}

bool isGzip(Blocks& stream)
{
    return peek(stream).startsWith("\x1f\x8b");
}

Blocks gunzipped(Blocks stream)
{
    if (!isGzip(stream))
        return stream;
    return [gunzip = std::make_shared<Gunzip>(std::move(stream))] { return gunzip->next(); };
}

Blocks asUtf8(Blocks stream)
{
    const std::optional<QStringConverter::Encoding> marked = QStringConverter::encodingForData(peek(stream));
    if (!marked)
        return stream;
    return [stream = std::move(stream), decoder = std::make_shared<QStringDecoder>(*marked),
            text = QByteArray()]() mutable -> Result<QByteArrayView> {
        for (;;) {
            Result<QByteArrayView> block = stream();
            if (!block || block->isEmpty())
                return block;
            // Files that were joined have a mark in the middle too.
            text = QString(decoder->decode(*block)).remove(QChar::ByteOrderMark).toUtf8();
            if (!text.isEmpty())
                return QByteArrayView(text);
        }
    };
}

} // namespace tidewatch::io

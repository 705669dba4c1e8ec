#include "core/audit/log_file.h"

#include <QFile>
#include <QFileInfo>

#include <unistd.h>
#include <zlib.h>

#include <cerrno>

namespace tidewatch::audit {

LogFile::LogFile(QString path)
    : m_path(std::move(path))
{
}

LogFile::~LogFile()
{
    if (m_file)
        gzclose(m_file);
}

QString LogFile::name() const
{
    return m_path == u"-" ? u"standard input"_s : m_path;
}

Result<> LogFile::open()
{
    if (m_path != u"-" && QFileInfo(m_path).isDir())
        return Error{Error::Kind::Input, {}, u"it is a folder"_s, u"Name the log files in it."_s};
    if (m_path.startsWith(":/"_L1))
        m_resourceCopy.reset(QTemporaryFile::createNativeFile(m_path));
    const QString onDisk = m_resourceCopy && m_resourceCopy->flush() ? m_resourceCopy->fileName() : m_path;
    m_file = m_path == u"-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(QFile::encodeName(onDisk).constData(), "rb");
    if (!m_file)
        return Error{Error::Kind::Input, {}, qt_error_string(errno)};
    constexpr unsigned blockSize = 256 * 1024;
    gzbuffer(m_file, blockSize / 4);
    m_block.resize(blockSize);
    return {};
}

Result<QByteArrayView> LogFile::nextBlock()
{
    if (!m_file) {
        if (const auto opened = open(); !opened)
            return opened.error();
    }
    // A gzip stream that merely stops early is no error here: it reads like a log with a cut-off last line.
    const int length = gzread(m_file, m_block.data(), unsigned(m_block.size()));
    if (length >= 0)
        return asUtf8({m_block.constData(), length});
    int code = Z_OK;
    gzerror(m_file, &code);
    if (code == Z_ERRNO)
        return Error{Error::Kind::Input, {}, qt_error_string(errno)};
    return Error{Error::Kind::Input, {}, u"its gzip data is damaged"_s, u"Copy or export the file again."_s};
}

qint64 LogFile::storedBytesRead() const
{
    return m_file ? std::max<qint64>(gzoffset(m_file), 0) : 0;
}

QByteArrayView LogFile::asUtf8(QByteArrayView block)
{
    // Windows PowerShell saves redirected output as UTF-16.
    if (!m_encoding) {
        m_encoding = QStringConverter::encodingForData(block).value_or(QStringConverter::Utf8);
        m_decoder = QStringDecoder(*m_encoding);
    }
    if (m_encoding == QStringConverter::Utf8)
        return block;
    m_converted = QString(m_decoder(block)).toUtf8();
    return m_converted;
}

} // namespace tidewatch::audit

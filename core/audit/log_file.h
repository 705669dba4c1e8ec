#pragma once

#include "core/base/result.h"

#include <QStringDecoder>
#include <QTemporaryFile>

struct gzFile_s;

namespace tidewatch::audit {

/// A file, a Qt resource or standard input, plain or gzipped, as blocks of UTF-8.
class LogFile {
public:
    explicit LogFile(QString path);
    ~LogFile();
    Q_DISABLE_COPY_MOVE(LogFile)

    QString name() const;
    /// Valid until the next call, and empty at the end.
    Result<QByteArrayView> nextBlock();
    qint64 storedBytesRead() const;

private:
    Result<> open();
    QByteArrayView asUtf8(QByteArrayView block);

    QString m_path;
    std::unique_ptr<QTemporaryFile> m_resourceCopy;
    gzFile_s* m_file = nullptr;
    QByteArray m_block;
    QByteArray m_converted;
    std::optional<QStringConverter::Encoding> m_encoding;
    QStringDecoder m_decoder;
};

} // namespace tidewatch::audit

#pragma once

#include "core/base/result.h"

#include <functional>

namespace tidewatch::io {

/// A stream. Each call gives the next block, which is valid until the next call, and an empty one at the end.
using Blocks = std::function<Result<QByteArrayView>()>;

constexpr qsizetype blockSize = qsizetype(256) << 10;

/// A file, a Qt resource, or standard input for "-".
Blocks blocksOfFile(const QString& path);
Blocks blocksOf(QByteArrayView bytes, qsizetype size = blockSize);
/// The first block, which the stream will give again. Empty if it cannot be read.
QByteArrayView peek(Blocks& stream);

bool isGzip(Blocks& stream);
/// What is not gzip passes as it is. A stream that merely stops early is no error: it reads like a file that was cut.
Blocks gunzipped(Blocks stream);
/// The one place where bytes become text. They are UTF-8, unless a byte order mark says otherwise.
Blocks asUtf8(Blocks stream);

} // namespace tidewatch::io

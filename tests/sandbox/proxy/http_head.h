#pragma once

#include <QByteArrayList>

namespace tidewatch::sandbox {

/// The start of an HTTP message.
struct HttpHead {
    QByteArrayList first; ///< the words of the first line
    QByteArrayList headers;

    static HttpHead parse(const QByteArray& text)
    {
        QByteArrayList lines = QByteArray(text).replace("\r\n", "\n").split('\n');
        const QByteArray first = lines.takeFirst();
        return {first.split(' '), lines};
    }
    QByteArray value(const QByteArray& name) const
    {
        for (const QByteArray& header : headers) {
            if (header.toLower().startsWith(name + ':'))
                return header.mid(name.size() + 1).trimmed();
        }
        return {};
    }
    void remove(const QByteArrayList& names)
    {
        headers.removeIf(
            [&](const QByteArray& line) { return names.contains(line.left(line.indexOf(':')).toLower()); });
    }
    QByteArray bytes() const { return first.join(' ') + "\r\n" + headers.join("\r\n") + "\r\n\r\n"; }
};

} // namespace tidewatch::sandbox

#include "tests/support/archives.h"

#include <archive.h>
#include <archive_entry.h>

namespace tidewatch::testing {

QByteArray archiveOf(const Members& members, const QByteArray& ending)
{
    QByteArray bytes;
    const auto append = [](archive*, void* target, const void* data, size_t length) {
        static_cast<QByteArray*>(target)->append(static_cast<const char*>(data), qsizetype(length));
        return la_ssize_t(length);
    };
    archive* writer = archive_write_new();
    if (archive_write_set_format_filter_by_ext(writer, ("a." + ending).constData()) != ARCHIVE_OK)
        qFatal("Cannot write a %s", ending.constData());
    archive_write_open(writer, &bytes, nullptr, append, nullptr);
    for (const auto [path, content] : members.asKeyValueRange()) {
        archive_entry* entry = archive_entry_new();
        archive_entry_set_pathname(entry, qPrintable(path));
        archive_entry_set_mode(entry, AE_IFREG | 0644);
        archive_entry_set_size(entry, content.size());
        archive_write_header(writer, entry);
        archive_write_data(writer, content.constData(), size_t(content.size()));
        archive_entry_free(entry);
    }
    archive_write_free(writer);
    return bytes;
}

} // namespace tidewatch::testing

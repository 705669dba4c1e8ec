#include "core/io/files.h"

#include <QDirIterator>
#include <QFileInfo>

#include <archive.h>
#include <archive_entry.h>

#include <array>
#include <utility>

namespace tidewatch::io {
namespace {

Error pastLimit(const QString& detail)
{
    return {Error::Kind::Input, {}, detail, u"Unpack it yourself, and give the part that you need."_s};
}

Error tooManyFiles()
{
    return pastLimit(u"it holds more than the limit of %1 files"_s.arg(Files::mostFiles));
}

/// Finder puts a hidden twin beside each file that it packs.
bool isHidden(const QString& path)
{
    return path.section(u'/', -1).startsWith(u'.');
}

} // namespace

struct Files::Meter {
    std::array<qint64, deepestPacking + 2> bytes{}; ///< by depth: first those that are stored
    std::optional<Error> failure;
};

/// Whatever libarchive makes of a stream: a tar or zip file, or else the one file that it is.
class Files::Archive {
public:
    Archive(File file, int level)
        : name(std::move(file.name))
        , depth(level)
        , m_packed(std::move(file.bytes))
    {
        // Not gzip, whose checksum libarchive ignores, and no filter for which it always starts a program.
        for (const auto support :
             {archive_read_support_filter_bzip2, archive_read_support_filter_xz, archive_read_support_filter_zstd,
              archive_read_support_format_tar, archive_read_support_format_zip_streamable,
              archive_read_support_format_raw, archive_read_support_format_empty})
            support(m_archive);
        if (archive_read_open(m_archive, this, nullptr, readPacked, nullptr) < ARCHIVE_WARN)
            fail();
    }
    ~Archive() { archive_read_free(m_archive); }
    Q_DISABLE_COPY_MOVE(Archive)

    /// False at the end, and after a failure.
    bool advance()
    {
        const int state = failure ? ARCHIVE_EOF : archive_read_next_header(m_archive, &m_entry);
        if (state < ARCHIVE_WARN || state == ARCHIVE_RETRY)
            fail();
        m_hasEntry = !failure && state != ARCHIVE_EOF;
        return m_hasEntry;
    }
    bool hasMembers() const
    {
        const int format = archive_format(m_archive) & ARCHIVE_FORMAT_BASE_MASK;
        return format == ARCHIVE_FORMAT_TAR || format == ARCHIVE_FORMAT_ZIP;
    }
    /// Empty for a folder, a link and the like.
    QString memberPath() const
    {
        return m_hasEntry && archive_entry_filetype(m_entry) == AE_IFREG && !archive_entry_hardlink(m_entry)
            ? QString::fromUtf8(archive_entry_pathname(m_entry)).replace(u'\\', u'/')
            : QString();
    }

    Result<QByteArrayView> nextBlock()
    {
        const void* data = nullptr;
        size_t length = 0;
        if (m_hasEntry && !failure && hasMembers()) {
            m_block.resize(blockSize);
            const la_ssize_t read = archive_read_data(m_archive, m_block.data(), blockSize);
            return read < 0 ? fail() : Result<QByteArrayView>(QByteArrayView(m_block).first(read));
        }
        // A plain file passes through without a copy.
        la_int64_t offset = 0;
        if (m_hasEntry && !failure && archive_read_data_block(m_archive, &data, &length, &offset) < 0)
            fail();
        return failure ? *failure
                       : Result<QByteArrayView>(QByteArrayView(static_cast<const char*>(data), qsizetype(length)));
    }

    const QString name;
    const int depth;
    std::optional<Error> failure;
    bool isVisited = false; ///< its first member was looked at

private:
    static la_ssize_t readPacked(archive*, void* context, const void** data)
    {
        auto* self = static_cast<Archive*>(context);
        const Result<QByteArrayView> block = self->m_packed();
        if (!block) {
            self->failure = block.error();
            return -1;
        }
        *data = block->data();
        return block->size();
    }

    Error fail()
    {
        const QString cause = QString::fromUtf8(archive_error_string(m_archive));
        failure = failure.value_or(Error{Error::Kind::Input,
                                         {},
                                         u"the archive is cut off, damaged or encrypted (%1)"_s.arg(cause),
                                         u"Copy it again, or unpack it and give the folder."_s});
        return *failure;
    }

    Blocks m_packed;
    archive* m_archive = archive_read_new();
    archive_entry* m_entry = nullptr;
    bool m_hasEntry = false;
    QByteArray m_block;
};

Files::Files(const QStringList& paths)
    : m_meter(std::make_shared<Meter>())
{
    for (const QString& path : paths) {
        if (path != u"-" && QFileInfo(path).isDir())
            addFolder(path);
        else
            m_stored.append({path, false});
    }
    for (const Stored& stored : std::as_const(m_stored)) {
        const QFileInfo file(stored.path);
        m_storedSize += file.size();
        if (stored.path == u"-" || !file.isFile()) {
            m_storedSize = 0;
            break;
        }
    }
}

Files::~Files() = default;

// A link in someone else's bundle could lead to any file of this machine.
void Files::addFolder(const QString& path)
{
    QStringList found;
    QDirIterator walk(QDir::cleanPath(path), QDir::Files | QDir::NoSymLinks, QDirIterator::Subdirectories);
    while (walk.hasNext() && found.size() <= mostFiles)
        found.append(walk.next());
    if (!m_meter->failure && (found.isEmpty() || found.size() > mostFiles)) {
        m_current = path;
        m_meter->failure
            = found.isEmpty() ? Error{Error::Kind::Input, {}, u"it is a folder with no files"_s} : tooManyFiles();
    }
    found.sort();
    for (const QString& file : std::as_const(found))
        m_stored.append({file, true});
}

qint64 Files::storedBytesRead() const
{
    return m_meter->bytes[0];
}

std::optional<File> Files::next()
{
    for (std::optional<File> file;;) {
        if (m_meter->failure) {
            m_stored.clear();
            m_archives.clear();
            const Error failure = *std::exchange(m_meter->failure, {});
            return File{m_current, false, [failure] { return failure; }};
        }
        if (m_archives.empty()) {
            if (m_stored.isEmpty())
                return std::nullopt;
            const Stored stored = m_stored.takeFirst();
            m_current = stored.path == u"-" ? u"standard input"_s : stored.path;
            file = unpack({m_current, stored.isMember, metered(blocksOfFile(stored.path), 0)}, 0);
        } else {
            file = nextMember();
        }
        if (file)
            return file;
    }
}

std::optional<File> Files::nextMember()
{
    const std::shared_ptr<Archive> archive = m_archives.back();
    const Blocks bytes = metered([archive] { return archive->nextBlock(); }, archive->depth);
    if (std::exchange(archive->isVisited, true)) {
        // To skip the rest of a member is to unpack it, so that counts too.
        for (Result<QByteArrayView> rest; (rest = bytes()) && !rest->isEmpty();) { }
        if (m_meter->failure || !archive->advance()) {
            m_meter->failure = m_meter->failure ? m_meter->failure : archive->failure;
            m_archives.pop_back();
            return std::nullopt;
        }
    }
    if (++m_members > mostFiles)
        m_meter->failure = tooManyFiles();
    const QString path = archive->memberPath();
    if (path.isEmpty() || isHidden(path) || m_meter->failure)
        return std::nullopt;
    return unpack({archive->name + u'/' + QDir::cleanPath(path), true, bytes}, archive->depth);
}

/// Nothing if the file is an archive, whose members come next.
std::optional<File> Files::unpack(File file, int depth)
{
    // Firehose compresses what CloudWatch has compressed already.
    while (depth <= deepestPacking && isGzip(file.bytes))
        file.bytes = metered(gunzipped(std::move(file.bytes)), ++depth);
    if (depth > deepestPacking) {
        m_meter->failure = pastLimit(u"it is packed more than the limit of %1 levels deep"_s.arg(deepestPacking));
        return std::nullopt;
    }
    const auto archive = std::make_shared<Archive>(file, depth + 1);
    if (archive->advance() && archive->hasMembers()) {
        m_archives.push_back(archive);
        return std::nullopt;
    }
    file.bytes = metered([archive] { return archive->nextBlock(); }, archive->depth);
    return file;
}

Blocks Files::metered(Blocks stream, int depth) const
{
    return [stream = std::move(stream), meter = m_meter, depth]() -> Result<QByteArrayView> {
        if (meter->bytes.at(depth) > expansionAllowance + greatestExpansion * meter->bytes[0])
            meter->failure
                = pastLimit(u"it unpacks to more than the limit of %1 times its size"_s.arg(greatestExpansion));
        Result<QByteArrayView> block = meter->failure ? *meter->failure : stream();
        meter->bytes.at(depth) += block ? block->size() : 0;
        return block;
    };
}

} // namespace tidewatch::io

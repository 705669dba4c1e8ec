#pragma once

#include "core/io/blocks.h"

#include <QStringList>

#include <memory>
#include <vector>

namespace tidewatch::io {

struct File {
    QString name;          ///< a member's is the archive's, a slash, and its own
    bool isMember = false; ///< found in a folder or an archive, and not named by the user
    Blocks bytes;          ///< unpacked. If the file cannot be read, this gives the error
};

/// The files at some paths, in their folders, and in their archives. Nothing is unpacked to disk.
class Files {
public:
    static constexpr qsizetype mostFiles = 200'000;
    static constexpr int deepestPacking = 6; ///< a .tar.gz is two levels
    /// What is unpacked may be this many times what is stored, beyond the allowance.
    static constexpr qint64 greatestExpansion = 250;
    static constexpr qint64 expansionAllowance = qint64(64) << 20;

    explicit Files(const QStringList& paths);
    ~Files();
    Q_DISABLE_COPY_MOVE(Files)

    /// Ends the use of the file before. A broken archive or a passed limit comes as a last file that is no member.
    std::optional<File> next();
    qint64 storedBytesRead() const;
    /// Zero if one of the files is a pipe.
    qint64 storedSize() const { return m_storedSize; }

private:
    class Archive;
    struct Meter;
    struct Stored {
        QString path;
        bool isMember;
    };

    void addFolder(const QString& path);
    std::optional<File> nextMember();
    std::optional<File> unpack(File file, int depth);
    Blocks metered(Blocks stream, int depth) const;

    QList<Stored> m_stored;
    qint64 m_storedSize = 0;
    qsizetype m_members = 0;
    QString m_current;
    std::shared_ptr<Meter> m_meter;
    std::vector<std::shared_ptr<Archive>> m_archives; ///< the outermost first
};

} // namespace tidewatch::io

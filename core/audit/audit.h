#pragma once

#include "core/base/result.h"
#include "core/base/time.h"
#include "core/domain/finding.h"

#include <functional>

namespace tidewatch {

class Catalogue;

/// The detail of every `wasted-writes` finding.
struct WasteDetail : Detail {
    double share = 0;               ///< of all the user's writes, from 0 to 1
    std::optional<Duration> period; ///< the usual gap between two wasted writes, or the mean gap if not `regular`
    bool regular = false;
    QString userAgent;
    QString sampleAuditId;

    /// "every 60 s", "about every 12 minutes", or nothing.
    QString describePeriod() const;
};

struct UserWrites {
    QString name;
    qint64 writes = 0; ///< without dry runs
    qint64 wasted = 0; ///< the sum of the counts of this user's findings
    qint64 objects = 0;

    double share() const { return writes > 0 ? double(wasted) / double(writes) : 0; }
};

struct AuditReport {
    QList<Finding> findings; ///< in the order of `users`, and within a user the largest count first
    QList<UserWrites> users; ///< everyone who wrote, the most wasteful first
    qint64 events = 0;       ///< of any verb and stage, repeats included
    qint64 writes = 0;       ///< distinct write requests, without dry runs
    qint64 wasted = 0;
    qint64 duplicates = 0;   ///< writes that were logged more than once, and counted once
    qint64 skippedLines = 0; ///< cut off, damaged, too large, or not an audit event
    std::optional<Time> firstWrite;
    std::optional<Time> lastWrite;
    QStringList notes; ///< what was skipped, and what the log's level could not prove

    /// One sentence with the totals.
    QString summary() const;
};

/// "40%", and never "0%" or "100%" unless it is exactly that.
QString describeShare(double share);

struct AuditProgress {
    QString path;
    qint64 bytesRead = 0;  ///< over all files, as stored
    qint64 bytesTotal = 0; ///< zero if an input is a pipe
};

/// Called on the reading thread after each block. Returning false ends the read with Error::Kind::Cancelled.
using AuditProgressCallback = std::function<bool(const AuditProgress&)>;

/// Tallies the files, and those in folders and archives, as one log, whatever their order. "-" is standard input.
/// The report holds no request body.
Result<AuditReport> readAuditLogs(const Catalogue& catalogue, const QStringList& paths,
                                  const AuditProgressCallback& progress = {});

} // namespace tidewatch

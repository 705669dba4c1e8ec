#include "core/audit/audit.h"

#include "core/audit/log_reader.h"
#include "core/base/text.h"

#include <algorithm>

namespace tidewatch {

QString WasteDetail::describePeriod() const
{
    if (!period)
        return {};
    return (regular ? u"every "_s : u"about every "_s) + describeDuration(*period);
}

QString AuditReport::summary() const
{
    const QString allWrites = counted(writes, u"write"_s);
    if (findings.isEmpty())
        return u"Found no wasted writes among %1 in %2."_s.arg(allWrites, counted(events, u"event"_s));
    const auto wasteful = std::ranges::count_if(users, [](const UserWrites& user) { return user.wasted > 0; });
    return u"%1 made %2: %3 of the %4 in %5."_s.arg(counted(wasteful, u"user"_s), counted(wasted, u"wasted write"_s),
                                                    describeShare(double(wasted) / double(writes)), allWrites,
                                                    counted(events, u"event"_s));
}

QString describeShare(double share)
{
    const int percent = qRound(share * 100);
    if (percent == 0 && share > 0)
        return u"<1%"_s;
    return percent == 100 && share < 1 ? u">99%"_s : QString::number(percent) + u'%';
}

Result<AuditReport> readAuditLogs(const Catalogue& catalogue, const QStringList& paths,
                                  const AuditProgressCallback& progress)
{
    audit::LogReader reader(catalogue);
    io::Files files(paths);
    while (const std::optional<io::File> file = files.next()) {
        const auto watched = [&]() -> Result<QByteArrayView> {
            if (progress && !progress({file->name, files.storedBytesRead(), files.storedSize()}))
                return Error{Error::Kind::Cancelled, {}, u"cancelled"_s};
            return file->bytes();
        };
        if (const Result<> read = reader.read({file->name, file->isMember, watched}); !read)
            return read.error();
    }
    return reader.finish();
}

} // namespace tidewatch

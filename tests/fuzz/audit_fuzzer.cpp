#include "core/audit/log_reader.h"
#include "core/operators/catalogue.h"
#include "tests/fuzz/fuzzers.h"

namespace tidewatch::fuzz {
namespace {

/// Everything that a user would be told after reading `copies` copies of the bytes.
QStringList readOut(QByteArrayView bytes, qsizetype blockSize, int copies)
{
    tidewatch::audit::LogReader reader(standardCatalogue());
    for (int copy = 0; copy < copies; ++copy) {
        const auto read = reader.read({u"input"_s, false, io::blocksOf(bytes, blockSize)});
        if (!read)
            return {read.error().message()};
    }
    const auto report = reader.finish();
    if (!report)
        return {report.error().message()};

    require(report->wasted <= report->writes && report->writes <= report->events);
    QStringList lines = report->notes + QStringList{report->summary()};
    for (const Finding& finding : report->findings) {
        const auto* detail = finding.detailAs<WasteDetail>();
        require(finding.count > 0 && detail->share <= 1 && detail->period.value_or(1ms) > 0ms);
        lines << finding.summary << finding.evidence;
    }
    return lines;
}

} // namespace

void audit(const QByteArray& bytes)
{
    // Where the blocks end must not matter, once the first can hold a byte order mark.
    const int copies = 1 + int(bytes.size() % 2);
    require(readOut(bytes, bytes.size(), copies) == readOut(bytes, 4 + bytes.size() % 61, copies));
}

} // namespace tidewatch::fuzz

#include "core/audit/log_reader.h"
#include "tests/fuzz/require.h"

namespace {

using namespace tidewatch;

/// Everything that a user would be told after reading `copies` copies of the bytes.
QStringList readOut(QByteArrayView bytes, qsizetype blockSize, int copies)
{
    audit::LogReader reader;
    for (int copy = 0; copy < copies; ++copy) {
        QByteArrayView rest = bytes;
        const auto read = reader.read(u"input"_s, [&]() -> Result<QByteArrayView> {
            const QByteArrayView block = rest.first(std::min(blockSize, rest.size()));
            rest = rest.sliced(block.size());
            return block;
        });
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

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size)
{
    const QByteArrayView bytes(data, qsizetype(size));
    // Where the blocks end must not matter.
    const int copies = 1 + int(size % 2);
    require(readOut(bytes, bytes.size(), copies) == readOut(bytes, 1 + bytes.size() % 61, copies));
    return 0;
}

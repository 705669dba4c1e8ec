#include "core/base/quantity.h"
#include "core/base/time.h"
#include "tests/fuzz/fuzzers.h"

namespace tidewatch::fuzz {

void values(const QByteArray& bytes)
{
    const QString text = QString::fromUtf8(bytes);
    if (const auto quantity = Quantity::parse(text)) {
        require(Quantity::parse(quantity->toString()) == quantity);
        require(*quantity <= Quantity::fromBytes(quantity->bytes()) && !quantity->describe().isEmpty());
    }
    if (const auto duration = parseDuration(text)) {
        constexpr Duration pastSixDigits = 1'000'000 * 24h; // only a sum of terms gets there
        require(*duration >= Duration());
        require(*duration >= pastSixDigits || parseDuration(formatDuration(*duration)) == duration);
        require(!describeDuration(*duration).isEmpty() && !shortDuration(*duration).isEmpty());
    }
    if (const auto time = parseTime(text))
        require(!formatTime(*time).isEmpty());
}

} // namespace tidewatch::fuzz

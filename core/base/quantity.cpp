#include "core/base/quantity.h"

#include <QList>
#include <QRegularExpression>

#include <algorithm>
#include <limits>

namespace tidewatch {
namespace {

constexpr auto binaryPrefixes = "KMGTPE"_L1;
constexpr auto decimalPrefixes = "num kMGTPE"_L1; // a space stands where no prefix does
constexpr qsizetype unprefixed = 3;

// Decimal digits, most significant first. A quantity may have more of them than any integer type holds.
void multiplyDigits(QList<int>& digits, int factor)
{
    int carry = 0;
    for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit) {
        carry += *digit * factor;
        *digit = carry % 10;
        carry /= 10;
    }
    for (; carry > 0; carry /= 10)
        digits.prepend(carry % 10);
}

} // namespace

std::optional<Quantity> Quantity::parse(QStringView text)
{
    static const QRegularExpression syntax(
        uR"(\A([+-]?)([0-9]{0,64})(?:\.([0-9]{0,64}))?(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?[0-9]{1,3}))?\z)"_s);
    const QRegularExpressionMatch match = syntax.match(text.toString());
    QList<int> digits;
    for (const QChar digit : match.captured(2) + match.captured(3))
        digits.append(digit.digitValue());
    if (digits.isEmpty())
        return std::nullopt;

    qsizetype exponent = 3 - match.capturedLength(3) + match.capturedView(6).toInt();
    if (match.hasCaptured(5))
        exponent += 3 * (decimalPrefixes.indexOf(match.capturedView(5)) - unprefixed);
    if (match.hasCaptured(4)) {
        for (qsizetype step = 0; step <= binaryPrefixes.indexOf(match.capturedView(4)); ++step)
            multiplyDigits(digits, 1024);
    }

    // As on the server, a fraction of a thousandth rounds up and a size past 64 bits is capped.
    constexpr Thousandths largest = Thousandths(std::numeric_limits<qint64>::max()) * 1000;
    const qsizetype whole = digits.size() + exponent;
    Thousandths value = 0;
    for (qsizetype place = 0; place < whole; ++place)
        value = std::min(largest, value * 10 + digits.value(place));
    if (std::ranges::any_of(digits.mid(std::max<qsizetype>(whole, 0)), [](int digit) { return digit != 0; }))
        value = std::min(largest, value + 1);
    return Quantity(match.capturedView(1) == u"-" ? -value : value);
}

qint64 Quantity::bytes() const
{
    const Thousandths roundedUp = m_value > 0 ? (m_value + 999) / 1000 : m_value / 1000;
    return qint64(std::min<Thousandths>(roundedUp, std::numeric_limits<qint64>::max()));
}

QString Quantity::toString() const
{
    if (m_value % 1000 != 0) {
        const Thousandths size = m_value < 0 ? -m_value : m_value;
        const QString fraction = QString::number(int(size % 1000)).rightJustified(3, u'0');
        return (m_value < 0 ? u"-"_s : QString()) + QString::number(qint64(size / 1000)) + u'.' + fraction;
    }
    const auto reduced = [this](qint64 base) {
        qint64 number = bytes();
        qsizetype steps = 0;
        for (; number != 0 && number % base == 0; ++steps)
            number /= base;
        return std::pair(QString::number(number), steps);
    };
    const auto [binary, binarySteps] = reduced(1024);
    const auto [decimal, decimalSteps] = reduced(1000);
    if (binarySteps > 0 && binary.size() <= decimal.size())
        return binary + binaryPrefixes[binarySteps - 1] + u'i';
    return decimalSteps > 0 ? decimal + decimalPrefixes[unprefixed + decimalSteps] : decimal;
}

QString Quantity::describe() const
{
    constexpr qsizetype shortEnough = 6;
    if (QString exact = toString(); exact.size() <= shortEnough || bytes() < 1024)
        return exact;
    auto size = double(bytes());
    qsizetype steps = 0;
    for (; size >= 1024; ++steps)
        size /= 1024;
    return QString::number(size, 'f', 1) + binaryPrefixes[steps - 1] + u'i';
}

} // namespace tidewatch

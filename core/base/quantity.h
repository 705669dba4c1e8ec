#pragma once

#include "core/base/literals.h"

#include <compare>
#include <optional>

namespace tidewatch {

/// A storage size, exact to the thousandth of a byte as the API server keeps it.
class Quantity {
public:
    constexpr Quantity() = default;
    static constexpr Quantity fromBytes(qint64 bytes) { return Quantity(Thousandths(bytes) * 1000); }
    /// Kubernetes syntax: `20Gi`, `1.5G`, `2e9`, `1181116006400m`.
    static std::optional<Quantity> parse(QStringView text);

    /// Rounded up to a whole byte.
    qint64 bytes() const;
    /// The shortest exact form that the server accepts.
    QString toString() const;
    /// For reading: the exact form where that is short, else one decimal, such as `1.5Ti`.
    QString describe() const;

    // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the 0 in the generated comparison
    friend constexpr auto operator<=>(const Quantity&, const Quantity&) = default;
    friend constexpr Quantity operator+(Quantity a, Quantity b) { return Quantity(a.m_value + b.m_value); }
    constexpr Quantity& operator+=(Quantity other) { return *this = *this + other; }

private:
    __extension__ using Thousandths = __int128;
    constexpr explicit Quantity(Thousandths value)
        : m_value(value)
    {
    }
    Thousandths m_value = 0;
};

} // namespace tidewatch

#pragma once

#include "core/base/literals.h"

#include <optional>

namespace tidewatch {

/// The spelling of one enumerator in commands, reports and stored files.
template <typename Enum>
struct Named {
    Enum value;
    const char* name;
};

template <typename Enum, size_t Size>
QString nameIn(const Named<Enum> (&table)[Size], Enum value)
{
    for (const Named<Enum>& entry : table) {
        if (entry.value == value)
            return QString::fromLatin1(entry.name);
    }
    return {};
}

template <typename Enum, size_t Size>
std::optional<Enum> valueIn(const Named<Enum> (&table)[Size], QAnyStringView name)
{
    for (const Named<Enum>& entry : table) {
        if (name == QLatin1StringView(entry.name))
            return entry.value;
    }
    return std::nullopt;
}

} // namespace tidewatch

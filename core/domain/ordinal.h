#pragma once

#include <QString>

#include <optional>

namespace tidewatch {

/// N, if `name` is exactly `<stem>-N` as a controller would write it: with no sign and no leading zero.
inline std::optional<int> ordinalAfter(const QString& stem, const QString& name)
{
    if (!name.startsWith(stem))
        return std::nullopt;
    const int ordinal = QStringView(name).mid(stem.size() + 1).toInt();
    if (ordinal < 0 || name != stem + u'-' + QString::number(ordinal))
        return std::nullopt;
    return ordinal;
}

} // namespace tidewatch

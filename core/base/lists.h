#pragma once

#include <QStringList>

#include <algorithm>
#include <functional>

namespace tidewatch {

/// The first item that passes; null if none does. It points into `items`.
template <typename T, typename Test>
const T* firstWhere(const QList<T>& items, Test passes)
{
    const auto found = std::ranges::find_if(items, passes);
    return found == items.end() ? nullptr : &*found;
}

/// Of pointers, the pointer itself.
template <typename T, typename Test>
const T* firstWhere(const QList<const T*>& items, Test passes)
{
    const auto found = std::ranges::find_if(items, passes);
    return found == items.end() ? nullptr : *found;
}

/// The same for the first whose `field` has this value.
template <typename T, typename Field, typename Value>
auto firstWith(const QList<T>& items, Field field, const Value& value)
{
    return firstWhere(items, [&](const T& item) { return std::invoke(field, item) == value; });
}

/// The items that pass, in their order.
template <typename T, typename Test>
QList<T> allWhere(QList<T> items, Test passes)
{
    items.removeIf([&](const T& item) { return !std::invoke(passes, item); });
    return items;
}

/// One text for each item: `textsOf(pods, &Pod::name)`.
template <typename T, typename Text>
QStringList textsOf(const QList<T>& items, Text text)
{
    QStringList texts;
    for (const T& item : items)
        texts.append(std::invoke(text, item));
    return texts;
}

} // namespace tidewatch

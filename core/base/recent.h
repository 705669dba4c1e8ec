#pragma once

#include <cstddef>
#include <vector>

namespace tidewatch {

/// Labels, namespaces, images and owners repeat in thousands of objects. Remembering the last value for each hash
/// lets them share their memory, with no table that grows or has to be cleaned.
template <typename Value, size_t Slots>
Value& recentSlot(size_t hash)
{
    thread_local std::vector<Value> recent(Slots);
    return recent[hash % Slots];
}

/// An equal list that is in memory already, if one was seen lately.
template <typename List>
List sharedList(const List& list, size_t hash)
{
    List& shared = recentSlot<List, 256>(hash);
    if (shared != list)
        shared = list;
    return shared;
}

} // namespace tidewatch

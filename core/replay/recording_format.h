#pragma once

#include "core/base/names.h"
#include "core/base/result.h"
#include "core/mirror/coverage.h"

#include <string_view>

// The words that the writer and the reader share. docs/formats.md describes the file.
namespace tidewatch::replay {

inline constexpr int recordingFormat = 3;
/// The first line begins so in every format.
inline constexpr std::string_view recordingSignature = R"({"tidewatch":"recording",)";

enum class Entry {
    Resource,
    Scope,
    Served,
    Coverage,
    CoverageCleared,
    ListStarted,
    ListItem,
    ListFinished,
    Changed,
    Deleted,
    Answer,
    Loaded,
    Tick,
    End,
};

inline constexpr Named<Entry> entryNames[] = {
    {Entry::Changed, "changed"},
    {Entry::ListItem, "item"},
    {Entry::Deleted, "deleted"},
    {Entry::Tick, "tick"},
    {Entry::Resource, "resource"},
    {Entry::Scope, "scope"},
    {Entry::Served, "served"},
    {Entry::Coverage, "coverage"},
    {Entry::CoverageCleared, "coverage-cleared"},
    {Entry::ListStarted, "list"},
    {Entry::ListFinished, "listed"},
    {Entry::Answer, "answer"},
    {Entry::Loaded, "loaded"},
    {Entry::End, "end"},
};

inline constexpr Named<Coverage::State> coverageNames[] = {
    {Coverage::State::Missing, "missing"},      {Coverage::State::Live, "live"},
    {Coverage::State::Stale, "stale"},          {Coverage::State::Forbidden, "forbidden"},
    {Coverage::State::NotServed, "not-served"},
};

/// Any other failure of a question is stored as the server's.
inline constexpr Named<Error::Kind> failureNames[] = {
    {Error::Kind::Invalid, "invalid"},
    {Error::Kind::Forbidden, "forbidden"},
    {Error::Kind::NotFound, "not-found"},
    {Error::Kind::Refused, "not-asked"},
};

} // namespace tidewatch::replay

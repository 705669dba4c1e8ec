#pragma once

#include "core/base/json.h"
#include "core/io/input.h"

#include <span>

namespace tidewatch::io {

/// What a stream is cut into, so that a list of any length is read one item at a time.
struct Piece {
    enum class Kind {
        Value,     ///< an item of the open list, or a document. A short list may come whole, as one value
        ListStart, ///< `json` has the members before the items, and is null for a bare list
        ListEnd,   ///< `json` has all members but the items, and is null for a bare list
        Text,      ///< a line between the documents. The sink may take further lines from the input
        Damaged,
        Oversized,
    };

    Kind kind;
    qint64 line = 0;
    JsonView json;
    std::string_view text;
    QString fault; ///< what is wrong with a damaged piece: "is not valid JSON"
};

/// A piece is valid only during the call. An error ends the reading.
using PieceSink = std::function<Result<>(const Piece&)>;

struct Layout {
    /// The API server takes requests of up to 3 MiB, and an audit event holds a request and its response.
    static constexpr size_t largestLogEntry = size_t(16) << 20;

    std::span<const std::string_view> listKeys; ///< under which a document holds its items
    /// Set for a log, to how its entries usually begin. A log may have text around its entries and lists in its lists,
    /// and after a damaged entry the next one is searched for.
    std::string_view logEntryStart;
};

Result<> splitJson(Input& input, const Layout& layout, const PieceSink& sink);
Result<> splitYaml(Input& input, const Layout& layout, const PieceSink& sink);

/// Nothing unless the text begins a CSV file that has JSON in its cells.
std::optional<char> csvDelimiterIn(std::string_view head);
/// Gives a list whose head is `{"columns": [{"name": ...}]}`, and each row as an array of texts.
Result<> splitCsv(Input& input, char delimiter, const PieceSink& sink);

} // namespace tidewatch::io

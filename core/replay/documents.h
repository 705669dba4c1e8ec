#pragma once

#include "core/base/json.h"
#include "core/replay/input.h"

namespace tidewatch::replay {

/// Receives what kubectl printed, one object at a time. A JsonView is valid only during the call, and an error's
/// detail is a clause about it: "has no kind".
class DocumentSink {
public:
    virtual ~DocumentSink() = default;

    /// `head` holds the members of the list that come before its items.
    virtual void listStarted(const JsonView& head) = 0;
    /// An item of the list that has started, or else a document of its own.
    virtual Result<> object(const JsonView& json) = 0;
    /// `list` holds all its members but the items. It is null for a bare array.
    virtual Result<> listFinished(const JsonView& list) = 0;
};

/// Any number of documents, of which a list may be of any length.
Result<> readJsonDocuments(Input& input, DocumentSink& sink);
Result<> readYamlDocuments(Input& input, DocumentSink& sink);

/// "the object at line 12 has no kind"
Error faultInDump(const Input& input, const QString& noun, qint64 line, const QString& clause);

} // namespace tidewatch::replay

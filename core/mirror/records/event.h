#pragma once

#include "core/mirror/object.h"

namespace tidewatch {

/// The mirror holds only the events of claims. Session::readEvents() fetches any others.
struct Event : Object {
    static constexpr Kind kind = Kind::ClaimEvent;

    QString subjectUid;
    bool warning = false;
    QString reason;
    QString message;
    int count = 1;
    Time lastSeen;

    QList<IndexKey> indexKeys() const override;
    static std::shared_ptr<Object> decode(const JsonView& json);
};

} // namespace tidewatch

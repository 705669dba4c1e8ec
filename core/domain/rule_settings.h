#pragma once

#include "core/base/object_ref.h"
#include "core/base/time.h"

#include <QList>

namespace tidewatch {

/// Changes that the user has asked not to hear about.
struct Mute {
    ObjectRef object; ///< matched by kind, namespace and name
    QString field;    ///< empty for the whole object

    friend bool operator==(const Mute&, const Mute&) = default;
};

struct RuleSettings {
    Duration grace = 1h;
    bool helmBaselines = false; ///< off unless asked for, since it reads Secrets
    QList<Mute> mutes;

    friend bool operator==(const RuleSettings&, const RuleSettings&) = default;
};

} // namespace tidewatch

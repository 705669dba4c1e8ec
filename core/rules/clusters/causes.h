#pragma once

#include "core/domain/rule.h"

namespace tidewatch {

/// The finding that says why one of these objects holds a database up, if there is one.
inline std::optional<FindingLink> faultAmong(const QList<ObjectRef>& objects, const PartReport& report)
{
    for (const ObjectRef& object : objects) {
        for (const Finding& finding : report.findings) {
            const bool explains = finding.rule == Rule::MemberDown || finding.verdict == Verdict::Blocked;
            if (explains && finding.object == object)
                return finding.link();
        }
    }
    return std::nullopt;
}

} // namespace tidewatch

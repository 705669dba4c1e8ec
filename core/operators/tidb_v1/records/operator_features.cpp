#include "core/operators/tidb_v1/records/operator_features.h"

#include "core/base/literals.h"

#include <QRegularExpression>

namespace tidewatch {

// The list may follow its flag as a word of its own, or be part of a shell's script, so only the entry is looked for.
bool enablesVolumeReplacing(const QStringList& arguments)
{
    static const QRegularExpression entry(uR"(\bVolumeReplacing\s*=\s*(\w+))"_s);
    static const QStringList on{u"true"_s, u"True"_s, u"TRUE"_s, u"t"_s, u"T"_s, u"1"_s};
    const QString commandLine = arguments.join(u' ');
    bool enabled = false;
    for (const QRegularExpressionMatch& match : entry.globalMatch(commandLine))
        enabled = on.contains(match.captured(1));
    return enabled;
}

} // namespace tidewatch

#include "core/domain/runbook.h"

#include "core/base/text.h"
#include "core/domain/kubectl.h"

namespace tidewatch {

QList<ManualStep> stepsToDiscardDisks(const QString& ns, const QString& pod, const QStringList& claims)
{
    if (claims.isEmpty())
        return {{u"Delete pod %1."_s.arg(pod), kubectl(ns, {"delete", "pod", pod})}};
    return {{u"Only then delete %1 %2 without waiting. This gives up the data. Never delete the PV first."_s.arg(
                 claims.size() == 1 ? u"PVC"_s : u"PVCs"_s, listed(claims)),
             kubectl(ns, QStringList{"delete", "pvc"} + claims + QStringList{"--wait=false"})},
            {u"Delete pod %1, so that it is made again with an empty disk."_s.arg(pod),
             kubectl(ns, {"delete", "pod", pod})}};
}

} // namespace tidewatch

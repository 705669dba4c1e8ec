#include "tests/sandbox/stand_ins/tidb_sync.h"

namespace tidewatch::sandbox {

void syncVolumeStatus(TidbSync& sync, const QString& component)
{
    const Manifest desired = fixtures::tidbStatefulSet(sync.cluster, component);
    for (const Manifest& claimTemplate : desired.items("spec.volumeClaimTemplates")) {
        const QJsonValue wanted = claimTemplate.at("spec.resources.requests.storage");
        QJsonValue current = wanted;
        int bound = 0;
        int modified = 0;
        for (const Manifest& pod : sync.all("Pod", component)) {
            const Manifest claim
                = sync.pass.cache.find("PersistentVolumeClaim", pod.ns(), claimTemplate.name() + '-' + pod.name());
            if (claim.text("status.phase") != "Bound")
                continue;
            ++bound;
            if (bytesIn(claim.at("status.capacity.storage")) == bytesIn(wanted))
                ++modified;
            else
                current = claim.at("status.capacity.storage");
        }
        Manifest status = fixtures::tidbVolumeStatus(claimTemplate, bound, modified);
        sync.cluster.merge("status." + component + ".volumes",
                           {{claimTemplate.name(), status.set("currentCapacity", current).json()}});
    }
}

} // namespace tidewatch::sandbox
